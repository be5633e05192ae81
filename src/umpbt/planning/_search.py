"""Searches over whole sample sizes, for a whole grid in step."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from umpbt._support.typing import Float, FloatArray
from umpbt._support.whole_numbers import first_whole

Stretches: TypeAlias = Callable[[FloatArray, FloatArray], NDArray[np.bool_]]

RETRY = 4  # single n are tried for this many rounds before stretches are again
MOST_REFUSED = 2**24  # a model that refuses an n as large as this is taken to have another fault
PEAK_POINTS = 9  # each look at a peak narrows it fourfold


def find_least(make: Callable[[Any], Any]) -> Any:
    """The smallest n that each element of a model accepts."""
    enough = np.float64(1)
    while True:
        try:
            shape = np.shape(make(enough))
            break
        except ValueError:
            if (enough := 2 * enough) > MOST_REFUSED:
                raise

    def accepts(n: Float) -> Any:
        refused = np.isnan(n)
        while not refused.all():
            try:
                make(np.where(refused, enough, n)[()])
                break
            except ValueError as error:
                more = getattr(error, "faulty", True) & ~refused
                refused = refused | more | ~more.any()
        return ~refused

    if enough == 1:
        return enough
    least = first_whole(accepts, 0, enough, np.full(shape, enough - 1))
    return least if np.any(least != least.max(initial=1)) else least.max(initial=1)  # one n lets plans share designs


def find_bracket(gap_at: Callable[[Float], Any], start: FloatArray, end: FloatArray) -> tuple[Any, Any]:
    """Two n between which a smooth function first reaches 0, going from `start` to `end` in either direction.

    It has reached 0 at the second, which is NaN if it never does. The rungs of a ladder double, and the likeliest
    peak between two of them is looked at more closely.
    """

    def pick(values: FloatArray, place: Any) -> Any:
        return np.take_along_axis(values, np.clip(place, 0, len(values) - 1)[None], 0)[0]

    def look(n: FloatArray) -> tuple[Any, ...]:
        """The last n before 0 is reached and the first after; then the same about a peak that may reach 0 sooner."""
        n, gap = np.broadcast_arrays(n, gap_at(n))
        reached = np.logical_or.accumulate(gap >= 0)
        first, before, after = reached.argmax(axis=0), np.r_[gap[:1], gap[:-1]], np.r_[gap[1:], gap[-1:]]
        # A peak is taken to rise above a rung by no more than that rung is above its lower neighbour.
        hope = np.where(~reached & (gap >= before) & (gap >= after), 2 * gap - np.minimum(before, after), -1)
        peak = hope.argmax(axis=0)
        near, far = pick(n, peak - 1), pick(n, peak + 1)
        found = np.where(reached[-1], pick(n, first), np.nan)
        return pick(n, first - 1), found, near, np.where((hope.max(axis=0) >= 0) & (abs(far - near) > 2), far, near)

    doublings = np.log2(end / start)
    rungs = np.arange(np.ceil(np.abs(doublings).max()) + 1).reshape(-1, *(1,) * doublings.ndim)
    ladder = np.rint(start * 2 ** (np.sign(doublings) * rungs))
    short, found, near, far = look(np.clip(ladder, np.minimum(start, end), np.maximum(start, end)))
    while (unsure := near != far).any():
        sooner_short, sooner, near, far = look(np.rint(np.linspace(near, far, PEAK_POINTS)))
        better = unsure & ~np.isnan(sooner)
        short, found = np.where(better, sooner_short, short), np.where(better, sooner, found)
    return short, found


def find_limit(unsure_at: Callable[[Float], Any], crossing: FloatArray, end: Any) -> FloatArray:
    """An n from the crossing towards `end`, and not far, that the saw-tooth about the crossing does not pass."""
    n, distance, unsure = crossing, np.ceil(2 * np.sqrt(crossing)) + 4, crossing != end
    while unsure.any():
        n, distance = np.where(unsure, crossing + np.clip(end - crossing, -distance, distance), n), 2 * distance
        unsure = unsure & (n != end) & unsure_at(n)
    return n


def find_first(
    may_hold: Stretches, start: FloatArray, end: FloatArray, count: int
) -> Iterator[tuple[Any, NDArray[np.bool_]]]:
    """Steps to the first n with some property, from `start` to `end` in either direction; `end` is taken to have it.

    `may_hold(a, b)` is false only if no n from a to b has the property, and is exact where a = b. Stretches that
    it rules out grow, and one that it cannot rule out is divided. Each round tries `count` of them, and
    gives the n that has been reached and whether that is the answer.
    """
    direction, distance = np.sign(end - start), np.abs(end - start)
    count = int(min(distance.max() + 1, count))
    steps = np.arange(count).reshape(-1, *(1,) * distance.ndim)
    done, stride, found = np.zeros(distance.shape), np.ceil(distance / (4 * count)), distance == 0
    for turn in itertools.count(1):
        yield start + direction * done, found
        near = np.minimum(done + stride * steps, distance)
        far = np.minimum(near + np.maximum(stride - 1, 0), distance)
        possible = may_hold(start + direction * near, start + direction * far) | (far == distance)
        some = possible.any(axis=0)
        done = np.where(found, done, done + stride * np.where(some, possible.argmax(axis=0), count))
        found = found | (some & (stride == 1))
        longer = np.where((stride == 1) & (turn % RETRY > 0), 1, 2 * stride)
        stride = np.where(found, 1, np.where(some, np.ceil(stride / count), longer))
