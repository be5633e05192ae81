# What the exponential families' lines, divergences and brackets are made of.

from libc.float cimport DBL_EPSILON
from libc.math cimport M_LN2, M_SQRT2

from umpbt._kernels.generated.coefficients cimport ATANH, ATANH_TERMS
from umpbt._kernels.simd.elementary cimport exp, log1p_normal, log_ratio, poisson_divergence
from umpbt._kernels.simd.polynomial cimport polynomial
from umpbt._kernels.simd.vector cimport (
    any_lane, equal, exponent, fabs, fma, greater, ldexp, less, mask, maximum, minimum, select, splat, sqrt, vec,
)


cdef inline vec log_change(vec new, vec old, vec gap) noexcept nogil:
    """log(new / old), given new - old with more digits than the subtraction would leave.

    Scaled by 2^-k, new is within a factor sqrt 2 of old, and the rest is 2 atanh(difference / sum).
    """
    cdef vec k = exponent(new * (splat(M_SQRT2) / old))
    cdef vec scaled = ldexp(new, -k)
    cdef vec s = select(equal(k, 0), gap, scaled - old) / (scaled + old)
    cdef vec value = fma(k, M_LN2, s * fma(s * s, polynomial(s * s, ATANH, ATANH_TERMS), 2))
    cdef mask extreme = ~(greater(minimum(new, old), 1e-150) & less(maximum(new, old), 1e150))  # the ratio may overflow
    if not any_lane(extreme):
        return value
    return select(extreme, select(less(fabs(gap), 0.5 * old), log1p_normal(gap / old), log_ratio(new, old)), value)


cdef inline vec rate_divergence(vec rate, vec null) noexcept nogil:
    """The divergence of one Poisson distribution from another."""
    return select(equal(rate, 0), null, poisson_divergence(rate, null))


cdef inline vec bernoulli_divergence(vec p, vec p0) noexcept nogil:
    return rate_divergence(p, p0) + rate_divergence(1.0 - p, 1.0 - p0)


cdef inline vec greatest_rise(vec null, vec divergence) noexcept nogil:
    """From divergence >= (x - null)^2 / 2x above the null, as for rates, probabilities, and scales with null 1."""
    return fma(sqrt(divergence), sqrt(fma(2, null, divergence)), divergence)


cdef inline vec greatest_fall(vec null, vec divergence) noexcept nogil:
    """From divergence >= (x - null)^2 / (2 null) below the null, likewise."""
    return sqrt(2.0 * divergence) * sqrt(null)


cdef inline vec moved(vec null, vec side, vec distance) noexcept nogil:
    """null + side distance, and a little more, so that rounding cannot leave it short."""
    return fma(side, fma(distance, 1 + 1e-9, 4 * DBL_EPSILON * null), null)


cdef inline vec furthest_scale(vec side, vec divergence) noexcept nogil:
    """A bound on the t on this side of 1 with t - 1 - log t = divergence. Below 1, log t > -1 - divergence."""
    cdef vec one = splat(1)
    cdef vec least = maximum(moved(one, -one, greatest_fall(one, divergence)), exp(-1.001 - divergence))
    return select(greater(side, 0), moved(one, one, greatest_rise(one, divergence)), least)
