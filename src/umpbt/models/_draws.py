"""What the models' samplers share."""

import numpy as np

from umpbt._support.typing import Float
from umpbt._support.validation import refuse

MAX_DRAWN = 1e12  # rounding biases NumPy's Poisson and binomial samplers, noticeably from 1e14


def require_drawable(typical_count: Float, theta: Float) -> None:
    """Refuse counts too large to be drawn accurately."""
    refuse(typical_count > MAX_DRAWN, "theta", theta, "such that the counts to be drawn stay below 1e12")


def draw_chi2(df: Float, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Float:
    """Non-central χ² values."""
    if np.all(df >= 1):
        return np.square(rng.standard_normal(size) + np.sqrt(theta)) + rng.gamma((df - 1) / 2, 2, size)
    # Below 1 df NumPy draws a Poisson count, which fails for vast θ. There 2 df are only a shift.
    shift = 2 * (theta > 1e12)
    return rng.noncentral_chisquare(df + shift, theta, size) - shift
