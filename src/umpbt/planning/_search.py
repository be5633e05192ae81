"""Searches over whole sample sizes, for a whole grid in step."""

import itertools
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray

from umpbt._support.typing import Float, FloatArray

Stretches: TypeAlias = Callable[[FloatArray, FloatArray], NDArray[np.bool_]]

FIRST_GUESS = 32
SECANT_STEPS = 8  # after these, every other step bisects
SCAN_ELEMENTS = 2**11  # sample sizes tried at once


def find_crossing(power_at: Callable[[Float], Float], wanted: Float, least: Float, most: float) -> FloatArray:
    """An n that has the power where n − 1 has not, or infinity if none is met up to `most`.

    The normal quantile of the power is nearly linear in √n, so secant steps take few evaluations.
    """
    n = np.minimum(least + FIRST_GUESS, most)
    low, high = least - 1, np.asarray(np.inf)  # the first falls short, and the second does not
    goal = scipy.special.ndtri(wanted)
    last_root, last_gap = np.zeros(()), -2 - goal  # without data the power is about the size
    for step in itertools.count():
        power = power_at(n)
        unsettled, enough = high - low > 1, power >= wanted
        low, high = np.where(unsettled & ~enough, n, low), np.where(unsettled & enough, n, high)
        if np.all((high - low <= 1) | (low >= most)):
            break
        with np.errstate(all="ignore"):
            root, gap = np.sqrt(n), scipy.special.ndtri(power) - goal
            secant = root - gap * (root - last_root) / (gap - last_gap)
            guess = np.ceil(secant * secant)
            trusted = (secant > 0) & (guess >= low) & (guess <= high + 1) & (step < SECANT_STEPS or step % 2 == 0)
            guess = np.where(trusted, guess, np.floor(np.sqrt((low + 1) * high)))
        ceiling = np.minimum(np.minimum(high - 1, 1000 * (low + 1)), most)
        n, last_root, last_gap = np.maximum(np.minimum(np.maximum(guess, low + 1), ceiling), least), root, gap
    return high


def find_first(may_hold: Stretches, start: FloatArray, end: FloatArray) -> FloatArray:
    """The first n that has some property, going from `start` to `end` in either direction; `end` is taken to have it.

    `may_hold(a, b)` is false only if no n from a to b has the property, and is exact where a = b.
    Stretches that it rules out grow, and one that it cannot rule out is divided.
    """
    direction, distance = np.sign(end - start), np.abs(end - start)
    count = int(min(distance.max() + 1, max(16, SCAN_ELEMENTS // start.size)))
    steps = np.arange(count).reshape(-1, *(1,) * start.ndim)
    done, stride, found = np.zeros(start.shape), np.ceil(distance / (4 * count)), distance == 0
    while not found.all():
        near = np.minimum(done + stride * steps, distance)
        far = np.minimum(near + np.maximum(stride - 1, 0), distance)
        possible = may_hold(start + direction * near, start + direction * far) | (far == distance)
        some = possible.any(axis=0)
        done = np.where(found, done, done + stride * np.where(some, possible.argmax(axis=0), count))
        found = found | (some & (stride == 1))
        stride = np.where(found, 1, np.where(some, np.ceil(stride / count), 2 * stride))
    return start + direction * done
