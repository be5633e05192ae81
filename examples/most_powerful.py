"""The paper's theorem: at one threshold γ, no prior's one-sided power curve rises above the UMPBT's.

Usage: python examples/most_powerful.py [IMAGE]
"""

import sys

import matplotlib.pyplot as plt
import numpy as np

import umpbt
from umpbt import priors

MODEL = umpbt.CohensD(30)
EFFECTS = np.linspace(0, 1.2, 241)
PRIORS = {
    "UMPBT": None,
    "JZS": priors.Cauchy(2**-0.5),
    "normal, scale 2": priors.Normal(2),
    "moment, mode 0.5": priors.Moment(0.5),
    "point at 0.15": priors.Point(0.15),
    "point at 1.1": priors.Point(1.1),
}
DESIGNS = {name: MODEL.design(prior=prior, gamma=10, alternative="greater") for name, prior in PRIORS.items()}


def print_numbers():
    """Print each test's critical t and power, and count the effects at which it beats the UMPBT."""
    best = DESIGNS["UMPBT"].power(EFFECTS)
    print(f"A t test of 30 observations, for BF10 > 10. The UMPBT's alternative is d = {DESIGNS['UMPBT'].theta:.3f}.")
    print(f"{'prior':20}{'critical t':>12}{'size':>9}{'power at 0.5':>14}{'effects above the UMPBT':>25}")
    for name, design in DESIGNS.items():
        above = f"{np.sum(design.power(EFFECTS) > best)} of {len(EFFECTS)}"
        print(f"{name:20}{design.critical_value:12.3f}{design.size:9.4f}{design.power(0.5):14.3f}{above:>25}")
    print("The UMPBT passes γ at the least t, so it does so most often at every effect, and under the null too.")


def draw_figure():
    """Draw the Bayes factors, of which the UMPBT's crosses γ first, and the power that follows."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
    for name, design in DESIGNS.items():
        umpbt.plot.bayes_factor(design, np.linspace(2, 4, 200), rivals=False, label=name, ax=left)
        umpbt.plot.power(design, EFFECTS, label=name, ax=right)
    left.set_xlabel("t")
    right.set_xlabel("true effect d")
    return figure


if __name__ == "__main__":
    print_numbers()
    figure = draw_figure()
    if len(sys.argv) > 1:
        figure.savefig(sys.argv[1])
    else:
        plt.show()
