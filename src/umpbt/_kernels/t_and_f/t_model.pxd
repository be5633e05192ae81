# The t model. With w = t / sqrt(df + t^2), z = theta w, and M as in chi_mgf.pxd,
#
#     log g(t, theta) = log M(z) - theta^2 / 2.
#
# At the UMPBT, theta is the maximum-likelihood estimate at the critical value. With e = d log M / dz - z,
# that makes t^2 = df z / e and theta^2 = z^2 + z e. So either threshold fixes the design through one root in z.

from libc.math cimport NAN

from umpbt._kernels.roots.bracket cimport find_positive_root
from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport (
    VECTORS, add_input, add_output, bind2, bind3, get, output, put, shared, varying, written,
)
from umpbt._kernels.simd.elementary cimport is_finite, is_positive, log
from umpbt._kernels.simd.vector cimport (
    at_least, copysign, equal, fabs, fma, greater, less, maximum, minimum, routine, select, splat, sqrt, vec,
)
from umpbt._kernels.special.chi_mgf cimport chi_mgf, secant
from umpbt._kernels.t_and_f.f_model cimport boundary_error, f_log_bf
from umpbt._kernels.t_and_f.tail cimport f_quantile, t_tangent


cdef inline void mgf_of_df(const Block* block, Column z, void* log_value, void* slope) noexcept nogil:
    """`chi_mgf` for the degrees of freedom in input 1."""
    cdef Block call
    bind2(&call, block.count, block.arg[1], z, log_value)
    add_output(&call, slope)
    chi_mgf(&call)


cdef inline vec sine(vec t, vec df) noexcept nogil:
    """|w|."""
    cdef vec tangent = minimum(t_tangent(t, df), 1e100)
    return tangent / secant(tangent)


cdef inline routine t_log_bf(const Block* block) noexcept nogil:
    """(t, df, theta) -> log g."""
    cdef vec z[VECTORS]
    cdef vec rest[VECTORS]  # sqrt(theta^2 - max(z, 0)^2)
    cdef vec slope[VECTORS]
    cdef vec t, theta, tangent, cosine
    cdef Py_ssize_t i
    for i in range(block.count):
        t, theta = get(block, 0, i), select(is_finite(get(block, 2, i)), get(block, 2, i), NAN)
        tangent = t_tangent(t, get(block, 1, i))
        cosine = splat(1) / secant(tangent)
        z[i] = theta * copysign(select(greater(tangent, 1e9), 1, minimum(tangent * cosine, 1)), t)
        rest[i] = select(greater(z[i], 0), theta * cosine, theta)
    mgf_of_df(block, varying(z), block.out[0], slope)
    for i in range(block.count):
        put(block, 0, i, fma(-0.5 * rest[i], rest[i], written(block, 0, i)))


cdef inline routine t_mixture_log_bf(const Block* block) noexcept nogil:
    """(t, df, theta) -> the log of the mean of g(t, theta) and g(t, -theta), which is F's. For |theta| <= 1e150."""
    cdef vec f[VECTORS]
    cdef vec square[VECTORS]
    cdef vec one = splat(1)
    cdef Block call
    cdef Py_ssize_t i
    for i in range(block.count):
        f[i], square[i] = get(block, 0, i) * get(block, 0, i), get(block, 2, i) * get(block, 2, i)
    bind3(&call, block.count, varying(f), shared(&one), block.arg[1], block.out[0])
    add_input(&call, varying(square))
    f_log_bf(&call)


cdef inline routine t_boundary_residual(const Block* block) noexcept nogil:
    """(t, df, theta, log gamma), for t > 0. g falls as t rises if theta < 0."""
    cdef vec theta
    cdef Py_ssize_t i
    t_log_bf(block)
    for i in range(block.count):
        theta = get(block, 2, i)
        put(block, 0, i, copysign(1.0, theta) * boundary_error(written(block, 0, i), get(block, 3, i), fabs(theta)))


cdef inline vec normal_boundary(vec theta, vec log_gamma) noexcept nogil:
    """r(theta) for infinite df. It has the sign of r for any df, since g(0, theta) is the same."""
    return select(is_positive(fabs(theta)), fma(0.5, theta, log_gamma / theta), NAN)


cdef inline routine t_boundary(const Block* block) noexcept nogil:
    """(theta, df, log gamma) -> r(theta), which is infinite if g never crosses gamma."""
    cdef vec guess[VECTORS]
    cdef vec mirrored[VECTORS]
    cdef Block call
    cdef vec limit, nought
    cdef Py_ssize_t i
    for i in range(block.count):
        limit = normal_boundary(get(block, 0, i), get(block, 2, i))
        guess[i], mirrored[i] = fabs(limit), copysign(1.0, limit) * get(block, 0, i)
    bind3(&call, block.count, varying(guess), block.arg[1], varying(mirrored), block.out[0])
    add_input(&call, block.arg[2])
    find_positive_root(t_boundary_residual, &call)
    for i in range(block.count):
        limit = normal_boundary(get(block, 0, i), get(block, 2, i))
        nought = t_tangent(splat(0), get(block, 1, i))  # NaN for a bad df
        put(block, 0, i, select(equal(limit, 0), nought, copysign(written(block, 0, i), limit)))


cdef inline routine t_critical_residual(const Block* block) noexcept nogil:
    """(z, df, t)."""
    cdef vec log_value[VECTORS]
    cdef vec t
    cdef Py_ssize_t i
    mgf_of_df(block, block.arg[0], log_value, block.out[0])
    for i in range(block.count):
        t = get(block, 2, i)
        put(block, 0, i, 0.5 * ((get(block, 0, i) / t) * (get(block, 1, i) / (t * written(block, 0, i))) - 1.0))


cdef inline routine t_evidence_residual(const Block* block) noexcept nogil:
    """(z, df, log gamma)."""
    cdef vec slope[VECTORS]
    cdef Py_ssize_t i
    mgf_of_df(block, block.arg[0], block.out[0], slope)
    for i in range(block.count):
        put(block, 0, i, 0.5 * (fma(-0.5 * get(block, 0, i), slope[i], written(block, 0, i)) / get(block, 2, i) - 1.0))


cdef inline routine t_optimum(const Block* block) noexcept nogil:
    """(log gamma, df) -> the theta > 0 that minimises r, and r there. For log gamma > 0.

    Below a log gamma of 1e-32, where z might underflow, both are proportional to its square root.
    """
    cdef vec level[VECTORS]
    cdef vec guess[VECTORS]
    cdef vec z[VECTORS]
    cdef Block call
    cdef vec theta, slope, root
    cdef Py_ssize_t i
    for i in range(block.count):
        level[i] = select(is_positive(get(block, 0, i)), maximum(get(block, 0, i), 1e-32), NAN)
        theta = sqrt(2.0 * level[i])
        guess[i] = theta * sine(theta, get(block, 1, i))
    bind3(&call, block.count, varying(guess), block.arg[1], varying(level), z)
    find_positive_root(t_evidence_residual, &call)
    mgf_of_df(block, varying(z), block.out[0], block.out[1])
    for i in range(block.count):
        slope, root = written(block, 1, i), sqrt(z[i]) * sqrt(get(block, 0, i) / level[i])
        put(block, 0, i, root * sqrt(z[i] + slope))
        put(block, 1, i, root * (sqrt(get(block, 1, i)) / sqrt(slope)))


cdef inline routine t_maximum(const Block* block) noexcept nogil:
    """(t, df) -> the theta that maximises g(t, theta), and log g there. For t >= 0."""
    cdef vec guess[VECTORS]
    cdef vec z[VECTORS]
    cdef Block call
    cdef vec t
    cdef Py_ssize_t i
    for i in range(block.count):
        t = get(block, 0, i)
        guess[i] = select(is_positive(t), t * sine(t, get(block, 1, i)), NAN)
    bind3(&call, block.count, varying(guess), block.arg[1], block.arg[0], z)
    find_positive_root(t_critical_residual, &call)
    for i in range(block.count):
        t = get(block, 0, i)
        put(block, 0, i, select(equal(t, 0), 0, z[i] / sine(t, get(block, 1, i))))
    bind3(&call, block.count, block.arg[0], block.arg[1], output(block, 0), block.out[1])
    t_log_bf(&call)


cdef inline routine t_match(const Block* block) noexcept nogil:
    """(alpha, df) -> theta, log gamma and the critical value for an upper tail of that size; 0 if no UMPBT exists."""
    cdef vec both_tails[VECTORS]
    cdef vec one = splat(1)
    cdef Block call
    cdef Py_ssize_t i
    for i in range(block.count):
        both_tails[i] = select(less(get(block, 0, i), 0.5), log(2.0 * get(block, 0, i)), NAN)
    bind3(&call, block.count, varying(both_tails), shared(&one), block.arg[1], block.out[2])
    f_quantile(&call)
    for i in range(block.count):
        put(block, 2, i, select(at_least(get(block, 0, i), 0.5), 0, sqrt(written(block, 2, i))))
    bind2(&call, block.count, output(block, 2), block.arg[1], block.out[0])
    add_output(&call, block.out[1])
    t_maximum(&call)
