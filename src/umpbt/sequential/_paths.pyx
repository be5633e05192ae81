"""Trials followed from look to look, each only as far as its stop."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport isnan

import numpy as np

cdef enum:
    AT_ONCE = 4096  # trials between checks for an interrupt

cdef enum:  # as in _boundaries.py
    REJECT, INCONCLUSIVE, ACCEPT, CONTINUE, IMPOSSIBLE


cdef inline bint is_count(double added, double most) noexcept nogil:
    return 0 <= added <= most and (added >= 2.0**52 or added == <long long>added)


def follow(const double[:, :] paths, boundaries, const double[::1] most_added):
    """For each row: the look where it stops or has got to, its outcome, and the last look at which each side is in.

    A missing statistic is IMPOSSIBLE. So is a count that does not rise by a whole number up to `most_added`, which is
    None for other statistics.
    """
    cdef const double[:, :] reject = boundaries.reject, keep = boundaries.keep
    cdef Py_ssize_t count = paths.shape[0], seen = paths.shape[1], start, trial, look
    cdef int side, sides_in, kept, fate, sides = reject.shape[0]
    cdef int undecided = INCONCLUSIVE if seen == reject.shape[1] else CONTINUE
    cdef bint sides_drop_out = boundaries.sides_drop_out, counts = most_added is not None
    cdef double[2] tails = [boundaries.tails[0], boundaries.tails[sides - 1]]
    cdef double y, before
    found = np.empty(count, np.intp), np.empty(count, np.int8), np.empty((sides, count), np.intp)
    cdef Py_ssize_t[::1] stop = found[0]
    cdef signed char[::1] outcome = found[1]
    cdef Py_ssize_t[:, ::1] last_in = found[2]
    for start in range(0, count, AT_ONCE):
        PyErr_CheckSignals()
        with nogil:
            for trial in range(start, min(start + AT_ONCE, count)):
                sides_in, fate, y, look = 3, undecided, 0, -1
                while fate == undecided and look + 1 < seen:
                    look, kept = look + 1, 0
                    before, y = y, paths[trial, look]
                    for side in range(sides):
                        if sides_in >> side & 1:
                            last_in[side, trial] = look
                            kept |= (tails[side] * y > tails[side] * keep[side, look]) << side
                            if tails[side] * y > tails[side] * reject[side, look]:
                                fate = REJECT
                    if isnan(y) or (counts and not is_count(y - before, most_added[look])):
                        fate = IMPOSSIBLE
                    elif not kept and fate != REJECT:
                        fate = ACCEPT
                    elif sides_drop_out:
                        sides_in = kept
                stop[trial], outcome[trial] = look, fate
    return found
