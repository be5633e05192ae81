"""The kernels' searches, for residuals that are Python functions."""

from libc.stdint cimport uintptr_t

from umpbt._kernels.roots.brent cimport MAX_ITERATIONS, Search, advance, open_search
from umpbt._kernels.simd.vector cimport LANES, Output, any_lane, load, mask, nowhere, store, vec

import numpy as np


def solve(residual, lower, upper, double noise):
    """The x between `lower` and `upper` at which `residual(x)` is within `noise` of 0 or changes sign, else NaN.

    Every call of `residual` is on the whole array, so it may hold arrays of its own that broadcast with x.
    """
    ends = lower, residual(lower), upper, residual(upper)
    shape = np.broadcast(*ends).shape
    cdef Py_ssize_t size = np.broadcast(*ends).size, count = size // LANES + 1
    table = np.full((5, count * LANES), np.nan)
    start, f_start, x, f, roots = [row[:size].reshape(shape) for row in table]
    start[...], f_start[...], x[...], f[...] = ends

    cdef double[:, ::1] rows = table
    cdef unsigned char[::1] space = np.empty((count + 1) * sizeof(Search), np.uint8)
    cdef Search* search = <Search*>((<uintptr_t>&space[0] // sizeof(vec) + 1) * sizeof(vec))
    cdef mask any_unsolved
    cdef Py_ssize_t i, j
    for i in range(count):
        j = i * LANES
        open_search(&search[i], load(&rows[0, j]), load(&rows[1, j]), load(&rows[3, j]), noise)
    for _ in range(MAX_ITERATIONS):
        any_unsolved = nowhere()
        for i in range(count):
            j = i * LANES
            store(&rows[2, j], advance(&search[i], load(&rows[2, j]), load(&rows[3, j]), noise, <Output>&rows[4, j]))
            any_unsolved |= search[i].unsolved
        if not any_lane(any_unsolved):
            break
        f[...] = residual(x[()])
    return roots.copy()[()]
