"""Plots of designs and simulations, and the figures of Nikooienejad and Johnson's paper.

Each function draws on `ax`, or on a new figure, and returns the axes. Matplotlib is imported then.
"""

from umpbt.plot._designs import bayes_factor, boundary, power
from umpbt.plot._paper import alternatives, evidence_thresholds, null_posteriors

__all__ = ["alternatives", "bayes_factor", "boundary", "evidence_thresholds", "null_posteriors", "power"]
