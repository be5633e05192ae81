# log I_v(z), I_{v+1}(z) / I_v(z) and L = log 0F1(; b; z^2 / 4), with b = v + 1, for any float64.
#
#     z^2 <= SERIES_REACH + SERIES_SLOPE b     the power series
#     above                                    Debye's expansion
#     z or v vast (above 1e75)                 its leading term, scaled so that no square overflows
#     b minute (below 1e-100)                  0F1(; b; x) = 1 + (x / b) 0F1(; 2; x)

from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, M_LN2, NAN

from umpbt._kernels.abi cimport Block, Kernel
from umpbt._kernels.bessel_debye cimport debye_iv_ratio, debye_log_0f1, debye_log_iv
from umpbt._kernels.bessel_series cimport beyond_series, series_iv_ratio, series_log_0f1, series_log_iv
from umpbt._kernels.block cimport (
    VECTORS, add_input, bind2, bind3, extent, get, put, run_either, run_where, shared, varying, written,
)
from umpbt._kernels.coefficients cimport HALF_LOG_2PI
from umpbt._kernels.elementary cimport hypot, is_positive, log, log1p, log_ratio, logaddexp
from umpbt._kernels.vector cimport (
    any_lane, at_least, at_most, equal, fma, greater, less, mask, minimum, nowhere, routine, select, splat, sqrt, vec,
)


cdef inline mask is_vast(vec square) noexcept nogil:
    return greater(square, 1e150)


cdef inline vec leading_ratio(vec v, vec z) noexcept nogil:
    """z / (v + s), with quarters that keep the sum finite."""
    return select(equal(z, INFINITY), 1, 0.25 * z / (0.25 * v + hypot(0.25 * v, 0.25 * z)))


cdef inline routine vast_log_0f1(const Block* block) noexcept nogil:
    cdef vec b, z, rise
    cdef Py_ssize_t i
    for i in range(block.count):
        b, z = get(block, 0, i), sqrt(get(block, 1, i)) * sqrt(get(block, 2, i))
        rise = z * leading_ratio(b, z)
        put(block, 0, i, fma(-b, log1p(minimum(0.5 * rise / b, DBL_MAX)), rise))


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
    run_either(debye_log_0f1, series_log_0f1, &squared, large)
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


cdef inline routine log_0f1(const Block* block) noexcept nogil:
    """(b, p, q) -> L, where z^2 = p q may leave float64's range. The caller checks the domain."""
    cdef mask minute[VECTORS]
    cdef mask any_minute = nowhere()
    cdef Py_ssize_t i
    ordinary_log_0f1(block)
    for i in range(extent(block, 0)):
        any_minute |= less(get(block, 0, i), 1e-100)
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
    log_0f1(&factored)
    for i in range(block.count):
        valid = is_positive(get(block, 0, i)) & at_least(get(block, 1, i), 0)
        put(block, 0, i, select(valid, written(block, 0, i), NAN))


cdef inline routine by_region(const Block* block, Kernel series, Kernel debye, Kernel leading) noexcept nogil:
    """Run a function of (v, z, ...) by the right method, which is handed (v, z^2, z, ...)."""
    cdef vec z2[VECTORS]
    cdef mask large[VECTORS]
    cdef mask vast[VECTORS]
    cdef Block squared
    cdef vec v, z
    cdef Py_ssize_t i
    for i in range(block.count):
        v, z = get(block, 0, i), get(block, 1, i)
        z2[i] = select(greater(v, -1) & at_most(v, DBL_MAX) & at_least(z, 0), z * z, NAN)
        large[i] = beyond_series(v + 1.0, z2[i])
        vast[i] = is_vast(fma(v, v, z2[i]))
    bind2(&squared, block.count, block.arg[0], varying(z2), block.out[0])
    for i in range(1, block.inputs):
        add_input(&squared, block.arg[i])
    run_either(debye, series, &squared, large)
    run_where(leading, &squared, vast)


cdef inline routine vast_log_iv(const Block* block) noexcept nogil:
    cdef vec v, z, removed, rise, arcsinh, scaled
    cdef Py_ssize_t i
    for i in range(block.count):
        v, z, removed = get(block, 0, i), get(block, 2, i), get(block, 3, i)
        rise = leading_ratio(z, v)  # (s - z) / v
        arcsinh = select(less(v / z, 1e300), log1p(v / z * (rise + 1.0)), log_ratio(v, z) + M_LN2)
        scaled = -0.5 * log(hypot(0.5 * v, 0.5 * z)) - (HALF_LOG_2PI + 0.5 * M_LN2)
        scaled = 2.0 * fma(0.5 * v, rise - arcsinh, 0.5 * (scaled + (z - removed)))
        put(block, 0, i, select(equal(z, INFINITY), select(equal(removed, 0), INFINITY, -INFINITY), scaled))


cdef inline routine vast_iv_ratio(const Block* block) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, leading_ratio(get(block, 0, i), get(block, 2, i)))


cdef inline routine log_iv(const Block* block) noexcept nogil:
    """(v, z) -> log I_v(z)."""
    cdef vec nothing = splat(0)
    cdef Block unscaled
    bind3(&unscaled, block.count, block.arg[0], block.arg[1], shared(&nothing), block.out[0])
    by_region(&unscaled, series_log_iv, debye_log_iv, vast_log_iv)


cdef inline routine log_ive(const Block* block) noexcept nogil:
    """(v, z) -> log I_v(z) - z."""
    cdef Block scaled
    bind3(&scaled, block.count, block.arg[0], block.arg[1], block.arg[1], block.out[0])
    by_region(&scaled, series_log_iv, debye_log_iv, vast_log_iv)


cdef inline routine iv_ratio(const Block* block) noexcept nogil:
    """(v, z) -> I_{v+1}(z) / I_v(z)."""
    by_region(block, series_iv_ratio, debye_iv_ratio, vast_iv_ratio)
