# The successes in n trials; fixed = (n, p0).
#
#     log g = y log(p / p0) + (n - y) log(q / q0),        q = 1 - p

from libc.math cimport NAN

from umpbt._kernels.families.counts cimport clamp_tail, last_below, run_unless_missing
from umpbt._kernels.families.line cimport Line, family_boundary, family_log_bf, line_through
from umpbt._kernels.families.optimum cimport Bracket, family_optimum, family_residual
from umpbt._kernels.families.terms cimport bernoulli_divergence, greatest_fall, greatest_rise, log_change, moved
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport arguments, at, call, inputs, outputs, result, scratch, varying
from umpbt._kernels.simd.elementary cimport zero_if_finite
from umpbt._kernels.simd.vector cimport (
    at_least, at_most, equal, greater, mask, maximum, minimum, routine, select, splat, vec,
)
from umpbt._kernels.special.beta_tail cimport beta_tail
from umpbt._kernels.special.gamma cimport log_poisson


cdef inline Line binomial_line(vec p, const vec* fixed) noexcept nogil:
    """Count from whichever of 0 and n is nearer, or from the only outcome that p allows."""
    cdef vec n = fixed[0], p0 = fixed[1]
    p = select(at_least(p, 0) & at_most(p, 1), p, NAN)
    cdef vec success = log_change(p, p0, p - p0), failure = log_change(1.0 - p, 1.0 - p0, p0 - p)
    cdef mask from_top = equal(p, 1) | (greater(p0, 0.5) & greater(p, 0))
    return line_through(select(from_top, n, 0), n * select(from_top, success, failure), success - failure)


cdef inline vec binomial_divergence(vec p, const vec* fixed) noexcept nogil:
    cdef vec n = fixed[0], p0 = fixed[1]
    return n * bernoulli_divergence(p, p0)


cdef inline vec furthest_probability(vec p0, vec side, vec divergence) noexcept nogil:
    """As one outcome's probability rises, the other's falls, and each change has its bound."""
    cdef vec rising = select(greater(side, 0), p0, 1.0 - p0), falling = select(greater(side, 0), 1.0 - p0, p0)
    cdef vec distance = minimum(greatest_rise(rising, divergence), greatest_fall(falling, divergence))
    return minimum(maximum(moved(p0, side, distance), 0), 1)


cdef inline Bracket binomial_bracket(vec log_gamma, vec side, const vec* fixed) noexcept nogil:
    cdef vec n = fixed[0], p0 = fixed[1]
    return Bracket(p0, furthest_probability(p0, side, log_gamma / n))


cdef inline routine trials_tail(const Block* block) noexcept nogil:
    """(a, b, p, side) -> the log of the beta tail above p if side > 0, else below."""
    a, b, p, side = arguments(block)[:4]
    log_p = result(block, 0)
    q, elasticity = scratch(block), scratch(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        q[i] = 1.0 - at(p, i)
    call(beta_tail, block, inputs(a, b, p, varying(q), side), outputs(log_p, elasticity))


cdef inline routine log_tail(const Block* block) noexcept nogil:
    """(y, p, tail, n) -> the log probability beyond y, from P(Y > m) = I_p(m + 1, n - m)."""
    y, p, tail, n = arguments(block)[:4]
    log_p = result(block, 0)
    split, a, b, side = scratch(block), scratch(block), scratch(block), scratch(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        split[i] = last_below(at(y, i), at(tail, i)) + zero_if_finite(at(n, i))
        a[i], b[i], side[i] = split[i] + 1.0, at(n, i) - split[i], -at(tail, i)
    call(trials_tail, block, inputs(varying(a), varying(b), p, varying(side)), outputs(log_p))
    for i in range(block.count):
        log_p[i] = clamp_tail(log_p[i], split[i], at(tail, i), splat(0), at(n, i))


cdef inline vec log_trials(vec successes, vec failures, vec p) noexcept nogil:
    """The log binomial mass, less a term in the number of trials alone."""
    cdef vec n = successes + failures
    return log_poisson(successes, n * p) + log_poisson(failures, n * (1.0 - p))


cdef inline routine log_mass(const Block* block) noexcept nogil:
    y, n, p0 = arguments(block)[:3]
    value = result(block, 0)
    cdef Py_ssize_t i
    for i in range(block.count):
        value[i] = log_trials(at(y, i), at(n, i) - at(y, i), at(p0, i))


cdef inline routine binomial_log_bf(const Block* block) noexcept nogil:
    family_log_bf(block, binomial_line)


cdef inline routine binomial_boundary(const Block* block) noexcept nogil:
    family_boundary(block, binomial_line)


cdef inline routine binomial_residual(const Block* block) noexcept nogil:
    family_residual(block, binomial_divergence)


cdef inline routine binomial_optimum(const Block* block) noexcept nogil:
    family_optimum(block, binomial_residual, binomial_bracket)


cdef inline routine binomial_tail(const Block* block) noexcept nogil:
    run_unless_missing(log_tail, block)


cdef inline routine binomial_mass(const Block* block) noexcept nogil:
    run_unless_missing(log_mass, block)
