"""Searching an interval of unknown scale, on points that are evenly spaced in the logarithm."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from umpbt._support.typing import FloatArray
from umpbt._support.user_functions import power_of_two
from umpbt._support.whole_numbers import first_whole

Index: TypeAlias = NDArray[np.intp]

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


def middle_rung(rungs: FloatArray) -> int:
    """Where a search starts: the middle rung of a finite interval, or else the rung nearest to 1 in size."""
    if np.abs(rungs).max() < 1e300:
        return int(np.abs(rungs - (rungs[0] + rungs[-1]) / 2).argmin())
    return int(np.abs(np.log(np.abs(rungs - rungs[np.abs(rungs).argmin()]))).argmin())


def rungs_near(rungs: FloatArray, start: int, radius: int) -> FloatArray:
    """The rungs near this one, on either side of 0 if the ladder has both."""
    close = np.abs(np.arange(len(rungs)) - start) <= radius
    return rungs[close | np.isin(rungs, -rungs[close])]


def first_rung(holds: Callable[[Index, Index], Any], start: Index, size: int) -> Index:
    """The first of `size` rungs at which `holds(rungs, elements)`, or `size`; it must hold from there on.

    Each element strides away from its start and then bisects, so only rungs near the answer are looked at.
    """

    def holds_at(probes: FloatArray) -> Any:
        active, found = np.flatnonzero(~np.isnan(probes)), np.zeros(len(start), bool)
        found[active] = holds(probes[active].astype(np.intp), active)
        return found

    return first_whole(holds_at, -1, size, start, LONGEST_STRIDE).astype(np.intp)  # type: ignore[no-any-return]


def room(theta: Any, origin: Any, end: float) -> Any:
    """The distance to the nearer end of a ladder, which is the scale on which functions change."""
    return np.minimum(np.abs(theta - origin), np.abs(end - theta))


def derivatives(function: Callable[[FloatArray], FloatArray], theta: FloatArray, scale: FloatArray) -> tuple[Any, Any]:
    """The first derivative by sixth-order differences, and roughly the second, both in units of `scale`."""
    step = power_of_two(scale) / 64
    values, units = function(theta + np.array([1, 2, 3, -1, -2, -3])[:, None] * step), scale / step
    rises, sums = values[:3] - values[3:], values[:2] + values[3:5]
    return (45 * rises[0] - 9 * rises[1] + rises[2]) * (units / 60), (sums[1] - sums[0]) * (units * units / 3)
