# The failures before success number r; fixed = (r, p0). Large counts point to a small p.
#
#     log g = y log(q / q0) + r log(p / p0),        q = 1 - p

from libc.math cimport INFINITY, NAN

from umpbt._kernels.families.binomial cimport furthest_probability, log_trials, trials_tail
from umpbt._kernels.families.counts cimport clamp_tail, last_below, run_unless_missing
from umpbt._kernels.families.line cimport Line, family_boundary, family_log_bf, line_through
from umpbt._kernels.families.optimum cimport Bracket, family_optimum, family_residual
from umpbt._kernels.families.terms cimport bernoulli_divergence, furthest_scale, log_change
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport arguments, at, call, inputs, outputs, result, scratch, varying
from umpbt._kernels.simd.elementary cimport log
from umpbt._kernels.simd.vector cimport at_most, greater, maximum, minimum, routine, select, splat, vec
from umpbt._kernels.special.gamma cimport log_poisson


cdef inline Line negative_binomial_line(vec p, const vec* fixed) noexcept nogil:
    cdef vec r = fixed[0], p0 = fixed[1]
    p = select(greater(p, 0) & at_most(p, 1), p, NAN)
    return line_through(splat(0), r * log_change(p, p0, p - p0), log_change(1.0 - p, 1.0 - p0, p0 - p))


cdef inline vec negative_binomial_divergence(vec p, const vec* fixed) noexcept nogil:
    """That of one trial, times the r / p trials expected."""
    cdef vec r = fixed[0], p0 = fixed[1]
    return r * (bernoulli_divergence(p, p0) / p)


cdef inline Bracket negative_binomial_bracket(vec log_gamma, vec side, const vec* fixed) noexcept nogil:
    """The divergence exceeds that of r trials, and that of a gamma statistic of shape r and scale 1 / p."""
    cdef vec r = fixed[0], p0 = fixed[1]
    cdef vec each = log_gamma / r
    cdef vec by_trials = furthest_probability(p0, side, each), by_scale = p0 / furthest_scale(-side, each)
    return Bracket(p0, maximum(side * minimum(side * by_trials, side * by_scale), 5e-324))  # p stays above 0


cdef inline routine log_tail(const Block* block) noexcept nogil:
    """(y, p, tail, r) -> the log probability beyond y, from P(Y <= m) = I_p(r, m + 1)."""
    y, p, tail, r = arguments(block)[:4]
    log_p = result(block, 0)
    b = scratch(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        b[i] = last_below(at(y, i), at(tail, i)) + 1.0
    call(trials_tail, block, inputs(r, varying(b), p, tail), outputs(log_p))
    for i in range(block.count):
        log_p[i] = clamp_tail(log_p[i], b[i], at(tail, i), splat(1), splat(INFINITY))


cdef inline routine log_mass(const Block* block) noexcept nogil:
    """r / (r + y) times the binomial mass of r successes and y failures."""
    y, r, p0 = arguments(block)[:3]
    value = result(block, 0)
    cdef vec trials
    cdef Py_ssize_t i
    for i in range(block.count):
        trials = at(r, i) + at(y, i)
        value[i] = log_trials(at(r, i), at(y, i), at(p0, i)) - log_poisson(trials, trials) - log(trials)


cdef inline routine negative_binomial_log_bf(const Block* block) noexcept nogil:
    family_log_bf(block, negative_binomial_line)


cdef inline routine negative_binomial_boundary(const Block* block) noexcept nogil:
    family_boundary(block, negative_binomial_line)


cdef inline routine negative_binomial_residual(const Block* block) noexcept nogil:
    family_residual(block, negative_binomial_divergence)


cdef inline routine negative_binomial_optimum(const Block* block) noexcept nogil:
    family_optimum(block, negative_binomial_residual, negative_binomial_bracket)


cdef inline routine negative_binomial_tail(const Block* block) noexcept nogil:
    run_unless_missing(log_tail, block)


cdef inline routine negative_binomial_mass(const Block* block) noexcept nogil:
    run_unless_missing(log_mass, block)
