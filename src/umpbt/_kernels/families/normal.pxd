# A normal mean; fixed = (standard error, mu0). In standard errors from mu0, with the alternative at d,
#
#     log g = d (z - d / 2),        d* = sqrt(2 log gamma),        the two-sided mixture = exp(-d^2 / 2) cosh(d z).

from libc.math cimport M_LN2, M_SQRT2, NAN

from umpbt._kernels.families.line cimport (
    MAX_FIXED, Line, bounded, family_boundary, family_log_bf, height_at, read_fixed,
)
from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport (
    arguments, at, bind, call, distinct, inputs, inputs_from, like, outputs, result, scratch, varying,
)
from umpbt._kernels.simd.elementary cimport exp, is_finite, log, log1p_normal, logaddexp
from umpbt._kernels.simd.vector cimport equal, fabs, fma, greater, maximum, routine, select, splat, sqrt, vec
from umpbt._kernels.special.normal cimport normal_ilogsf, normal_logsf

cdef enum:
    NEWTON_STEPS = 4  # the start is within 6% wherever a two-sided UMPBT exists


cdef inline Line normal_line(vec mean, const vec* fixed) noexcept nogil:
    cdef vec error = fixed[0], mu0 = fixed[1]
    cdef vec d = select(is_finite(mean), bounded((mean - mu0) / error), NAN)
    return Line(splat(0), d, mu0, error, 0.5 * d)


cdef inline routine normal_log_bf(const Block* block) noexcept nogil:
    family_log_bf(block, normal_line)


cdef inline routine normal_boundary(const Block* block) noexcept nogil:
    family_boundary(block, normal_line)


cdef inline vec locate(vec z, const vec* fixed) noexcept nogil:
    """The mean that lies z standard errors from mu0."""
    cdef vec error = fixed[0], mu0 = fixed[1]
    return bounded(fma(z, error, mu0))


cdef inline vec optimal_distance(vec log_gamma) noexcept nogil:
    """sqrt(2 log gamma), in two factors where the doubling might overflow."""
    return select(greater(log_gamma, 1e300), M_SQRT2 * sqrt(log_gamma), sqrt(2.0 * log_gamma))


cdef inline routine normal_optimum(const Block* block) noexcept nogil:
    """(log gamma, side, fixed...) -> theta*, which is also the critical value."""
    log_gamma, side = arguments(block)[:2]
    parameters, theta = inputs_from(block, 2), result(block, 0)
    cdef vec[MAX_FIXED] fixed
    cdef Py_ssize_t i
    for i in range(block.count):
        read_fixed(parameters, i, fixed)
        theta[i] = locate(at(side, i) * optimal_distance(at(log_gamma, i)), fixed)


cdef inline void upper_quantiles(const Block* block, Column alpha, double log_share, vec* z) noexcept nogil:
    """The z above which lies a share of each distinct alpha."""
    log_p = scratch(block)
    cdef Block quantiles
    cdef Py_ssize_t i
    for i in range(distinct(block, alpha)):
        log_p[i] = log(at(alpha, i)) + log_share
    bind(&quantiles, block, inputs(varying(log_p)), outputs(z))
    quantiles.count = distinct(block, alpha)
    normal_ilogsf(&quantiles)


cdef inline routine normal_match(const Block* block) noexcept nogil:
    """(alpha, side, fixed...) -> theta*, and log gamma as the Bayes factor computed there, so that a tie accepts."""
    alpha, side = arguments(block)[:2]
    parameters, theta, log_gamma = inputs_from(block, 2), result(block, 0), result(block, 1)
    z = scratch(block)
    cdef vec[MAX_FIXED] fixed
    cdef Py_ssize_t i
    upper_quantiles(block, alpha, 0, z)
    for i in range(block.count):
        read_fixed(parameters, i, fixed)
        theta[i] = locate(at(side, i) * at(like(z, alpha), i), fixed)
        log_gamma[i] = height_at(normal_line(theta[i], fixed), theta[i])


cdef inline routine normal_two_sided(const Block* block) noexcept nogil:
    """(log gamma, fixed...) -> the lower and upper theta, then critical value: cosh(d z) = 2 gamma^2."""
    log_gamma, parameters = arguments(block)[0], inputs_from(block, 1)
    lower_theta, upper_theta, lower, upper = result(block, 0), result(block, 1), result(block, 2), result(block, 3)
    cdef vec[MAX_FIXED] fixed
    cdef vec d, z
    cdef Py_ssize_t i
    for i in range(block.count):
        if i < distinct(block, log_gamma):
            d = optimal_distance(at(log_gamma, i) + M_LN2)
            z = d + (log1p_normal(sqrt(fma(-0.25, exp(-4.0 * at(log_gamma, i)), 1))) - M_LN2) / d
        read_fixed(parameters, i, fixed)
        lower_theta[i], upper_theta[i] = locate(-d, fixed), locate(d, fixed)
        lower[i], upper[i] = locate(-z, fixed), locate(z, fixed)


cdef inline vec matching_distance(vec z) noexcept nogil:
    """The d whose mixture has the critical value z: d (d - z) = log(1 + exp(-2 d z))."""
    cdef vec d = maximum(z, 1), other
    for _ in range(NEWTON_STEPS):
        other = exp(-2.0 * d * z)
        d = d - (d * (d - z) - log1p_normal(other)) / (2.0 * d - z + 2.0 * z * other / (other + 1.0))
    return d


cdef inline vec mixture_at(Line lower, Line upper, vec y) noexcept nogil:
    return logaddexp(height_at(lower, y), height_at(upper, y)) - M_LN2


cdef inline routine normal_two_sided_match(const Block* block) noexcept nogil:
    """(alpha, fixed...) -> the same four, and log gamma as computed at the critical values."""
    alpha, parameters = arguments(block)[0], inputs_from(block, 1)
    lower_theta, upper_theta, lower, upper = result(block, 0), result(block, 1), result(block, 2), result(block, 3)
    log_gamma = result(block, 4)
    quantile = scratch(block)
    cdef vec[MAX_FIXED] fixed
    cdef vec d, z
    cdef Line below, above
    cdef Py_ssize_t i
    upper_quantiles(block, alpha, -M_LN2, quantile)
    for i in range(block.count):
        if i < distinct(block, alpha):
            z = quantile[i]
            d = matching_distance(z)
        read_fixed(parameters, i, fixed)
        lower_theta[i], upper_theta[i] = locate(-d, fixed), locate(d, fixed)
        lower[i], upper[i] = locate(-z, fixed), locate(z, fixed)
        below, above = normal_line(lower_theta[i], fixed), normal_line(upper_theta[i], fixed)
        log_gamma[i] = maximum(mixture_at(below, above, lower[i]), mixture_at(below, above, upper[i]))


cdef inline routine normal_tail(const Block* block) noexcept nogil:
    """(y, mean, tail, standard error) -> the log probability beyond y; for tail 0, beyond either mirror image."""
    y, mean, tail, error = arguments(block)[:4]
    log_p = result(block, 0)
    z = scratch(block)
    cdef vec score
    cdef Py_ssize_t i
    for i in range(block.count):
        score = (at(y, i) - at(mean, i)) / at(error, i)
        z[i] = select(equal(at(tail, i), 0), fabs(score), at(tail, i) * score)
    call(normal_logsf, block, inputs(varying(z)), outputs(log_p))
    for i in range(block.count):
        log_p[i] += select(equal(at(tail, i), 0), M_LN2, 0)
