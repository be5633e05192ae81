"""A quick average over a wide Cauchy or normal prior on d, where the integrand is one smooth bell.

The trapezoidal rule converges geometrically there, so its error is at most about the square of that of every second
node. It needs a tenth of the adaptive quadrature's nodes, and leaves to that whatever it cannot vouch for.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from umpbt._support.typing import Float

REACH = 14  # nodes to each side of the peak
SPACING = 0.57  # in standard deviations; on a normal curve, every second node then errs by 5e-7
COARSE_ERROR = 3e-6
END_SHARE = 1e-12  # of the sum, in the outermost nodes
NODES_AT_ONCE = 2**15


@np.errstate(all="ignore")
def log_bell_integral(log_integrand: Callable[[Any], Any], guess: Any, error: Float, widest: Float) -> Any:
    """The log integral of a bell within a few `error` of `guess`; NaN if it is skewed, or wider than `widest`.

    The integrand takes its nodes along a new first axis.
    """
    before, middle, after = log_integrand(np.array([guess - error, guess, guess + error]))
    slope, curvature = (after - before) / 2, 2 * middle - before - after
    peak, top = guess + error * slope / curvature, middle + slope * slope / (2 * curvature)
    width = error / np.sqrt(curvature)
    step = np.where(width <= widest, SPACING * width, np.nan)

    halves, ends, places = np.zeros((2, *np.shape(peak))), 0, np.arange(-REACH, REACH + 1)
    for some in np.array_split(places, min(math.ceil(len(places) * np.size(peak) / NODES_AT_ONCE) or 1, len(places))):
        terms = np.exp(log_integrand(peak + np.multiply.outer(some, step)) - top)
        for place, term in zip(some, terms, strict=True):
            halves[place % 2] += term
            ends = ends + term if abs(place) == REACH else ends
    total = halves[0] + halves[1]
    is_good = (abs(halves[0] - halves[1]) < COARSE_ERROR * total) & (ends < END_SHARE * total)
    return np.where(is_good, top + np.log(step * total), np.nan)[()]
