"""The search for the sample size at which a power is reached, for a whole grid in step.

The normal quantile of the power is nearly linear in the root of n, so secant steps take few evaluations.
"""

from libc.math cimport INFINITY, ceil, fabs, floor, sqrt

import numpy as np
import scipy

from umpbt._kernels.simd.loop cimport raised_flags, restore_flags

cdef enum:
    FIRST_GUESS = 32
    SECANT_STEPS = 8  # after these, every other step bisects
    LONGEST_LEAP = 1000  # the factor by which n may grow in one step


cdef struct Hunt:
    double n, wanted, goal, most  # the goal is the quantile of the power that is wanted
    double low, high  # the first falls short, and the second does not
    double root, gap  # of the last n, and from its quantile to the goal


cdef bint advance(Hunt* hunt, double power, double quantile, int step, bint roughly) noexcept nogil:
    """Take in the power at n, and choose the next n unless the hunt is over."""
    if hunt.high - hunt.low <= 1 or hunt.low >= hunt.most:
        return False
    cdef double root = sqrt(hunt.n), gap = quantile - hunt.goal, margin = root / 2 if roughly else 0
    cdef double secant = root - gap * (root - hunt.root) / (gap - hunt.gap), guess = ceil(secant * secant + margin)
    hunt.root, hunt.gap = root, gap
    if power >= hunt.wanted:
        hunt.high = hunt.n
    else:
        hunt.low = hunt.n
    if hunt.high - hunt.low <= 1 + 2 * margin or (roughly and fabs(guess - hunt.high) <= margin):
        hunt.low = hunt.high
    if hunt.low >= min(hunt.high, hunt.most):
        return False
    if not (secant > 0 and hunt.low <= guess <= hunt.high + 1 and (step < SECANT_STEPS or step % 2 == 0)):
        guess = floor(sqrt((hunt.low + 1) * hunt.high))
    hunt.n = min(max(guess, hunt.low + 1), hunt.high - 1, LONGEST_LEAP * (hunt.low + 1), hunt.most)
    return True


def find_crossing(power_at, wanted, least, most, bint roughly=False):
    """An n from `least` that has the power where n - 1 has not, or infinity if none is met up to `most`.

    `roughly` settles for an n that has the power, about sqrt(n) or less above one that has not.
    """
    n = np.minimum(least + FIRST_GUESS, most)
    power = power_at(n)
    shape = np.broadcast(power, wanted, n).shape
    state, seen = np.empty((*shape, sizeof(Hunt) // sizeof(double))), np.empty((2, *shape))
    for place, value in enumerate((n, wanted, scipy.special.ndtri(wanted), most, least)):
        state[..., place] = value
    if not state.size:
        return np.empty(shape)
    cdef double[::1] numbers = state.reshape(-1), powers = seen.reshape(-1)
    cdef Hunt* hunts = <Hunt*>&numbers[0]
    cdef Py_ssize_t i, unsettled, size = len(powers) // 2
    cdef int step = 0, flags = raised_flags()
    for i in range(size):
        hunts[i].low, hunts[i].high = hunts[i].low - 1, INFINITY
        hunts[i].root, hunts[i].gap = 0, -2 - hunts[i].goal  # without data the power is about the size
    while True:
        seen[0], seen[1], unsettled = power, scipy.special.ndtri(power), 0
        for i in range(size):
            unsettled += advance(&hunts[i], powers[i], powers[size + i], step, roughly)
        restore_flags(flags)
        if not unsettled:
            return state[..., 5].copy()
        power, step = power_at(state[..., 0].copy()[()]), step + 1
