"""Plots of designs, results and simulations, and the figures of Nikooienejad and Johnson's paper.

Each function draws on `ax`, or on a new figure, and returns the axes. Matplotlib is imported then.
"""

from umpbt.plot._bayes_factors import bayes_factor, bayes_factor_by_scale
from umpbt.plot._designs import boundary, power
from umpbt.plot._paper import alternatives, evidence_thresholds, null_posteriors
from umpbt.plot._pooling import cumulative_evidence, inclusion
from umpbt.plot._sample_sizes import evidence_by_n, power_by_n
from umpbt.plot._sequential import sequential_boundaries, sequential_expected_n, sequential_power
from umpbt.plot._studies import rates

__all__ = [
    "alternatives",
    "bayes_factor",
    "bayes_factor_by_scale",
    "boundary",
    "cumulative_evidence",
    "evidence_by_n",
    "evidence_thresholds",
    "inclusion",
    "null_posteriors",
    "power",
    "power_by_n",
    "rates",
    "sequential_boundaries",
    "sequential_expected_n",
    "sequential_power",
]
