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
from umpbt._kernels.simd.block cimport VECTORS, get, put, written
from umpbt._kernels.simd.elementary cimport log
from umpbt._kernels.simd.vector cimport at_most, floor, greater, maximum, minimum, routine, select, splat, vec
from umpbt._kernels.special.gamma cimport log_poisson


cdef inline Line negative_binomial_line(vec p, const vec* fixed) noexcept nogil:
    cdef vec r = fixed[0], p0 = fixed[1]
    p = select(greater(p, 0) & at_most(p, 1), p, NAN)
    return line_through(splat(0), r * log_change(p, p0, p - p0), log_change(1.0 - p, 1.0 - p0, p0 - p))


cdef inline vec negative_binomial_divergence(vec p, const vec* fixed) noexcept nogil:
    """That of one trial, times the r / p trials expected."""
    return fixed[0] * (bernoulli_divergence(p, fixed[1]) / p)


cdef inline Bracket negative_binomial_bracket(vec log_gamma, vec side, const vec* fixed) noexcept nogil:
    """The divergence exceeds that of r trials, and that of a gamma statistic of shape r and scale 1 / p."""
    cdef vec each = log_gamma / fixed[0], p0 = fixed[1]
    cdef vec by_trials = furthest_probability(p0, side, each), by_scale = p0 / furthest_scale(-side, each)
    return Bracket(p0, maximum(side * minimum(side * by_trials, side * by_scale), 5e-324))


cdef inline routine log_tail(const Block* block) noexcept nogil:
    """P(Y <= m) = I_p(r, m + 1)."""
    cdef vec a[VECTORS]
    cdef vec b[VECTORS]
    cdef Py_ssize_t i
    for i in range(block.count):
        a[i], b[i] = get(block, 3, i), last_below(get(block, 0, i), get(block, 2, i)) + 1.0
    trials_tail(block, a, b, 1)
    for i in range(block.count):
        put(block, 0, i, clamp_tail(written(block, 0, i), b[i], get(block, 2, i), splat(1), splat(INFINITY)))


cdef inline routine log_mass(const Block* block) noexcept nogil:
    """r / (r + y) times the binomial mass of r successes and y failures."""
    cdef vec y, r
    cdef Py_ssize_t i
    for i in range(block.count):
        y, r = get(block, 0, i), get(block, 1, i)
        put(block, 0, i, log_trials(r, y, get(block, 2, i)) - log_poisson(r + y, r + y) - log(r + y))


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
