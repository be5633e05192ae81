# Bessel quantities from Debye's uniform expansion (DLMF 10.41.3), beyond the power series' reach.
# With s = sqrt(v^2 + z^2), t = 1 / s and q = (v t)^2,
#
#     log I_v(z) = s - v log((v + s) / z) - log(2 pi s) / 2 + t C(t, q),
#     I_{v+1}(z) / I_v(z) = z (1 / (v + s) - t^2 (1/2 + t E(t, q))).
#
# C and E are polynomials fitted over this region, half as long as the expansion's own.

from umpbt._kernels.generated.coefficients cimport (
    DEBYE_ORDER, DEBYE_ROWS, HALF_LOG_2PI, STIRLING_FROM, debye_log_rows, debye_ratio_rows,
)
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport VECTORS, derived, extent, get, is_shared, look_ahead, put, read, written
from umpbt._kernels.simd.elementary cimport log1p_normal, log_normal
from umpbt._kernels.simd.vector cimport fma, minimum, routine, splat, sqrt, vec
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
    cdef vec chain[2]
    cdef int n
    chain[0], chain[1] = row[DEBYE_ROWS - 2], row[DEBYE_ROWS - 1]
    for n in range(DEBYE_ROWS - 3, -1, -1):
        chain[n % 2] = fma(chain[n % 2], q if n + 2 >= DEBYE_ORDER else t2, row[n])
    return t * fma(chain[1], t, chain[0])


cdef inline routine add_log_correction(const Block* block, double shift, const vec* t) noexcept nogil:
    """Add t C to the output, where input 0 is v + shift."""
    cdef vec common[DEBYE_ROWS]
    cdef vec own[DEBYE_ROWS]
    cdef vec v2
    cdef Py_ssize_t i
    if is_shared(block, 0):
        v2 = capped_square(get(block, 0, 0) - shift)
        debye_log_rows(common, v2)
        for i in range(block.count):
            look_ahead(block)
            put(block, 0, i, written(block, 0, i) + sum_rows(common, v2, t[i]))
    else:
        for i in range(block.count):
            v2 = capped_square(get(block, 0, i) - shift)
            debye_log_rows(own, v2)
            look_ahead(block)
            put(block, 0, i, written(block, 0, i) + sum_rows(own, v2, t[i]))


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
        power = log1p_normal(fma(rise[i], 0.5, -gap) * read(derived(inverse, block, 0), i))
        rise[i] = fma(1.0 - get(block, 0, i), power, rise[i])
    for i in range(block.count):
        put(block, 0, i, rise[i] + fma(-0.5, log_normal(radius[i]), read(derived(offset, block, 0), i)))
    add_log_correction(block, 1, t)


cdef inline routine debye_log_iv(const Block* block) noexcept nogil:
    """(v, z, scaled) -> log I_v(z) - scaled z."""
    cdef vec t[VECTORS]
    cdef vec rise[VECTORS]  # s - z
    cdef vec excess[VECTORS]  # (v + s) / z - 1
    cdef vec v, z, s, reciprocal
    cdef Py_ssize_t i
    for i in range(block.count):
        v, z = get(block, 0, i), get(block, 1, i)
        s = sqrt(fma(v, v, z * z))
        reciprocal = splat(1) / (s * (s + z))
        t[i] = reciprocal * (s + z)
        rise[i] = v * v * (reciprocal * s)
        excess[i] = (v + rise[i]) / z
    for i in range(block.count):
        rise[i] = fma(-get(block, 0, i), log1p_normal(excess[i]), rise[i])
    for i in range(block.count):
        z = get(block, 1, i) * (1.0 - get(block, 2, i))
        put(block, 0, i, (rise[i] + fma(0.5, log_normal(t[i]), -HALF_LOG_2PI)) + z)
    add_log_correction(block, 0, t)


cdef inline routine debye_iv_ratio(const Block* block) noexcept nogil:
    """(v, z) -> I_{v+1}(z) / I_v(z)."""
    cdef vec row[DEBYE_ROWS]
    cdef vec t[VECTORS]
    cdef vec v, z, s
    cdef Py_ssize_t i
    for i in range(block.count):
        v, z = get(block, 0, i), get(block, 1, i)
        s = sqrt(fma(v, v, z * z))
        t[i] = splat(1) / s
        put(block, 0, i, z / (v + s))
    for i in range(block.count):
        v, z = get(block, 0, i), get(block, 1, i)
        debye_ratio_rows(row, capped_square(v))
        put(block, 0, i, fma(-(sum_rows(row, capped_square(v), t[i]) + 0.5) * t[i], z * t[i], written(block, 0, i)))
