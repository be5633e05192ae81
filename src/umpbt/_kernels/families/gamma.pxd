# A gamma statistic of shape a and scale theta / share; fixed = (a, share, theta0). A sum of n exponential
# times has a = n and share 1, and a sum of n normal squares has a = n / 2 and share 1 / 2.
#
#     log g = share (1 / theta0 - 1 / theta) y - a log(theta / theta0)

from libc.math cimport M_LN2, NAN

from umpbt._kernels.families.line cimport Line, bounded, family_boundary, family_log_bf
from umpbt._kernels.families.optimum cimport Bracket, family_optimum, family_residual
from umpbt._kernels.families.terms cimport furthest_scale, log_change
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport arguments, at, call, inputs, outputs, result, scratch, varying
from umpbt._kernels.simd.elementary cimport is_positive, log, log1mexp, poisson_divergence
from umpbt._kernels.simd.vector cimport any_lane, greater, less, maximum, minimum, routine, select, splat, vec
from umpbt._kernels.special.gamma_quantile cimport gamma_quantile
from umpbt._kernels.special.gamma_tail cimport gamma_tail


cdef inline Line scale_line(vec theta, const vec* fixed) noexcept nogil:
    cdef vec a = fixed[0], share = fixed[1], theta0 = fixed[2]
    theta = select(is_positive(theta), theta, NAN)
    cdef vec slope = share * ((theta - theta0) / maximum(theta, theta0))
    return Line(-a * log_change(theta, theta0, theta - theta0), slope, splat(0), minimum(theta, theta0), splat(0))


cdef inline vec scale_divergence(vec theta, const vec* fixed) noexcept nogil:
    cdef vec a = fixed[0], theta0 = fixed[2]
    return a * poisson_divergence(splat(1), theta / theta0)


cdef inline Bracket scale_bracket(vec log_gamma, vec side, const vec* fixed) noexcept nogil:
    cdef vec a = fixed[0], theta0 = fixed[2]
    return Bracket(theta0, bounded(theta0 * furthest_scale(side, log_gamma / a)))


cdef inline routine scale_log_bf(const Block* block) noexcept nogil:
    family_log_bf(block, scale_line)


cdef inline routine scale_boundary(const Block* block) noexcept nogil:
    family_boundary(block, scale_line)


cdef inline routine scale_residual(const Block* block) noexcept nogil:
    family_residual(block, scale_divergence)


cdef inline routine scale_optimum(const Block* block) noexcept nogil:
    family_optimum(block, scale_residual, scale_bracket)


cdef inline routine scale_tail(const Block* block) noexcept nogil:
    """(y, theta, tail, fixed...) -> the log probability beyond y."""
    y, theta, tail, a, share = arguments(block)[:5]
    log_p = result(block, 0)
    x, elasticity = scratch(block), scratch(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        x[i] = maximum(at(y, i), 0) / at(theta, i) * at(share, i)
    call(gamma_tail, block, inputs(a, varying(x), tail), outputs(log_p, elasticity))


cdef inline routine scale_critical(const Block* block) noexcept nogil:
    """(alpha, tail, fixed...) -> the y beyond which the null puts probability alpha."""
    alpha, tail, a, share, theta0 = arguments(block)[:5]
    critical = result(block, 0)
    log_alpha, x = scratch(block), scratch(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        log_alpha[i] = log(at(alpha, i))
    call(gamma_quantile, block, inputs(a, varying(log_alpha), tail), outputs(x))
    for i in range(block.count):
        critical[i] = x[i] / at(share, i) * at(theta0, i)


cdef inline routine scale_pvalue(const Block* block) noexcept nogil:
    """(y, fixed...) -> the log of twice the smaller tail under the null."""
    y, a, share, theta0 = arguments(block)[:4]
    log_p = result(block, 0)
    tail = scratch(block)
    cdef vec log_tail
    cdef Py_ssize_t i
    for i in range(block.count):
        tail[i] = select(less(at(y, i) * at(share, i), at(a, i) * at(theta0, i)), -1, 1)
    call(scale_tail, block, inputs(y, theta0, varying(tail), a, share), outputs(log_p))
    for i in range(block.count):
        log_tail = log_p[i]
        if any_lane(greater(log_tail, -M_LN2)):  # y is between the median and the mean
            log_tail = select(greater(log_tail, -M_LN2), log1mexp(log_tail), log_tail)
        log_p[i] = minimum(log_tail + M_LN2, 0)
