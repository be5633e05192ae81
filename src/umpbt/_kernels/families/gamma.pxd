# A gamma statistic of shape a and scale theta / share; fixed = (a, share, theta0). A sum of n exponential
# times has a = n and share 1, and a sum of n normal squares has a = n / 2 and share 1 / 2.
#
#     log g = share (1 / theta0 - 1 / theta) y - a log(theta / theta0)

from libc.math cimport M_LN2, NAN

from umpbt._kernels.families.line cimport Line, bounded, family_boundary, family_log_bf
from umpbt._kernels.families.optimum cimport Bracket, family_optimum, family_residual
from umpbt._kernels.families.terms cimport furthest_scale, log_change
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport VECTORS, add_input, add_output, bind3, get, put, varying, written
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
    return fixed[0] * poisson_divergence(splat(1), theta / fixed[2])


cdef inline Bracket scale_bracket(vec log_gamma, vec side, const vec* fixed) noexcept nogil:
    return Bracket(fixed[2], bounded(fixed[2] * furthest_scale(side, log_gamma / fixed[0])))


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
    cdef vec x[VECTORS]
    cdef vec elasticity[VECTORS]
    cdef Block call
    cdef Py_ssize_t i
    for i in range(block.count):
        x[i] = maximum(get(block, 0, i), 0) / get(block, 1, i) * get(block, 4, i)
    bind3(&call, block.count, block.arg[3], varying(x), block.arg[2], block.out[0])
    add_output(&call, elasticity)
    gamma_tail(&call)


cdef inline routine scale_critical(const Block* block) noexcept nogil:
    """(alpha, tail, fixed...) -> the y beyond which the null puts probability alpha."""
    cdef vec log_alpha[VECTORS]
    cdef Block call
    cdef Py_ssize_t i
    for i in range(block.count):
        log_alpha[i] = log(get(block, 0, i))
    bind3(&call, block.count, block.arg[2], varying(log_alpha), block.arg[1], block.out[0])
    gamma_quantile(&call)
    for i in range(block.count):
        put(block, 0, i, written(block, 0, i) / get(block, 3, i) * get(block, 4, i))


cdef inline routine scale_pvalue(const Block* block) noexcept nogil:
    """(y, fixed...) -> the log of twice the smaller tail under the null."""
    cdef vec tail[VECTORS]
    cdef Block call
    cdef vec log_tail
    cdef Py_ssize_t i
    for i in range(block.count):
        tail[i] = select(less(get(block, 0, i) * get(block, 2, i), get(block, 1, i) * get(block, 3, i)), -1, 1)
    bind3(&call, block.count, block.arg[0], block.arg[3], varying(tail), block.out[0])
    for i in range(1, block.inputs):
        add_input(&call, block.arg[i])
    scale_tail(&call)
    for i in range(block.count):
        log_tail = written(block, 0, i)
        if any_lane(greater(log_tail, -M_LN2)):  # y is between the median and the mean
            log_tail = select(greater(log_tail, -M_LN2), log1mexp(log_tail), log_tail)
        put(block, 0, i, minimum(log_tail + M_LN2, 0))
