# log I_v(z), I_{v+1}(z) / I_v(z) and L = log 0F1(; b; z^2 / 4), with b = v + 1.
#
#     z^2 <= SERIES_REACH + SERIES_SLOPE b     the power series                       bessel_series.pxd
#     L for a large b, z <= 2 b + 1            one polynomial, in its place           bessel_high_order.pxd
#     above                                    Debye's expansion                      bessel_debye.pxd
#     z or v vast (above 1e75)                 its leading term, scaled so that no square overflows
#     b = 1/2                                  L = log cosh z
#
# For log I_v, Debye's expansion takes over sooner: once v^2 + z^2 passes the series' bound.

from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, M_LN2, NAN

from umpbt._kernels.generated.coefficients cimport (
    COSH, COSH_HALVINGS, COSH_REACH, COSH_TERMS, HALF_LOG_2PI, HIGH_ORDER_FROM,
)
from umpbt._kernels.simd.abi cimport Block, Kernel
from umpbt._kernels.simd.block cimport (
    arguments, at, bind, call, distinct, inputs, like, look_ahead, masks, outputs, result, run_among, run_by, run_if,
    run_mostly, run_where, scratch, shared, varies, varying,
)
from umpbt._kernels.simd.elementary cimport MOST_SQUARABLE, hypot, is_number, log, log1p, log1p_normal, log_ratio
from umpbt._kernels.simd.polynomial cimport polynomial
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, at_most, equal, fabs, fma, greater, less, mask, maximum, minimum, routine, select, splat, sqrt,
    vec,
)
from umpbt._kernels.special.bessel_debye cimport debye_iv_ratio, debye_log_0f1, debye_log_iv
from umpbt._kernels.special.bessel_high_order cimport high_order_log_0f1, high_order_reach
from umpbt._kernels.special.bessel_series cimport series_iv_ratio, series_log_0f1, series_log_iv, series_reach

cdef extern from *:
    const double LEAST_PARAMETER "1e-100"  # of b and of df; Debye's form squares b, which underflows from 1e-154


cdef inline mask is_parameter(vec b) noexcept nogil:
    """The domain of 0F1's b, and of a chi-squared's df."""
    return at_least(b, LEAST_PARAMETER) & at_most(b, DBL_MAX)


cdef inline mask is_half(vec b) noexcept nogil:
    return equal(b, 0.5)


cdef inline mask is_high_order(vec b) noexcept nogil:
    return at_least(b, HIGH_ORDER_FROM)


cdef inline mask is_vast(vec square) noexcept nogil:
    return greater(square, MOST_SQUARABLE)


cdef inline vec leading_ratio(vec v, vec z) noexcept nogil:
    """z / (v + s), where s = sqrt(v^2 + z^2), with quarters that keep the sum finite."""
    return select(equal(z, INFINITY) & is_number(v), 1, 0.25 * z / (0.25 * v + hypot(0.25 * v, 0.25 * z)))


cdef inline vec leading_log_0f1(vec b, vec z) noexcept nogil:
    """L = (s - b) - b log(1 + u), where u = (s - b) / 2b. That is (s - b) / 2 once u is lost beside 1."""
    cdef vec rise = z * leading_ratio(b, z)
    cdef vec u = minimum(0.5 * rise / b, DBL_MAX)
    return select(less(u, 1e-20) | equal(rise, INFINITY), 0.5 * rise, fma(-b, log1p(u), rise))


cdef inline routine vast_log_0f1(const Block* block) noexcept nogil:
    b, p, q = arguments(block)[:3]
    value = result(block, 0)
    cdef Py_ssize_t i
    for i in range(block.count):
        value[i] = leading_log_0f1(at(b, i), sqrt(at(p, i)) * sqrt(at(q, i)))


cdef inline routine near_log_0f1(const Block* block) noexcept nogil:
    """(b, z^2) -> L, short of Debye's region."""
    b = arguments(block)[0]
    run_by(is_high_order, b, high_order_log_0f1, series_log_0f1, block)


cdef inline vec near_reach(vec b) noexcept nogil:
    """The largest z^2 for `near_log_0f1`."""
    return minimum(select(is_high_order(b), high_order_reach(b), series_reach(b)), MOST_SQUARABLE)


cdef inline routine ordinary_log_0f1(const Block* block) noexcept nogil:
    b, p, q = arguments(block)[:3]
    value = result(block, 0)
    z2 = scratch(block)
    high, far = masks(block), masks(block)
    cdef vec reach = near_reach(at(b, 0)), largest = splat(0)
    cdef Block squared
    cdef Py_ssize_t i, count = block.count
    bind(&squared, block, inputs(b, varying(z2)), outputs(value))
    for i in range(count):
        z2[i] = at(p, i) * at(q, i)
        largest = maximum(largest, z2[i])
        if varies(b):
            high[i], far[i] = is_high_order(at(b, i)), greater(z2[i], near_reach(at(b, i)))
    if varies(b):
        run_among(debye_log_0f1, high_order_log_0f1, series_log_0f1, &squared, far, high)
    elif any_lane(greater(largest, reach)):
        for i in range(count):
            far[i] = greater(z2[i], reach)
        run_mostly(debye_log_0f1, near_log_0f1, &squared, far)
    else:
        near_log_0f1(&squared)
    if any_lane(is_vast(largest)):
        run_if(is_vast, varying(z2), vast_log_0f1, block)


cdef inline vec cosh_excess(vec z2) noexcept nogil:
    """cosh z - 1. The excess e = 2 (cosh z - 1) is fitted at a fraction of z, and doubling z makes it e (e + 4).

    `excess` is e times `unit`, which keeps it from underflowing.
    """
    cdef vec excess = z2 * polynomial(z2, COSH, COSH_TERMS)
    cdef double unit = 1 << 2 * COSH_HALVINGS
    for _ in range(COSH_HALVINGS):
        excess, unit = excess * (excess + 4 * unit), unit * unit
    return excess * (0.5 / unit)


cdef inline routine log_cosh(const Block* block) noexcept nogil:
    """(1/2, p, q) -> L. Beyond COSH_REACH, L = z - log 2."""
    p, q = arguments(block)[1:3]
    out = result(block, 0)
    cdef vec z2, z, value
    cdef Py_ssize_t i
    for i in range(block.count):
        look_ahead(block)
        out[i] = cosh_excess(at(p, i) * at(q, i))
    for i in range(block.count):
        z2, value = at(p, i) * at(q, i), log1p_normal(out[i])
        if any_lane(greater(z2, COSH_REACH * COSH_REACH)):
            z = sqrt(at(p, i)) * sqrt(at(q, i)) if any_lane(is_vast(z2)) else z2
            value = select(greater(z2, COSH_REACH * COSH_REACH), select(is_vast(z2), z, sqrt(z2)) - M_LN2, value)
        out[i] = value


cdef inline routine log_0f1(const Block* block) noexcept nogil:
    """(b, p, q) -> L, where z^2 = p q may leave float64's range. The caller checks the domain."""
    b = arguments(block)[0]
    run_by(is_half, b, log_cosh, ordinary_log_0f1, block)


cdef inline routine log_hyp0f1(const Block* block) noexcept nogil:
    """(b, x) -> log 0F1(; b; x)."""
    b, x = arguments(block)[:2]
    value = result(block, 0)
    cdef vec four = splat(4)
    cdef Py_ssize_t i
    call(log_0f1, block, inputs(b, x, shared(&four)), outputs(value))
    for i in range(block.count):
        value[i] = select(is_parameter(at(b, i)) & at_least(at(x, i), 0), value[i], NAN)


cdef inline routine by_region(
    const Block* block, Kernel series, Kernel debye, Kernel leading, double order_weight
) noexcept nogil:
    """Run a function of (v, x, ...) by the right method. Outside the domain it is handed NaN for x.

    The series serves while x^2 + order_weight v^2 is within its reach, and where x is so small that v / x may overflow.
    """
    v, x = arguments(block)[:2]
    z = scratch(block)
    far = masks(block)
    cdef Block checked = block[0]
    cdef vec x2, largest = splat(0)
    cdef Py_ssize_t i
    for i in range(block.count):
        z[i] = select(greater(at(v, i), -1) & at_most(at(v, i), DBL_MAX) & at_least(at(x, i), 0), at(x, i), NAN)
        x2 = z[i] * z[i]
        largest = maximum(largest, fma(at(v, i), at(v, i), x2))
        far[i] = greater(x2, 1e-200) & greater(fma(order_weight * at(v, i), at(v, i), x2), series_reach(at(v, i) + 1.0))
    checked.arg[1] = varying(z)
    run_mostly(debye, series, &checked, far)
    if any_lane(is_vast(largest)):
        for i in range(block.count):
            far[i] = is_vast(fma(at(v, i), at(v, i), z[i] * z[i]))
        run_where(leading, &checked, far)


cdef inline vec leading_log_iv(vec v, vec z, mask scaled) noexcept nogil:
    """log I_v(z) = s - v asinh(v / z) - log(2 pi s) / 2, less z where `scaled`. Halves keep the sums finite."""
    cdef vec rise = leading_ratio(z, v)  # (s - z) / v
    # Where v / z nears overflow, asinh is the log of twice that.
    cdef vec arcsinh = select(less(v / z, 1e300), log1p(v / z * (rise + 1.0)), log_ratio(v, z) + M_LN2)
    cdef vec value = -0.5 * log(hypot(0.5 * v, 0.5 * z)) - (HALF_LOG_2PI + 0.5 * M_LN2)
    value = 2.0 * fma(0.5 * v, rise - arcsinh, 0.5 * select(scaled, value, value + z))
    return select(equal(z, INFINITY), select(scaled, -INFINITY, INFINITY), value)


cdef inline routine vast_log_iv(const Block* block) noexcept nogil:
    v, z, scaled = arguments(block)[:3]
    value = result(block, 0)
    cdef Py_ssize_t i
    for i in range(block.count):
        value[i] = leading_log_iv(at(v, i), fabs(at(z, i)), equal(at(scaled, i), 1))


cdef inline routine vast_iv_ratio(const Block* block) noexcept nogil:
    v, z = arguments(block)[:2]
    ratio = result(block, 0)
    cdef Py_ssize_t i
    for i in range(block.count):
        ratio[i] = leading_ratio(at(v, i), at(z, i))


cdef inline void scaled_log_iv(const Block* block, vec scaled) noexcept nogil:
    v, z = arguments(block)[:2]
    cdef Block extended
    bind(&extended, block, inputs(v, z, shared(&scaled)), outputs(result(block, 0)))
    by_region(&extended, series_log_iv, debye_log_iv, vast_log_iv, order_weight=1)


cdef inline routine log_iv(const Block* block) noexcept nogil:
    """(v, z) -> log I_v(z)."""
    scaled_log_iv(block, splat(0))


cdef inline routine log_ive(const Block* block) noexcept nogil:
    """(v, z) -> log I_v(z) - z."""
    scaled_log_iv(block, splat(1))


cdef inline routine iv_ratio(const Block* block) noexcept nogil:
    """(v, z) -> I_{v+1}(z) / I_v(z)."""
    by_region(block, series_iv_ratio, debye_iv_ratio, vast_iv_ratio, order_weight=0)
