"""Draw the README's picture, docs/readme.png.

Usage: python tools/draw_readme.py
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import umpbt

PATIENTS = [[104, 140, 52], [116, 117, 52], [28, 39, 11], [28, 12, 8]]  # White and Eisenberg (1959)
PRIORS = {"UMPBT": None, "moment prior": umpbt.priors.Moment(0.5), "Cauchy prior (JZS)": umpbt.priors.Cauchy(2**-0.5)}

if __name__ == "__main__":
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3), layout="constrained")

    umpbt.plot.bayes_factor(umpbt.contingency_test(PATIENTS), rivals=False, ax=left)
    left.set(title="From a statistic to evidence", xlabel="χ² on 6 degrees of freedom")

    effects = np.linspace(0, 1, 101)
    for name, prior in PRIORS.items():
        design = umpbt.CohensD(50, 50).design(prior=prior, gamma=10, alternative="greater")
        right.plot(effects, design.power(effects), label=name)
    right.set(
        title="No prior reaches the threshold more often",
        xlabel="True effect d, in a one-sided t test of two groups of 50",
        ylabel="Chance that BF₁₀ > 10",
    )
    right.legend(frameon=False)

    figure.savefig(Path(__file__).parents[1] / "docs/readme.png", dpi=130)
