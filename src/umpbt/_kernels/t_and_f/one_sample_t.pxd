# The one-sample t problem of section 3.3.

from libc.math cimport INFINITY

from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport arguments, at, result
from umpbt._kernels.simd.elementary cimport log, log1p_normal
from umpbt._kernels.simd.vector cimport (
    any_lane, copysign, equal, fabs, fma, greater, mask, minimum, routine, select, vec,
)


cdef inline vec log_sums_ratio(vec y, vec theta, vec theta0, vec u, vec n) noexcept nogil:
    """log((U + n (y - theta0)^2) / (U + n (y - theta)^2)), from the smaller sum and the difference, a product."""
    cdef vec other = y - theta, null = y - theta0
    cdef vec gain = n * (theta - theta0) * (null + other)
    cdef vec near = minimum(fabs(other), fabs(null))
    near = fma(n * near, near, u)
    cdef vec ratio = select(equal(near, INFINITY), 0, fabs(gain) / near)
    cdef vec value = log1p_normal(ratio)
    cdef mask vast = greater(ratio, 1e300)  # it may have overflowed
    if any_lane(vast):
        value = select(vast, log(fabs(gain)) - log(near), value)
    return copysign(value, gain)


cdef inline routine one_sample_t_log_bf(const Block* block) noexcept nogil:
    """(y, theta, theta0, U, n, shape) -> the log of equation 30, for an inverse-gamma prior on the variance."""
    y, theta, theta0, u, n, shape = arguments(block)[:6]
    log_bf = result(block, 0)
    cdef vec power
    cdef Py_ssize_t i
    for i in range(block.count):
        power = fma(0.5, at(n, i), at(shape, i))
        log_bf[i] = power * log_sums_ratio(at(y, i), at(theta, i), at(theta0, i), at(u, i), at(n, i))
