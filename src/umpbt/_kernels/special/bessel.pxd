# log I_v(z), I_{v+1}(z) / I_v(z) and L = log 0F1(; b; z^2 / 4), with b = v + 1, for any float64.
#
#     z^2 <= SERIES_REACH + SERIES_SLOPE b     the power series
#     L for a large b, z <= 2 b                one polynomial, in its place
#     above                                    Debye's expansion
#     z or v vast (above 1e75)                 its leading term, scaled so that no square overflows
#     b = 1/2                                  L = log cosh z
#     b minute (below 1e-100)                  0F1(; b; x) = 1 + (x / b) 0F1(; 2; x)

from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, M_LN2, NAN

from umpbt._kernels.generated.coefficients cimport (
    COSH, COSH_HALVINGS, COSH_REACH, COSH_TERMS, HALF_LOG_2PI, HIGH_ORDER_FROM,
)
from umpbt._kernels.simd.abi cimport Block, Kernel
from umpbt._kernels.simd.block cimport (
    VECTORS, bind2, bind3, derived, extent, get, look_ahead, put, read, run_sorted, run_where, shared, varying, written,
)
from umpbt._kernels.simd.elementary cimport hypot, is_positive, log, log1p, log1p_normal, log_ratio, logaddexp
from umpbt._kernels.simd.polynomial cimport polynomial
from umpbt._kernels.simd.vector cimport (
    LANES, any_lane, at_least, at_most, equal, fabs, fma, greater, less, mask, maximum, minimum, nowhere, routine,
    select, splat, sqrt, vec,
)
from umpbt._kernels.special.bessel_debye cimport debye_iv_ratio, debye_log_0f1, debye_log_iv
from umpbt._kernels.special.bessel_high_order cimport high_order_log_0f1, high_order_reach
from umpbt._kernels.special.bessel_series cimport series_iv_ratio, series_log_0f1, series_log_iv, series_reach


cdef inline mask is_vast(vec square) noexcept nogil:
    return greater(square, 1e150)


cdef inline vec leading_ratio(vec v, vec z) noexcept nogil:
    """z / (v + s), with quarters that keep the sum finite."""
    return select(equal(z, INFINITY) & equal(v, v), 1, 0.25 * z / (0.25 * v + hypot(0.25 * v, 0.25 * z)))


cdef inline routine vast_log_0f1(const Block* block) noexcept nogil:
    cdef vec b, z, rise, u
    cdef Py_ssize_t i
    for i in range(block.count):
        b, z = get(block, 0, i), sqrt(get(block, 1, i)) * sqrt(get(block, 2, i))
        rise = z * leading_ratio(b, z)
        u = minimum(0.5 * rise / b, DBL_MAX)
        put(block, 0, i, select(less(u, 1e-20) | equal(rise, INFINITY), 0.5 * rise, fma(-b, log1p(u), rise)))


cdef inline routine ordinary_log_0f1(const Block* block) noexcept nogil:
    cdef vec reach[VECTORS]
    cdef vec z2[VECTORS]
    cdef mask high[VECTORS]
    cdef mask large[VECTORS]
    cdef mask chosen[VECTORS]
    cdef mask any_high = nowhere(), any_low = nowhere(), any_large = nowhere()
    cdef vec b, greatest = splat(0)
    cdef Block squared
    cdef Kernel near = series_log_0f1
    cdef Py_ssize_t i
    for i in range(extent(block, 0)):
        b = get(block, 0, i)
        high[i] = at_least(b, HIGH_ORDER_FROM)
        reach[i] = select(high[i], high_order_reach(b), series_reach(b))
        any_high |= high[i]
        any_low |= ~high[i]
    for i in range(block.count):
        z2[i] = get(block, 1, i) * get(block, 2, i)
        large[i] = greater(z2[i], read(derived(reach, block, 0), i))
        any_large |= large[i]
        greatest = maximum(greatest, z2[i])
    bind2(&squared, block.count, block.arg[0], varying(z2), block.out[0])
    squared.ahead = block.ahead
    if any_lane(any_high):
        near = high_order_log_0f1
    if any_lane(any_high) and any_lane(any_low):
        for i in range(block.count):
            chosen[i], high[i] = ~(high[i] | large[i]), high[i] & ~large[i]
        run_where(series_log_0f1, &squared, chosen)
        run_where(high_order_log_0f1, &squared, high)
        run_where(debye_log_0f1, &squared, large)
    elif any_lane(any_large):
        run_sorted(debye_log_0f1, near, &squared, large, block.count * LANES // 8)
    else:
        near(&squared)
    if any_lane(is_vast(greatest)):
        for i in range(block.count):
            chosen[i] = is_vast(z2[i])
        run_where(vast_log_0f1, block, chosen)


cdef inline routine minute_log_0f1(const Block* block) noexcept nogil:
    cdef vec two = splat(2), log_first_term
    cdef Block raised
    cdef Py_ssize_t i
    bind3(&raised, block.count, shared(&two), block.arg[1], block.arg[2], block.out[0])
    ordinary_log_0f1(&raised)
    for i in range(block.count):
        log_first_term = log_ratio(get(block, 1, i), get(block, 0, i)) + log_ratio(get(block, 2, i), splat(4))
        put(block, 0, i, logaddexp(splat(0), log_first_term + written(block, 0, i)))


cdef inline routine log_cosh(const Block* block) noexcept nogil:
    """(1/2, p, q) -> L. The excess e = 2 (cosh z - 1) is fitted at a fraction of z, and doubling z makes it e (e + 4).

    `excess` is e times `unit`, which keeps it from underflowing. Beyond COSH_REACH, L = z - log 2.
    """
    cdef vec z2, z, excess, value
    cdef double unit
    cdef Py_ssize_t i
    for i in range(block.count):
        look_ahead(block)
        z2 = get(block, 1, i) * get(block, 2, i)
        excess, unit = z2 * polynomial(z2, COSH, COSH_TERMS), 1 << 2 * COSH_HALVINGS
        for _ in range(COSH_HALVINGS):
            excess, unit = excess * (excess + 4 * unit), unit * unit
        put(block, 0, i, excess * (0.5 / unit))
    for i in range(block.count):
        z2, value = get(block, 1, i) * get(block, 2, i), log1p_normal(written(block, 0, i))
        if any_lane(greater(z2, COSH_REACH * COSH_REACH)):
            z = sqrt(get(block, 1, i)) * sqrt(get(block, 2, i)) if any_lane(is_vast(z2)) else z2
            value = select(greater(z2, COSH_REACH * COSH_REACH), select(is_vast(z2), z, sqrt(z2)) - M_LN2, value)
        put(block, 0, i, value)


cdef inline routine log_0f1(const Block* block) noexcept nogil:
    """(b, p, q) -> L, where z^2 = p q may leave float64's range. The caller checks the domain."""
    cdef mask half[VECTORS]
    cdef mask minute[VECTORS]
    cdef mask any_half = nowhere(), any_other = nowhere(), any_minute = nowhere()
    cdef Py_ssize_t i
    for i in range(extent(block, 0)):
        half[i] = equal(get(block, 0, i), 0.5)
        any_half |= half[i]
        any_other |= ~half[i]
        any_minute |= less(get(block, 0, i), 1e-100)
    if not any_lane(any_other):
        log_cosh(block)
        return
    ordinary_log_0f1(block)
    if any_lane(any_half):
        run_where(log_cosh, block, half)
    if any_lane(any_minute):
        for i in range(block.count):
            minute[i] = less(get(block, 0, i), 1e-100)
        run_where(minute_log_0f1, block, minute)


cdef inline routine log_hyp0f1(const Block* block) noexcept nogil:
    """(b, x) -> log 0F1(; b; x)."""
    cdef vec four = splat(4)
    cdef Block factored
    cdef mask valid
    cdef Py_ssize_t i
    bind3(&factored, block.count, block.arg[0], block.arg[1], shared(&four), block.out[0])
    factored.ahead = block.ahead
    log_0f1(&factored)
    for i in range(block.count):
        valid = is_positive(get(block, 0, i)) & at_least(get(block, 1, i), 0)
        put(block, 0, i, select(valid, written(block, 0, i), NAN))


cdef inline routine by_region(const Block* block, Kernel series, Kernel debye, Kernel leading) noexcept nogil:
    """Run a function of (v, z, ...) by the right method. Outside the domain it is handed NaN for z."""
    cdef vec z[VECTORS]
    cdef mask chosen[VECTORS]
    cdef Block checked = block[0]
    cdef vec v, greatest = splat(0)
    cdef Py_ssize_t i
    for i in range(block.count):
        v = get(block, 0, i)
        z[i] = select(greater(v, -1) & at_most(v, DBL_MAX) & at_least(get(block, 1, i), 0), get(block, 1, i), NAN)
        chosen[i] = greater(z[i] * z[i], series_reach(v + 1.0))
        greatest = maximum(greatest, fma(v, v, z[i] * z[i]))
    checked.arg[1] = varying(z)
    run_sorted(debye, series, &checked, chosen, block.count * LANES // 8)
    if any_lane(is_vast(greatest)):
        for i in range(block.count):
            chosen[i] = is_vast(fma(get(block, 0, i), get(block, 0, i), z[i] * z[i]))
        run_where(leading, &checked, chosen)


cdef inline routine vast_log_iv(const Block* block) noexcept nogil:
    cdef vec v, z, rise, arcsinh, value
    cdef mask scaled
    cdef Py_ssize_t i
    for i in range(block.count):
        v, z, scaled = get(block, 0, i), fabs(get(block, 1, i)), equal(get(block, 2, i), 1)
        rise = leading_ratio(z, v)  # (s - z) / v
        arcsinh = select(less(v / z, 1e300), log1p(v / z * (rise + 1.0)), log_ratio(v, z) + M_LN2)
        value = -0.5 * log(hypot(0.5 * v, 0.5 * z)) - (HALF_LOG_2PI + 0.5 * M_LN2)
        value = 2.0 * fma(0.5 * v, rise - arcsinh, 0.5 * select(scaled, value, value + z))
        put(block, 0, i, select(equal(z, INFINITY), select(scaled, -INFINITY, INFINITY), value))


cdef inline routine vast_iv_ratio(const Block* block) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, leading_ratio(get(block, 0, i), get(block, 1, i)))


cdef inline void scaled_log_iv(const Block* block, vec scaled) noexcept nogil:
    cdef Block call
    bind3(&call, block.count, block.arg[0], block.arg[1], shared(&scaled), block.out[0])
    call.ahead = block.ahead
    by_region(&call, series_log_iv, debye_log_iv, vast_log_iv)


cdef inline routine log_iv(const Block* block) noexcept nogil:
    """(v, z) -> log I_v(z)."""
    scaled_log_iv(block, splat(0))


cdef inline routine log_ive(const Block* block) noexcept nogil:
    """(v, z) -> log I_v(z) - z."""
    scaled_log_iv(block, splat(1))


cdef inline routine iv_ratio(const Block* block) noexcept nogil:
    """(v, z) -> I_{v+1}(z) / I_v(z)."""
    by_region(block, series_iv_ratio, debye_iv_ratio, vast_iv_ratio)
