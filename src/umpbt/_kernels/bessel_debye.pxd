# Bessel quantities from Debye's uniform expansion (DLMF 10.41.3), beyond the power series' reach.
# With s = sqrt(v^2 + z^2), t = 1 / s and q = (v t)^2,
#
#     log I_v(z) = s - v log((v + s) / z) - log(2 pi s) / 2 + t C(t, q),
#     I_{v+1}(z) / I_v(z) = z (1 / (v + s) - t^2 (1/2 + t E(t, q))).
#
# C and E are polynomials fitted over this region, half as long as the expansion's own.

from umpbt._kernels.abi cimport Block
from umpbt._kernels.block cimport VECTORS, derived, extent, get, put, read
from umpbt._kernels.coefficients cimport (
    DEBYE_LOG, DEBYE_LOG_ROWS, DEBYE_LOG_STARTS, DEBYE_RATIO, DEBYE_RATIO_ROWS, DEBYE_RATIO_STARTS, HALF_LOG_2PI,
    STIRLING_FROM,
)
from umpbt._kernels.elementary cimport bivariate, log1p_normal, log_normal
from umpbt._kernels.gamma cimport stirling_remainder
from umpbt._kernels.vector cimport fma, routine, splat, sqrt, vec


cdef inline vec debye_correction(vec v, vec t) noexcept nogil:
    cdef vec p = v * t
    return t * bivariate(t, p * p, DEBYE_LOG, DEBYE_LOG_STARTS, DEBYE_LOG_ROWS)


cdef inline vec shift_weight(vec b, vec inverse) noexcept nogil:
    """((b)_n / m^n)^2 / m, where n = STIRLING_FROM and inverse = 1 / m = 1 / (b + n)."""
    cdef vec product = b * inverse
    cdef int j
    for j in range(1, STIRLING_FROM):
        product = product * fma(inverse, <double>-j, 1)
    return product * product * inverse


cdef inline routine debye_log_0f1(const Block* block) noexcept nogil:
    """(b, z^2) -> log 0F1(; b; z^2 / 4).

    log Gamma(b) would cancel against log I_v. Stirling's form at m = b + n, taken out by hand, leaves
    (s - m) - v log((v + s) / 2m) - log(s shift_weight) / 2 + mu(m) + t C.
    """
    cdef vec inverse[VECTORS]
    cdef vec weight[VECTORS]
    cdef vec offset[VECTORS]
    cdef vec radius[VECTORS]
    cdef vec t[VECTORS]
    cdef vec rise[VECTORS]  # s - v
    cdef vec v, z2, s, reciprocal, power
    cdef double gap = STIRLING_FROM + 1  # m - v
    cdef Py_ssize_t i

    for i in range(extent(block, 0)):
        inverse[i] = splat(1) / (get(block, 0, i) + <double>STIRLING_FROM)
        weight[i] = shift_weight(get(block, 0, i), inverse[i])
        offset[i] = stirling_remainder(inverse[i]) - gap
    # Short loops let the CPU overlap the slow roots and divisions of several vectors.
    for i in range(block.count):
        v, z2 = get(block, 0, i) - 1.0, get(block, 1, i)
        s = sqrt(fma(v, v, z2))
        reciprocal = splat(1) / (s * (s + v))
        radius[i] = s * read(derived(weight, block, 0), i)
        t[i] = reciprocal * (s + v)
        rise[i] = z2 * (reciprocal * s)
    for i in range(block.count):
        v = get(block, 0, i) - 1.0
        power = log1p_normal(fma(rise[i], 0.5, -gap) * read(derived(inverse, block, 0), i))
        rise[i] = fma(-v, power, rise[i]) + fma(-0.5, log_normal(radius[i]), read(derived(offset, block, 0), i))
    for i in range(block.count):
        put(block, 0, i, rise[i] + debye_correction(get(block, 0, i) - 1.0, t[i]))


cdef inline routine debye_log_iv(const Block* block) noexcept nogil:
    """(v, z^2, z, removed) -> log I_v(z) - removed."""
    cdef vec s[VECTORS]
    cdef vec rise[VECTORS]  # s - z
    cdef vec v, z
    cdef Py_ssize_t i
    for i in range(block.count):
        v = get(block, 0, i)
        s[i] = sqrt(fma(v, v, get(block, 1, i)))
        rise[i] = v * v / (s[i] + get(block, 2, i))
    for i in range(block.count):
        v, z = get(block, 0, i), get(block, 2, i)
        rise[i] = fma(-v, log1p_normal((v + rise[i]) / z), rise[i]) - fma(0.5, log_normal(s[i]), HALF_LOG_2PI)
    for i in range(block.count):
        v, z = get(block, 0, i), get(block, 2, i)
        put(block, 0, i, (rise[i] + debye_correction(v, splat(1) / s[i])) + (z - get(block, 3, i)))


cdef inline routine debye_iv_ratio(const Block* block) noexcept nogil:
    """(v, z^2, z) -> I_{v+1}(z) / I_v(z)."""
    cdef vec v, s, t, p, correction
    cdef Py_ssize_t i
    for i in range(block.count):
        v = get(block, 0, i)
        s = sqrt(fma(v, v, get(block, 1, i)))
        t = splat(1) / s
        p = v * t
        correction = fma(t, bivariate(t, p * p, DEBYE_RATIO, DEBYE_RATIO_STARTS, DEBYE_RATIO_ROWS), 0.5)
        put(block, 0, i, fma(-correction * t, get(block, 2, i) * t, get(block, 2, i) / (v + s)))
