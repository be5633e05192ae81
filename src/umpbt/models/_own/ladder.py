"""Searching an interval of unknown scale, on points that are evenly spaced in the logarithm."""

from typing import Any

import numpy as np

from umpbt._support.typing import FloatArray
from umpbt._support.user_functions import Function
from umpbt._support.whole_numbers import first_whole

LONGEST_STRIDE = 16  # rungs; a longer one could jump from a peak into rounding noise
_FAR = np.arange(64.0, 701, 4)
EXPONENTS = np.concatenate([-_FAR[::-1], np.arange(-240, 241) / 4, _FAR])


@np.errstate(all="ignore")
def ladder(origin: float, end: float) -> FloatArray:
    """Points strictly between the two, in order from `origin`, that crowd towards each finite one."""
    if np.isinf(end):
        points = origin + np.copysign(np.exp(EXPONENTS), end)
    else:
        gap = (end - origin) / (1 + np.exp(np.abs(EXPONENTS)))
        points = np.where(EXPONENTS < 0, origin + gap, end - gap)
    return points[(np.diff(points, prepend=origin) != 0) & (points != end) & np.isfinite(points)]  # type: ignore[no-any-return]


def middle_rung(rungs: FloatArray, origin: float) -> Any:
    """Where a search starts: the middle rung of a finite interval, or else the rung about 1 from the origin."""
    if np.abs(rungs).max() < 1e300:
        return rungs[np.abs(rungs - (rungs[0] + rungs[-1]) / 2).argmin()]
    return rungs[np.abs(np.log(np.abs(rungs - rungs[np.abs(rungs - origin).argmin()]))).argmin()]


def rung_at(rungs: FloatArray, x: Any) -> Any:
    """The index of the first rung that reaches x, whichever way the ladder runs."""
    way = 1 if rungs[0] < rungs[-1] else -1
    return np.searchsorted(way * rungs, way * x)


def rungs_near(rungs: FloatArray, x: float, before: int, after: int) -> FloatArray:
    """The rungs around x, on either side of 0 if the ladder has both."""
    close = rungs[max(rung_at(rungs, x) - before, 0) : rung_at(rungs, x) + after + 1]
    return rungs[np.isin(np.abs(rungs), np.abs(close))]


def first_rung(holds: Function, rungs: Any, guess: Any) -> Any:
    """The index of the first rung at which `holds(x, elements)`, or their number; it must hold from there on.

    Each element strides away from its guess and then bisects, so only rungs near the answer are looked at.
    """

    def holds_at(probes: FloatArray) -> Any:
        elements, found = np.flatnonzero(~np.isnan(probes)), np.zeros(len(probes), bool)
        found[elements] = holds(rungs[probes[elements].astype(np.intp)], elements)
        return found

    return first_whole(holds_at, -1, len(rungs), rung_at(rungs, guess), LONGEST_STRIDE).astype(np.intp)
