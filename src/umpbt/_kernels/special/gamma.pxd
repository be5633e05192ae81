# The log-gamma function, and Stirling's remainder
#
#     mu(x) = log Gamma(x + 1) - (x + 1/2) log x + x - log(2 pi) / 2.

from umpbt._kernels.generated.coefficients cimport (
    HALF_LOG_2PI, RECIPROCAL_GAMMA, RECIPROCAL_GAMMA_TERMS, STIRLING, STIRLING_FROM, STIRLING_TERMS,
)
from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport arguments, at, distinct, like, result, scratch
from umpbt._kernels.simd.elementary cimport log, log1p, nearest, poisson_divergence
from umpbt._kernels.simd.polynomial cimport long_polynomial, polynomial
from umpbt._kernels.simd.vector cimport any_lane, at_least, equal, fma, less, mask, routine, select, splat, vec


cdef inline vec stirling_remainder(vec inverse) noexcept nogil:
    """mu(x) from 1 / x, for x >= STIRLING_FROM."""
    return inverse * polynomial(inverse * inverse, STIRLING, STIRLING_TERMS)


cdef inline vec small_factorial_excess(vec x) noexcept nogil:
    """Gamma(x + 1) - 1 for -1 < x < STIRLING_FROM, by recurrence from the nearest |f| <= 1/2."""
    cdef vec steps = nearest(x)
    cdef vec f = x - steps, product = splat(1)
    cdef vec excess = f * long_polynomial(f, RECIPROCAL_GAMMA, RECIPROCAL_GAMMA_TERMS)  # 1 / Gamma(1 + f) - 1
    cdef int j
    for j in range(1, STIRLING_FROM + 1):
        product = select(at_least(steps, <double>j), product * (f + <double>j), product)
    cdef mask below = less(steps, 0)
    cdef vec divisor = (excess + 1.0) * select(below, f, 1)
    return select(below, 1.0 - divisor, (product - 1.0) - excess) / divisor


cdef inline vec factorial_argument(vec x) noexcept nogil:
    """The number whose log1p is log Gamma(x + 1) for small x, and log x for large."""
    cdef mask small = less(x, STIRLING_FROM)
    return select(small, small_factorial_excess(x), x - 1.0) if any_lane(small) else x - 1.0


cdef inline vec factorial_from_argument(vec x, vec argument) noexcept nogil:
    cdef vec logarithm = log1p(argument)
    cdef vec stirling = fma(x + 0.5, logarithm - 1.0, stirling_remainder(splat(1) / x) + (0.5 + HALF_LOG_2PI))
    return select(less(x, STIRLING_FROM), logarithm, stirling)


cdef inline vec log_factorial(vec x) noexcept nogil:
    """log Gamma(x + 1) for x > -1, with a small relative error near x = 0."""
    return factorial_from_argument(x, factorial_argument(x))


cdef inline routine log_factorials(const Block* block, Column x, vec* out) noexcept nogil:
    """`log_factorial` of each distinct x, in two short loops."""
    cdef Py_ssize_t i
    for i in range(distinct(block, x)):
        out[i] = factorial_argument(at(x, i))
    for i in range(distinct(block, x)):
        out[i] = factorial_from_argument(at(x, i), out[i])


cdef inline vec log_stirling_factor(vec x) noexcept nogil:
    """log(Gamma(x + 1) (e / x)^x), for x >= STIRLING_FROM."""
    return fma(0.5, log(x), HALF_LOG_2PI + stirling_remainder(splat(1) / x))


cdef inline vec poisson_normaliser(vec k) noexcept nogil:
    """What `log_poisson` takes from `poisson_exponent`. For large k both leave out k log k - k, which would cancel."""
    cdef mask small = less(k, STIRLING_FROM)
    cdef vec value = log_factorial(k) if any_lane(small) else k
    return select(small, value, log_stirling_factor(k)) if any_lane(~small) else value


cdef inline vec poisson_exponent(vec k, vec mean) noexcept nogil:
    cdef mask small = less(k, STIRLING_FROM)
    cdef vec value = select(equal(k, 0), 0, k * log(mean)) - mean if any_lane(small) else k
    return select(small, value, -poisson_divergence(k, mean)) if any_lane(~small) else value


cdef inline vec log_poisson(vec k, vec mean) noexcept nogil:
    """log(mean^k exp(-mean) / Gamma(k + 1)), for real k >= 0."""
    return poisson_exponent(k, mean) - poisson_normaliser(k)


cdef inline routine log_poissons(const Block* block) noexcept nogil:
    """(k, mean) -> `log_poisson`."""
    k, mean = arguments(block)[:2]
    value = result(block, 0)
    normaliser = scratch(block)
    cdef Py_ssize_t i
    for i in range(distinct(block, k)):
        normaliser[i] = poisson_normaliser(at(k, i))
    for i in range(block.count):
        value[i] = poisson_exponent(at(k, i), at(mean, i)) - at(like(normaliser, k), i)
