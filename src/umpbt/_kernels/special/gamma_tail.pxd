# The tails of the gamma distribution in log space: P(a, x) below x and Q(a, x) above it.
#
#     a >= TEMME_FROM, a/2 <= x <= 2a      Temme's uniform expansion       (DLMF 8.12.3)
#     a < 1, x < 2                         the alternating series for Q    (DLMF 8.7.3)
#     otherwise, x < a + 2                 the positive series for P       (DLMF 8.7.1)
#     otherwise                            Legendre's fraction for Q       (DLMF 8.9.2)
#
# Each method maps (a, x) to the log of one tail T and its elasticity, x density(x) / T, which is
# signed as d log T / d log x and so tells which tail T is.

from libc.float cimport DBL_EPSILON, DBL_MAX
from libc.math cimport INFINITY, M_2_SQRTPI

from umpbt._kernels.generated.coefficients cimport TEMME_FROM, TEMME_ROWS, temme_rows
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport VECTORS, add_output, bind2, derived, extent, get, put, read, run_where, written
from umpbt._kernels.simd.elementary cimport exp, log, log1p, log_normal, log_ratio, poisson_divergence
from umpbt._kernels.simd.polynomial cimport row_polynomial
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, at_most, copysign, equal, fabs, fma, greater, less, mask, minimum, nowhere, routine, select,
    splat, sqrt, vec,
)
from umpbt._kernels.special.gamma cimport log_factorial, log_poissons, stirling_remainder
from umpbt._kernels.special.normal cimport erfc_excess
from umpbt._kernels.special.tail_side cimport choose_tail

cdef enum:
    STRIDE = 8  # terms between tests of convergence
    MAX_STRIDES = 12  # no region needs more than 8
    ALTERNATING_TERMS = 24  # 2^24 / 24! < 3e-17


cdef inline routine temme_tail(const Block* block) noexcept nogil:
    """T = exp(-D) (erfcx(sqrt D) / 2 +- c(eta, 1/a) / sqrt(2 pi a)), with D = a eta^2 / 2."""
    cdef vec row[TEMME_ROWS]
    cdef vec spread[VECTORS]  # sqrt(2 / a)
    cdef vec density[VECTORS]  # x density(x) exp(D)
    cdef vec root[VECTORS]
    cdef vec inverse, side, scaled
    cdef Py_ssize_t i
    for i in range(extent(block, 0)):
        inverse = splat(1) / get(block, 0, i)
        spread[i] = sqrt(2.0 * inverse)
        density[i] = (0.5 * M_2_SQRTPI) * exp(-stirling_remainder(inverse)) / spread[i]
    for i in range(block.count):
        put(block, 0, i, poisson_divergence(get(block, 0, i), get(block, 1, i)))
        root[i] = sqrt(written(block, 0, i))
    for i in range(block.count):
        put(block, 1, i, splat(0.5) / (erfc_excess(root[i]) + 1.0))
    for i in range(block.count):
        side = copysign(read(derived(spread, block, 0), i), get(block, 1, i) - get(block, 0, i))
        if i < extent(block, 0):
            temme_rows(row, 0.5 * side * side)
        scaled = row_polynomial(root[i] * side, row, TEMME_ROWS)
        put(block, 1, i, fma(scaled, side * (0.25 * M_2_SQRTPI), written(block, 1, i)))
    for i in range(block.count):
        scaled = written(block, 1, i)
        put(block, 0, i, log_normal(scaled) - written(block, 0, i))
        put(block, 1, i, -copysign(read(derived(density, block, 0), i), get(block, 1, i) - get(block, 0, i)) / scaled)


cdef inline routine alternating_tail(const Block* block) noexcept nogil:
    """P = x^a (1 + a S) / Gamma(a + 1), with S = sum_{k >= 1} (-x)^k / (k! (a + k)).

    log P is a times a number of moderate size, so Q = -expm1(log P) stays accurate as a -> 0.
    """
    cdef vec a, x, numerator, denominator, factor, rate
    cdef Py_ssize_t i
    cdef int k
    for i in range(block.count):
        a, x = get(block, 0, i), get(block, 1, i)
        numerator, denominator = splat(0), splat(1)
        for k in range(ALTERNATING_TERMS, 0, -1):
            factor = a + <double>k
            numerator = fma(numerator, factor, denominator) * (x * (-1.0 / k))
            denominator = denominator * factor
        rate = a * (numerator / denominator)
        put(block, 0, i, fma(a, log(x), log1p(rate) - log_factorial(a)))
        put(block, 1, i, a * exp(-x) / (rate + 1.0))


cdef inline routine series_tail(const Block* block) noexcept nogil:
    """P = poisson(a; x) sum_k x^k / (a + 1)_k."""
    cdef vec a, x, scale, term, total, numerator, denominator, power
    cdef Py_ssize_t i
    cdef int stride, k
    for i in range(block.count):
        a = get(block, 0, i)
        scale = splat(1) / a
        x = get(block, 1, i) * scale
        power = (x * x) * (x * x)
        power = power * power
        term, total = splat(1), splat(0)
        for stride in range(MAX_STRIDES):
            numerator, denominator = splat(0), splat(1)
            for k in range(STRIDE, 0, -1):
                denominator = denominator * fma(scale, <double>(stride * STRIDE + k), 1)
                numerator = fma(numerator, x, denominator)
            term = term / denominator
            total = fma(term, numerator, total)
            term = term * power
            # Later strides add under half a unit in the last place, so neighbours cannot change the bits.
            if not any_lane(greater(term, (DBL_EPSILON / 32) * total)):
                break
        put(block, 1, i, total)
    log_poissons(block)
    for i in range(block.count):
        total = written(block, 1, i)
        put(block, 0, i, written(block, 0, i) + log_normal(total))
        put(block, 1, i, get(block, 0, i) / total)


cdef inline vec legendre_fraction(vec a, vec x) noexcept nogil:
    """x + 1 - a + 1 (a - 1) / (x + 3 - a + 2 (a - 2) / (x + 5 - a + ...)), with each level divided by x."""
    cdef vec scale = splat(1) / x
    cdef vec first = (x - a + 1.0) * scale, shape = a * scale
    cdef vec top = first, bottom = splat(1), old_top = splat(1), old_bottom = splat(0)
    cdef vec partial, level, cross = splat(1), value = first
    cdef mask unsettled = ~nowhere()
    cdef double n = 0
    for _ in range(MAX_STRIDES):
        for _ in range(STRIDE):
            n += 1
            partial, level = fma(scale, -n, shape) * (scale * n), fma(scale, 2 * n, first)
            top, old_top = fma(level, top, partial * old_top), top
            bottom, old_bottom = fma(level, bottom, partial * old_bottom), bottom
            cross = cross * partial  # top old_bottom - bottom old_top, up to sign
        value = select(unsettled, top / bottom, value)
        unsettled &= greater(fabs(cross), DBL_EPSILON * fabs(top * old_bottom))
        if not any_lane(unsettled):
            break
    return value * x


cdef inline routine fraction_tail(const Block* block) noexcept nogil:
    """Q = a poisson(a; x) / fraction."""
    cdef vec log_tail
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 1, i, -legendre_fraction(get(block, 0, i), minimum(get(block, 1, i), DBL_MAX)))
    log_poissons(block)
    for i in range(block.count):
        log_tail = written(block, 0, i) + log_ratio(get(block, 0, i), -written(block, 1, i))
        put(block, 0, i, select(equal(get(block, 1, i), INFINITY), -INFINITY, log_tail))


cdef inline routine gamma_tail(const Block* block) noexcept nogil:
    """(a, x, side) -> log T and its elasticity, where T is Q if side > 0, else P. For a > 0, x >= 0 or NaN."""
    cdef mask temme[VECTORS]
    cdef mask alternating[VECTORS]
    cdef mask series[VECTORS]
    cdef mask fraction[VECTORS]
    cdef Block direct
    cdef vec a, x
    cdef Py_ssize_t i
    for i in range(block.count):
        a, x = get(block, 0, i), get(block, 1, i)
        temme[i] = at_least(a, TEMME_FROM) & at_least(x, 0.5 * a) & at_most(0.5 * x, a)
        alternating[i] = less(a, 1) & less(x, 2)
        series[i] = ~temme[i] & at_least(a, 1) & less(x, a + 2.0)
        fraction[i] = ~(temme[i] | alternating[i] | series[i])
    bind2(&direct, block.count, block.arg[0], block.arg[1], block.out[0])
    add_output(&direct, block.out[1])
    run_where(temme_tail, &direct, temme)
    run_where(alternating_tail, &direct, alternating)
    run_where(series_tail, &direct, series)
    run_where(fraction_tail, &direct, fraction)
    choose_tail(block, 2)
