# Two standard normal draws from two uniform ones (Box and Muller): the coordinates of the point at the radius
# sqrt(-2 log(1 - u)) and the angle 2 pi (v - 1/2). A float64 u reaches 8.57, beyond which lies 1e-16 of the mass.

from libc.math cimport M_PI_2

from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport get, put, written
from umpbt._kernels.simd.elementary cimport log_normal
from umpbt._kernels.simd.polynomial cimport circular_series
from umpbt._kernels.simd.vector cimport fma, routine, sqrt, vec


cdef inline routine normal_pair(const Block* block) noexcept nogil:
    """(u, v) -> the two draws, for u and v in [0, 1). The sine is summed at a quarter of the angle."""
    cdef vec radius, angle, sine, cosine
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, sqrt(-2.0 * log_normal(1.0 - get(block, 0, i))))
    for i in range(block.count):
        radius, angle = written(block, 0, i), (get(block, 1, i) - 0.5) * M_PI_2
        sine = angle * circular_series(angle * angle, 1, 9)
        cosine = sqrt(fma(-sine, sine, 1))
        for _ in range(2):
            sine, cosine = 2.0 * sine * cosine, fma(-2.0 * sine, sine, 1)
        put(block, 0, i, radius * cosine)
        put(block, 1, i, radius * sine)
