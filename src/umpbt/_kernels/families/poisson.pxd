# A Poisson count; fixed = (exposure, rate0).
#
#     log g = y log(rate / rate0) - exposure (rate - rate0)

from libc.math cimport INFINITY, NAN

from umpbt._kernels.families.counts cimport clamp_tail, last_below, run_unless_missing
from umpbt._kernels.families.line cimport Line, bounded, family_boundary, family_log_bf, line_through
from umpbt._kernels.families.optimum cimport Bracket, family_optimum, family_residual
from umpbt._kernels.families.terms cimport greatest_fall, greatest_rise, log_change, moved, rate_divergence
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport arguments, at, call, inputs, outputs, result, scratch, varying
from umpbt._kernels.simd.elementary cimport is_finite, zero_if_finite
from umpbt._kernels.simd.vector cimport at_least, greater, maximum, routine, select, splat, vec
from umpbt._kernels.special.gamma cimport log_poisson
from umpbt._kernels.special.gamma_tail cimport gamma_tail


cdef inline Line poisson_line(vec rate, const vec* fixed) noexcept nogil:
    cdef vec exposure = fixed[0], rate0 = fixed[1]
    rate = select(at_least(rate, 0) & is_finite(rate), rate, NAN)
    return line_through(splat(0), exposure * (rate0 - rate), log_change(rate, rate0, rate - rate0))


cdef inline vec exposed_divergence(vec rate, const vec* fixed) noexcept nogil:
    cdef vec exposure = fixed[0], rate0 = fixed[1]
    return exposure * rate_divergence(rate, rate0)


cdef inline Bracket poisson_bracket(vec log_gamma, vec side, const vec* fixed) noexcept nogil:
    cdef vec exposure = fixed[0], rate0 = fixed[1]
    cdef vec each = log_gamma / exposure
    cdef vec distance = select(greater(side, 0), greatest_rise(rate0, each), greatest_fall(rate0, each))
    return Bracket(rate0, bounded(maximum(moved(rate0, side, distance), 0)))


cdef inline routine log_tail(const Block* block) noexcept nogil:
    """(y, rate, tail, exposure) -> the log probability beyond y, from P(Y > m) = P(m + 1, mean), a lower gamma tail."""
    y, rate, tail, exposure = arguments(block)[:4]
    log_p = result(block, 0)
    a, mean, side, elasticity = scratch(block), scratch(block), scratch(block), scratch(block)
    cdef vec split
    cdef Py_ssize_t i
    for i in range(block.count):
        a[i] = bounded(maximum(last_below(at(y, i), at(tail, i)), 0) + 1.0)
        mean[i], side[i] = at(rate, i) * at(exposure, i), -at(tail, i)
    call(gamma_tail, block, inputs(varying(a), varying(mean), varying(side)), outputs(log_p, elasticity))
    for i in range(block.count):
        split = last_below(at(y, i), at(tail, i)) + zero_if_finite(at(exposure, i))
        log_p[i] = clamp_tail(log_p[i], split, at(tail, i), splat(0), splat(INFINITY))


cdef inline routine log_mass(const Block* block) noexcept nogil:
    y, exposure, rate0 = arguments(block)[:3]
    value = result(block, 0)
    cdef Py_ssize_t i
    for i in range(block.count):
        value[i] = log_poisson(at(y, i), at(rate0, i) * at(exposure, i))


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
