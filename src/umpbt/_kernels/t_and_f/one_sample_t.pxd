# The one-sample t problem of section 3.3.

from libc.math cimport INFINITY

from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport get, put
from umpbt._kernels.simd.elementary cimport log, log1p_normal
from umpbt._kernels.simd.vector cimport any_lane, copysign, equal, fabs, fma, greater, minimum, routine, select, vec


cdef inline routine one_sample_t_log_bf(const Block* block) noexcept nogil:
    """(y, theta, theta0, U, n, shape) -> the log of equation 30, for an inverse-gamma prior on the variance.

    That is a multiple of log(far / near), with the larger and the smaller of U + n (y - theta0)^2 and
    U + n (y - theta)^2, whose difference has a product form.
    """
    cdef vec y, null, other, n, gain, near, ratio, value
    cdef Py_ssize_t i
    for i in range(block.count):
        y, n = get(block, 0, i), get(block, 4, i)
        other, null = y - get(block, 1, i), y - get(block, 2, i)
        gain = n * (get(block, 1, i) - get(block, 2, i)) * (null + other)
        near = minimum(fabs(other), fabs(null))
        near = fma(n * near, near, get(block, 3, i))
        ratio = select(equal(near, INFINITY), 0, fabs(gain) / near)
        value = log1p_normal(ratio)
        if any_lane(greater(ratio, 1e300)):
            value = select(greater(ratio, 1e300), log(fabs(gain)) - log(near), value)
        put(block, 0, i, fma(0.5, n, get(block, 5, i)) * copysign(value, gain))
