# A normal mean; fixed = (standard error, mu0). In standard errors from mu0, with the alternative at d,
#
#     log g = d (z - d / 2),        d* = sqrt(2 log gamma),        the two-sided mixture = exp(-d^2 / 2) cosh(d z).

from libc.math cimport M_LN2, M_SQRT2, NAN

from umpbt._kernels.families.line cimport MAX_FIXED, Line, bounded, family_boundary, family_log_bf, get_fixed, height_at
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport (
    VECTORS, add_input, add_output, begin, derived, extent, get, put, read, varying, written,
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
    return bounded(fma(z, fixed[0], fixed[1]))


cdef inline vec optimal_distance(vec log_gamma) noexcept nogil:
    return select(greater(log_gamma, 1e300), M_SQRT2 * sqrt(log_gamma), sqrt(2.0 * log_gamma))


cdef inline routine normal_optimum(const Block* block) noexcept nogil:
    """(log gamma, side, fixed...) -> theta*, which is also the critical value."""
    cdef vec fixed[MAX_FIXED]
    cdef Py_ssize_t i
    for i in range(block.count):
        get_fixed(block, 2, i, fixed)
        put(block, 0, i, locate(get(block, 1, i) * optimal_distance(get(block, 0, i)), fixed))


cdef inline void upper_quantiles(const Block* block, double log_share, vec* z) noexcept nogil:
    """The z above which lies a share of each alpha that input 0 holds."""
    cdef vec log_p[VECTORS]
    cdef Block call
    cdef Py_ssize_t i
    begin(&call, extent(block, 0))
    for i in range(call.count):
        log_p[i] = log(get(block, 0, i)) + log_share
    add_input(&call, varying(log_p))
    add_output(&call, z)
    normal_ilogsf(&call)


cdef inline routine normal_match(const Block* block) noexcept nogil:
    """(alpha, side, fixed...) -> theta*, and log gamma as the Bayes factor computed there, so that a tie accepts."""
    cdef vec z[VECTORS]
    cdef vec fixed[MAX_FIXED]
    cdef vec theta
    cdef Py_ssize_t i
    upper_quantiles(block, 0, z)
    for i in range(block.count):
        get_fixed(block, 2, i, fixed)
        theta = locate(get(block, 1, i) * read(derived(z, block, 0), i), fixed)
        put(block, 0, i, theta)
        put(block, 1, i, height_at(normal_line(theta, fixed), theta))


cdef inline void put_mirrored(const Block* block, int k, Py_ssize_t i, vec z, const vec* fixed) noexcept nogil:
    put(block, k, i, locate(-z, fixed))
    put(block, k + 1, i, locate(z, fixed))


cdef inline routine normal_two_sided(const Block* block) noexcept nogil:
    """(log gamma, fixed...) -> the lower and upper theta, then critical value: cosh(d z) = 2 gamma^2."""
    cdef vec fixed[MAX_FIXED]
    cdef vec level, d, z
    cdef Py_ssize_t i
    for i in range(block.count):
        if i < extent(block, 0):
            level = get(block, 0, i)
            d = optimal_distance(level + M_LN2)
            z = d + (log1p_normal(sqrt(fma(-0.25, exp(-4.0 * level), 1))) - M_LN2) / d
        get_fixed(block, 1, i, fixed)
        put_mirrored(block, 0, i, d, fixed)
        put_mirrored(block, 2, i, z, fixed)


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
    cdef vec z[VECTORS]
    cdef vec fixed[MAX_FIXED]
    cdef vec d, critical
    cdef Line lower, upper
    cdef Py_ssize_t i
    upper_quantiles(block, -M_LN2, z)
    for i in range(block.count):
        if i < extent(block, 0):
            critical = z[i]
            d = matching_distance(critical)
        get_fixed(block, 1, i, fixed)
        put_mirrored(block, 0, i, d, fixed)
        put_mirrored(block, 2, i, critical, fixed)
        lower, upper = normal_line(locate(-d, fixed), fixed), normal_line(locate(d, fixed), fixed)
        put(block, 4, i, maximum(
            mixture_at(lower, upper, locate(-critical, fixed)), mixture_at(lower, upper, locate(critical, fixed))
        ))


cdef inline routine normal_tail(const Block* block) noexcept nogil:
    """(y, mean, tail, standard error) -> the log probability beyond y; for tail 0, beyond either mirror image."""
    cdef vec z[VECTORS]
    cdef vec tail, score
    cdef Block call
    cdef Py_ssize_t i
    for i in range(block.count):
        tail, score = get(block, 2, i), (get(block, 0, i) - get(block, 1, i)) / get(block, 3, i)
        z[i] = select(equal(tail, 0), fabs(score), tail * score)
    begin(&call, block.count)
    add_input(&call, varying(z))
    add_output(&call, block.out[0])
    normal_logsf(&call)
    for i in range(block.count):
        put(block, 0, i, written(block, 0, i) + select(equal(get(block, 2, i), 0), M_LN2, 0))
