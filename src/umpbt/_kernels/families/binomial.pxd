# The successes in n trials; fixed = (n, p0).
#
#     log g = y log(p / p0) + (n - y) log(q / q0),        q = 1 - p

from libc.math cimport NAN

from umpbt._kernels.families.counts cimport clamp_tail, last_below, run_unless_missing
from umpbt._kernels.families.line cimport Line, family_boundary, family_log_bf, line_through
from umpbt._kernels.families.optimum cimport Bracket, family_optimum, family_residual
from umpbt._kernels.families.terms cimport bernoulli_divergence, greatest_fall, greatest_rise, log_change, moved
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport VECTORS, add_input, add_output, bind3, get, put, varying, written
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
    return fixed[0] * bernoulli_divergence(p, fixed[1])


cdef inline vec furthest_probability(vec p0, vec side, vec divergence) noexcept nogil:
    """As one outcome's probability rises, the other's falls, and each change has its bound."""
    cdef vec rising = select(greater(side, 0), p0, 1.0 - p0), falling = select(greater(side, 0), 1.0 - p0, p0)
    cdef vec distance = minimum(greatest_rise(rising, divergence), greatest_fall(falling, divergence))
    return minimum(maximum(moved(p0, side, distance), 0), 1)


cdef inline Bracket binomial_bracket(vec log_gamma, vec side, const vec* fixed) noexcept nogil:
    return Bracket(fixed[1], furthest_probability(fixed[1], side, log_gamma / fixed[0]))


cdef inline void trials_tail(const Block* block, vec* a, vec* b, double sign) noexcept nogil:
    """Put in `block`'s output the beta tail at its p, on the side that is `sign` times its tail."""
    cdef vec q[VECTORS]
    cdef vec side[VECTORS]
    cdef vec elasticity[VECTORS]
    cdef Block call
    cdef Py_ssize_t i
    for i in range(block.count):
        q[i], side[i] = 1.0 - get(block, 1, i), sign * get(block, 2, i)
    bind3(&call, block.count, varying(a), varying(b), block.arg[1], block.out[0])
    add_input(&call, varying(q))
    add_input(&call, varying(side))
    add_output(&call, elasticity)
    beta_tail(&call)


cdef inline routine log_tail(const Block* block) noexcept nogil:
    """P(Y > m) = I_p(m + 1, n - m)."""
    cdef vec split[VECTORS]
    cdef vec a[VECTORS]
    cdef vec b[VECTORS]
    cdef Py_ssize_t i
    for i in range(block.count):
        split[i] = last_below(get(block, 0, i), get(block, 2, i)) + 0.0 * get(block, 3, i)
        a[i], b[i] = split[i] + 1.0, get(block, 3, i) - split[i]
    trials_tail(block, a, b, -1)
    for i in range(block.count):
        put(block, 0, i, clamp_tail(written(block, 0, i), split[i], get(block, 2, i), splat(0), get(block, 3, i)))


cdef inline vec log_trials(vec successes, vec failures, vec p) noexcept nogil:
    """The log binomial mass, less a term in the number of trials alone."""
    cdef vec n = successes + failures
    return log_poisson(successes, n * p) + log_poisson(failures, n * (1.0 - p))


cdef inline routine log_mass(const Block* block) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, log_trials(get(block, 0, i), get(block, 1, i) - get(block, 0, i), get(block, 2, i)))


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
