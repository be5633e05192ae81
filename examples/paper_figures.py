"""Redraw Figures 1 to 3 of Nikooienejad and Johnson's paper, and print its numbers beside ours.

Usage: python examples/paper_figures.py [IMAGE]
"""

import sys

import matplotlib.pyplot as plt
import numpy as np

import umpbt

CANCER = [[104, 140, 52], [116, 117, 52], [28, 39, 11], [28, 12, 8]]  # Table 1: site by blood group
DF = np.arange(1, 120)


def print_numbers():
    """Print each number in sections 3.2 and 3.3."""
    result = umpbt.contingency_test(CANCER)
    at_5_percent, at_half_percent = (
        100 * umpbt.from_pvalue(p, chi2_df=DF, gamma=3.67).posterior_null() for p in (0.05, 0.005)
    )
    rows = [
        ("Table 1: sample size", 707, np.sum(CANCER)),
        ("  χ² statistic", 12.65, result.statistic),
        ("  degrees of freedom", 6, result.df),
        ("  UMPBT Bayes factor", 3.52, result.bf),
        ("  alternative θ*", 7.31, result.design.theta),
        ("  threshold γ", 3.46, result.design.gamma),
        ("  Johnson (2005)", 2.97, np.exp(umpbt.bayes.gamma_prior_log_bf(result.statistic, result.df))),
        ("  Albert (1990), which the paper approximates", 3.02, np.exp(umpbt.bayes.albert_log_bf(CANCER))),
        ("  Good and Crook (1987); ours is a Dirichlet", 3.06, np.exp(umpbt.bayes.empirical_dirichlet_log_bf(CANCER))),
        ("Figure 1: largest γ at α = 0.05, df < 120", 3.67, umpbt.ChiSquared(DF).design(alpha=0.05).gamma.max()),
        ("Figure 2: least P(H0) at p = 0.05, in %", 21.4, at_5_percent.min()),
        ("  greatest", 22.7, at_5_percent.max()),
        ("  least at p = 0.005", 5.1, at_half_percent.min()),
        ("  greatest", 5.5, at_half_percent.max()),
    ]
    print(f"{'':48}{'paper':>8}{'umpbt':>10}")
    for name, theirs, ours in rows:
        print(f"{name:48}{theirs:8g}{ours:10.5g}")
    print("Section 3.3: the most powerful alternatives at true means 2 and 4 differ, so no UMPBT exists.")
    print("  The paper has 1.496 and 2.394, for an n that it does not state. No n gives those:")
    for n in (2, 3, 10):
        print("  n = {}: {:.4f} and {:.4f}".format(n, *umpbt.existence.OneSampleT(n).most_powerful([2, 4], gamma=3)))


def draw_figures():
    """Draw the three figures side by side."""
    figure, axes = plt.subplots(1, 3, figsize=(13, 4), layout="constrained")
    plots = umpbt.plot.evidence_thresholds, umpbt.plot.null_posteriors, umpbt.plot.alternatives
    for number, (plot, ax) in enumerate(zip(plots, axes, strict=True), 1):
        plot(ax=ax).set_title(f"Figure {number}")
    return figure


if __name__ == "__main__":
    print_numbers()
    figure = draw_figures()
    if len(sys.argv) > 1:
        figure.savefig(sys.argv[1])
    else:
        plt.show()
