# A Poisson count; fixed = (exposure, rate0).
#
#     log g = y log(rate / rate0) - exposure (rate - rate0)

from libc.math cimport INFINITY, NAN

from umpbt._kernels.families.counts cimport clamp_tail, last_below, run_unless_missing
from umpbt._kernels.families.line cimport Line, bounded, family_boundary, family_log_bf, line_through
from umpbt._kernels.families.optimum cimport Bracket, family_optimum, family_residual
from umpbt._kernels.families.terms cimport greatest_fall, greatest_rise, log_change, moved, rate_divergence
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport VECTORS, add_output, bind3, get, put, varying, written
from umpbt._kernels.simd.elementary cimport is_finite
from umpbt._kernels.simd.vector cimport at_least, floor, greater, maximum, routine, select, splat, vec
from umpbt._kernels.special.gamma cimport log_poisson
from umpbt._kernels.special.gamma_tail cimport gamma_tail


cdef inline Line poisson_line(vec rate, const vec* fixed) noexcept nogil:
    cdef vec exposure = fixed[0], rate0 = fixed[1]
    rate = select(at_least(rate, 0) & is_finite(rate), rate, NAN)
    return line_through(splat(0), exposure * (rate0 - rate), log_change(rate, rate0, rate - rate0))


cdef inline vec exposed_divergence(vec rate, const vec* fixed) noexcept nogil:
    return fixed[0] * rate_divergence(rate, fixed[1])


cdef inline Bracket poisson_bracket(vec log_gamma, vec side, const vec* fixed) noexcept nogil:
    cdef vec each = log_gamma / fixed[0], rate0 = fixed[1]
    cdef vec distance = select(greater(side, 0), greatest_rise(rate0, each), greatest_fall(rate0, each))
    return Bracket(rate0, bounded(maximum(moved(rate0, side, distance), 0)))


cdef inline routine log_tail(const Block* block) noexcept nogil:
    """P(Y > m) = P(m + 1, mean), the lower tail of a gamma distribution."""
    cdef vec a[VECTORS]
    cdef vec mean[VECTORS]
    cdef vec side[VECTORS]
    cdef vec elasticity[VECTORS]
    cdef Block call
    cdef vec split
    cdef Py_ssize_t i
    for i in range(block.count):
        a[i] = bounded(maximum(last_below(get(block, 0, i), get(block, 2, i)), 0) + 1.0)
        mean[i], side[i] = get(block, 1, i) * get(block, 3, i), -get(block, 2, i)
    bind3(&call, block.count, varying(a), varying(mean), varying(side), block.out[0])
    add_output(&call, elasticity)
    gamma_tail(&call)
    for i in range(block.count):
        split = last_below(get(block, 0, i), -side[i]) + 0.0 * get(block, 3, i)
        put(block, 0, i, clamp_tail(written(block, 0, i), split, -side[i], splat(0), splat(INFINITY)))


cdef inline routine log_mass(const Block* block) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, log_poisson(get(block, 0, i), get(block, 2, i) * get(block, 1, i)))


cdef inline routine poisson_log_bf(const Block* block) noexcept nogil:
    family_log_bf(block, poisson_line)


cdef inline routine poisson_boundary(const Block* block) noexcept nogil:
    family_boundary(block, poisson_line)


cdef inline routine poisson_residual(const Block* block) noexcept nogil:
    family_residual(block, exposed_divergence)


cdef inline routine poisson_optimum(const Block* block) noexcept nogil:
    family_optimum(block, poisson_residual, poisson_bracket)


cdef inline routine poisson_tail(const Block* block) noexcept nogil:
    run_unless_missing(log_tail, block)


cdef inline routine poisson_mass(const Block* block) noexcept nogil:
    run_unless_missing(log_mass, block)
