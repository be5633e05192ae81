"""The kernels of the exponential families, and Brent's method for the designs that Python assembles."""

from libc.math cimport NAN
from libc.stdint cimport uintptr_t

cimport umpbt._kernels.family_binomial as binomial
cimport umpbt._kernels.family_gamma as scale
cimport umpbt._kernels.family_negative_binomial as waiting
cimport umpbt._kernels.family_normal as normal
cimport umpbt._kernels.family_odds as odds
cimport umpbt._kernels.family_poisson as poisson
from umpbt._kernels.abi cimport Block
from umpbt._kernels.block cimport get, put
from umpbt._kernels.brent cimport MAX_ITERATIONS, Search, advance, open_search
from umpbt._kernels.export cimport export
from umpbt._kernels.vector cimport (
    LANES, any_lane, at_least, at_most, load, mask, nowhere, routine, select, store, vec,
)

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
            store(&rows[2, j], advance(&search[i], load(&rows[2, j]), load(&rows[3, j]), noise, &rows[4, j]))
            any_unsolved |= search[i].unsolved
        if not any_lane(any_unsolved):
            break
        f[...] = residual(x[()])
    return roots.copy()[()]


cdef routine within(const Block* block) noexcept nogil:
    """(y, low, high) -> y, or NaN outside those bounds."""
    cdef vec y
    cdef Py_ssize_t i
    for i in range(block.count):
        y = get(block, 0, i)
        put(block, 0, i, select(at_least(y, get(block, 1, i)) & at_most(y, get(block, 2, i)), y, NAN))


KERNELS = {
    "within": export(within, 3, 1),
    "normal_log_bf": export(normal.normal_log_bf, 4, 1),
    "normal_boundary": export(normal.normal_boundary, 4, 1),
    "normal_optimum": export(normal.normal_optimum, 4, 1),
    "normal_match": export(normal.normal_match, 4, 2),
    "normal_two_sided": export(normal.normal_two_sided, 3, 4),
    "normal_two_sided_match": export(normal.normal_two_sided_match, 3, 5),
    "normal_tail": export(normal.normal_tail, 4, 1),
    "scale_log_bf": export(scale.scale_log_bf, 5, 1),
    "scale_boundary": export(scale.scale_boundary, 5, 1),
    "scale_optimum": export(scale.scale_optimum, 5, 1),
    "scale_tail": export(scale.scale_tail, 6, 1),
    "scale_critical": export(scale.scale_critical, 5, 2),
    "scale_pvalue": export(scale.scale_pvalue, 4, 1),
    "binomial_log_bf": export(binomial.binomial_log_bf, 4, 1),
    "binomial_boundary": export(binomial.binomial_boundary, 4, 1),
    "binomial_optimum": export(binomial.binomial_optimum, 4, 1),
    "binomial_tail": export(binomial.binomial_tail, 5, 1),
    "binomial_critical": export(binomial.binomial_critical, 4, 1),
    "binomial_pvalue": export(binomial.binomial_pvalue, 3, 1),
    "waiting_log_bf": export(waiting.waiting_log_bf, 4, 1),
    "waiting_boundary": export(waiting.waiting_boundary, 4, 1),
    "waiting_optimum": export(waiting.waiting_optimum, 4, 1),
    "waiting_tail": export(waiting.waiting_tail, 5, 1),
    "waiting_critical": export(waiting.waiting_critical, 4, 1),
    "waiting_pvalue": export(waiting.waiting_pvalue, 3, 1),
    "poisson_log_bf": export(poisson.poisson_log_bf, 4, 1),
    "poisson_boundary": export(poisson.poisson_boundary, 4, 1),
    "poisson_optimum": export(poisson.poisson_optimum, 4, 1),
    "poisson_tail": export(poisson.poisson_tail, 5, 1),
    "poisson_critical": export(poisson.poisson_critical, 4, 1),
    "poisson_pvalue": export(poisson.poisson_pvalue, 3, 1),
    "odds_log_bf": export(odds.odds_log_bf, 5, 1),
    "odds_boundary": export(odds.odds_boundary, 5, 1),
    "odds_optimum": export(odds.odds_optimum, 5, 1),
    "odds_tail": export(odds.odds_tail, 6, 1),
    "odds_critical": export(odds.odds_critical, 5, 1),
    "odds_pvalue": export(odds.odds_pvalue, 4, 1),
    "odds_estimate": export(odds.odds_estimate, 4, 1),
    "odds_draw": export(odds.odds_draw, 5, 1),
}
