# log I_v(z), I_{v+1}(z) / I_v(z) and L = log 0F1(; b; z^2 / 4), with b = v + 1, for any float64.
#
#     z^2 <= SERIES_REACH + SERIES_SLOPE b     the power series
#     above                                    Debye's expansion
#     z or v vast (above 1e75)                 its leading term, scaled so that no square overflows
#     b = 1/2                                  L = log cosh z
#     b minute (below 1e-100)                  0F1(; b; x) = 1 + (x / b) 0F1(; 2; x)

from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, M_LN2, NAN

from umpbt._kernels.abi cimport Block, Kernel
from umpbt._kernels.bessel_debye cimport debye_iv_ratio, debye_log_0f1, debye_log_iv
from umpbt._kernels.bessel_series cimport beyond_series, series_iv_ratio, series_log_0f1, series_log_iv
from umpbt._kernels.block cimport (
    VECTORS, bind2, bind3, extent, get, look_ahead, put, run_sorted, run_where, shared, varying, written,
)
from umpbt._kernels.coefficients cimport HALF_LOG_2PI
from umpbt._kernels.elementary cimport expm1_normal, hypot, is_positive, log, log1p, log1p_normal, log_ratio, logaddexp
from umpbt._kernels.vector cimport (
    LANES, any_lane, at_least, at_most, equal, fabs, fma, greater, less, mask, maximum, minimum, nowhere, routine,
    select, splat, sqrt, vec,
)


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
    cdef vec z2[VECTORS]
    cdef mask large[VECTORS]
    cdef mask vast[VECTORS]
    cdef mask any_vast = nowhere()
    cdef Block squared
    cdef Py_ssize_t i
    for i in range(block.count):
        z2[i] = get(block, 1, i) * get(block, 2, i)
        large[i] = beyond_series(get(block, 0, i), z2[i])
        vast[i] = is_vast(z2[i])
        any_vast |= vast[i]
    bind2(&squared, block.count, block.arg[0], varying(z2), block.out[0])
    squared.ahead = block.ahead
    run_sorted(debye_log_0f1, series_log_0f1, &squared, large, block.count * LANES // 8)
    if any_lane(any_vast):
        run_where(vast_log_0f1, block, vast)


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
    """(1/2, p, q) -> L = log1p(E^2 / (2 + 2 E)), where E = expm1 z. Beyond z = 20, L rises as z does."""
    cdef vec z[VECTORS]
    cdef vec square, rise
    cdef Py_ssize_t i
    for i in range(block.count):
        square = get(block, 1, i) * get(block, 2, i)
        z[i] = sqrt(square)
        if any_lane(is_vast(square)):
            z[i] = select(is_vast(square), sqrt(get(block, 1, i)) * sqrt(get(block, 2, i)), z[i])
        look_ahead(block)
        rise = expm1_normal(minimum(z[i], 20))
        put(block, 0, i, rise * rise / fma(2, rise, 2))
    for i in range(block.count):
        put(block, 0, i, log1p_normal(written(block, 0, i)) + maximum(z[i] - 20.0, 0))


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
    cdef mask large[VECTORS]
    cdef mask vast[VECTORS]
    cdef mask any_vast = nowhere()
    cdef Block checked = block[0]
    cdef vec v
    cdef Py_ssize_t i
    for i in range(block.count):
        v = get(block, 0, i)
        z[i] = select(greater(v, -1) & at_most(v, DBL_MAX) & at_least(get(block, 1, i), 0), get(block, 1, i), NAN)
        large[i] = beyond_series(v + 1.0, z[i] * z[i])
        vast[i] = is_vast(fma(v, v, z[i] * z[i]))
        any_vast |= vast[i]
    checked.arg[1] = varying(z)
    run_sorted(debye, series, &checked, large, block.count * LANES // 8)
    if any_lane(any_vast):
        run_where(leading, &checked, vast)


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
