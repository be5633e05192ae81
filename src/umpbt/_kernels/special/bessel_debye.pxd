# Bessel quantities from Debye's uniform expansion (DLMF 10.41.3), beyond the power series' region.
# With s = sqrt(v^2 + z^2), t = 1 / s and q = (v t)^2,
#
#     log I_v(z) = s - v log((v + s) / z) - log(2 pi s) / 2 + t C(t, q),
#     I_{v+1}(z) / I_v(z) = z (1 / (v + s) - t^2 (1/2 + t E(t, q))).
#
# C and E are polynomials fitted over this region, half as long as the expansion's own.

from umpbt._kernels.generated.coefficients cimport (
    DEBYE_ORDER, DEBYE_ROWS, HALF_LOG_2PI, STIRLING_FROM, debye_log_rows, debye_ratio_rows,
)
from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport arguments, at, distinct, like, look_ahead, result, scratch, varies
from umpbt._kernels.simd.elementary cimport log1p_normal, log_normal
from umpbt._kernels.simd.vector cimport Output, fma, minimum, routine, splat, sqrt, vec
from umpbt._kernels.special.gamma cimport stirling_remainder


cdef inline vec capped_square(vec v) noexcept nogil:
    """v^2, kept small enough for its powers. Beyond the cap a correction is below 1e-20 anyway."""
    return minimum(v * v, 1e40)


cdef inline vec sum_rows(const vec* row, vec v2, vec t) noexcept nogil:
    """t C or t E, as a polynomial in t whose coefficients depend on v alone.

    row[n] belongs to t^(n + 1), and leaves out the factors v^2 that all its terms share: one for
    every second power of t beyond DEBYE_ORDER.
    """
    cdef vec t2 = t * t
    cdef vec q = v2 * t2
    cdef vec[2] chain
    cdef int n
    chain[DEBYE_ROWS % 2], chain[1 - DEBYE_ROWS % 2] = row[DEBYE_ROWS - 2], row[DEBYE_ROWS - 1]
    for n in range(DEBYE_ROWS - 3, -1, -1):
        chain[n % 2] = fma(chain[n % 2], q if n + 2 >= DEBYE_ORDER else t2, row[n])
    return t * fma(chain[1], t, chain[0])


cdef inline routine add_log_correction(
    const Block* block, Column order, double shift, const vec* t, Output value
) noexcept nogil:
    """Add t C to the value, where order = v + shift."""
    cdef vec[DEBYE_ROWS] common, own
    cdef vec v2
    cdef Py_ssize_t i
    if varies(order):
        for i in range(block.count):
            v2 = capped_square(at(order, i) - shift)
            debye_log_rows(own, v2)
            look_ahead(block)
            value[i] += sum_rows(own, v2, t[i])
    else:
        v2 = capped_square(at(order, 0) - shift)
        debye_log_rows(common, v2)
        for i in range(block.count):
            look_ahead(block)
            value[i] += sum_rows(common, v2, t[i])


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
    b, z2 = arguments(block)[:2]
    value = result(block, 0)
    inverse, weight, offset = scratch(block), scratch(block), scratch(block)
    radius, t = scratch(block), scratch(block)
    rise = scratch(block)  # s - v
    cdef vec v, s, reciprocal, power
    cdef double gap = STIRLING_FROM + 1  # m - v
    cdef Py_ssize_t i

    for i in range(distinct(block, b)):
        inverse[i] = splat(1) / (at(b, i) + <double>STIRLING_FROM)
        weight[i] = shift_weight(at(b, i), inverse[i])
        offset[i] = stirling_remainder(inverse[i]) - gap
    # Short loops let the CPU overlap the slow roots and divisions of several vectors.
    for i in range(block.count):
        v = at(b, i) - 1.0
        s = sqrt(fma(v, v, at(z2, i)))
        reciprocal = splat(1) / (s * (s + v))
        radius[i] = s * at(like(weight, b), i)
        t[i] = reciprocal * (s + v)
        rise[i] = at(z2, i) * (reciprocal * s)
    for i in range(block.count):
        power = log1p_normal(fma(rise[i], 0.5, -gap) * at(like(inverse, b), i))
        rise[i] = fma(1.0 - at(b, i), power, rise[i])
    for i in range(block.count):
        value[i] = rise[i] + fma(-0.5, log_normal(radius[i]), at(like(offset, b), i))
    add_log_correction(block, b, 1, t, value)


cdef inline routine debye_log_iv(const Block* block) noexcept nogil:
    """(v, z, scaled) -> log I_v(z) - scaled z."""
    v, z, scaled = arguments(block)[:3]
    value = result(block, 0)
    t = scratch(block)
    rise = scratch(block)  # s - z
    excess = scratch(block)  # (v + s) / z - 1
    cdef vec s, reciprocal
    cdef Py_ssize_t i
    for i in range(block.count):
        s = sqrt(fma(at(v, i), at(v, i), at(z, i) * at(z, i)))
        reciprocal = splat(1) / (s * (s + at(z, i)))
        t[i] = reciprocal * (s + at(z, i))
        rise[i] = at(v, i) * at(v, i) * (reciprocal * s)
        excess[i] = (at(v, i) + rise[i]) / at(z, i)
    for i in range(block.count):
        rise[i] = fma(-at(v, i), log1p_normal(excess[i]), rise[i])
    for i in range(block.count):
        value[i] = (rise[i] + fma(0.5, log_normal(t[i]), -HALF_LOG_2PI)) + at(z, i) * (1.0 - at(scaled, i))
    add_log_correction(block, v, 0, t, value)


cdef inline routine debye_iv_ratio(const Block* block) noexcept nogil:
    """(v, z) -> I_{v+1}(z) / I_v(z)."""
    v, z = arguments(block)[:2]
    ratio = result(block, 0)
    t = scratch(block)
    cdef vec[DEBYE_ROWS] row
    cdef vec s, v2
    cdef Py_ssize_t i
    for i in range(block.count):
        s = sqrt(fma(at(v, i), at(v, i), at(z, i) * at(z, i)))
        t[i] = splat(1) / s
        ratio[i] = at(z, i) / (at(v, i) + s)
    for i in range(block.count):
        v2 = capped_square(at(v, i))
        if i < distinct(block, v):
            debye_ratio_rows(row, v2)
        ratio[i] = fma(-(sum_rows(row, v2, t[i]) + 0.5) * t[i], at(z, i) * t[i], ratio[i])
