# One step to the last bit, for a function whose differential equation gives its Taylor series from its slope.

from umpbt._kernels.simd.vector cimport fma, splat, vec

cdef extern from *:
    # The longest step, as a share of the series' radius. The first omitted term is then 0.01^7 / 7 of that radius.
    const double TAYLOR_REACH "0.01"

cdef enum:
    TAYLOR_TERMS = 6


cdef inline vec product_term(const vec* f, const vec* g, int k) noexcept nogil:
    """Term k of the product of two series."""
    cdef vec total = f[0] * g[k]
    cdef int j
    for j in range(1, k + 1):
        total = fma(f[j], g[k - j], total)
    return total


cdef inline vec taylor_step(const vec* slope, vec newton) noexcept nogil:
    """The e up to which the integral of 1 + slope[1] e + slope[2] e^2 + ... is Newton's step.

    That is the series' reversion to its third term, and then one step of Newton's method on the whole series.
    """
    cdef vec third = fma(0.5 * slope[1], slope[1], slope[2] * (-1.0 / 3))
    cdef vec e = fma(fma(third, newton, -0.5 * slope[1]), newton * newton, newton)
    cdef vec integral = splat(0), derivative = splat(0)
    cdef int k
    for k in range(TAYLOR_TERMS - 1, 0, -1):
        integral = fma(integral, e, slope[k] * (1.0 / (k + 1)))
        derivative = fma(derivative, e, slope[k])
    return e - fma(integral, e * e, e - newton) / fma(derivative, e, 1)
