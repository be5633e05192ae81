"""The exponential families."""

from libc.math cimport NAN

cimport umpbt._kernels.families.binomial as binomial
cimport umpbt._kernels.families.gamma as scale
cimport umpbt._kernels.families.negative_binomial as waiting
cimport umpbt._kernels.families.normal as normal
cimport umpbt._kernels.families.odds as odds
cimport umpbt._kernels.families.poisson as poisson
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport get, put
from umpbt._kernels.simd.export cimport export
from umpbt._kernels.simd.vector cimport at_least, at_most, routine, select, vec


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
