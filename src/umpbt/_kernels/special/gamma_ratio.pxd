# Ratios of gamma functions in log space, with the large parts of Stirling's form cancelled by hand.

from umpbt._kernels.generated.coefficients cimport STIRLING_FROM
from umpbt._kernels.simd.elementary cimport log, log1p
from umpbt._kernels.simd.vector cimport any_lane, fma, less, mask, select, splat, vec
from umpbt._kernels.special.gamma cimport log_factorial, log_stirling_factor


cdef inline vec log_scaled_factorial(vec x) noexcept nogil:
    """log(Gamma(x + 1) (e / x)^x), for any x > 0."""
    cdef mask small = less(x, STIRLING_FROM)
    cdef vec value = splat(0)
    if any_lane(small):
        value = fma(x, 1.0 - log(x), log_factorial(x))
    if any_lane(~small):
        value = select(small, value, log_stirling_factor(x))
    return value


cdef inline vec log_rising(vec x, vec n) noexcept nogil:
    """log(Gamma(x + n) / Gamma(x)), for x > 0 and x + n > 0."""
    cdef vec powers = fma(x - 1.0, log1p(n / x), n * (log(x + n) - 1.0))
    return powers + (log_scaled_factorial(x + n) - log_scaled_factorial(x))
