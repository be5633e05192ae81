"""The kernels of the exponential families, and Brent's method for the designs that Python assembles."""

from libc.stdint cimport uintptr_t

from umpbt._kernels cimport family_normal as normal
from umpbt._kernels.brent cimport MAX_ITERATIONS
from umpbt._kernels.brent_arrays cimport Progress, advance_searches, open_searches
from umpbt._kernels.export cimport export
from umpbt._kernels.vector cimport LANES, vec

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
    cdef unsigned char[::1] space = np.empty((count + 1) * sizeof(Progress), np.uint8)
    cdef Progress* progress = <Progress*>((<uintptr_t>&space[0] // sizeof(vec) + 1) * sizeof(vec))
    open_searches(progress, count, &rows[0, 0], &rows[1, 0], &rows[3, 0], noise)
    for _ in range(MAX_ITERATIONS):
        if not advance_searches(progress, count, &rows[2, 0], &rows[3, 0], &rows[4, 0], noise):
            break
        f[...] = residual(x[()])
    return roots.copy()[()]


KERNELS = {
    "normal_log_bf": export(normal.normal_log_bf, 4, 1),
    "normal_boundary": export(normal.normal_boundary, 4, 1),
    "normal_optimum": export(normal.normal_optimum, 4, 1),
    "normal_match": export(normal.normal_match, 4, 2),
    "normal_two_sided": export(normal.normal_two_sided, 3, 4),
    "normal_two_sided_match": export(normal.normal_two_sided_match, 3, 5),
    "normal_tail": export(normal.normal_tail, 4, 1),
}
