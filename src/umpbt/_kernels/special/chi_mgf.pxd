# M(z) = E exp(z R), where R has the chi distribution on n = df + 1 degrees of freedom. It is a parabolic
# cylinder function (DLMF 12.5.1), and the t model's Bayes factor.
#
#     df >= EXPANSION_FROM      Olver's uniform expansion, for any z           (DLMF 12.10(v))
#     otherwise, z >= 0         the even and odd parts, two Kummer functions   (DLMF 12.7.12, 12.7.13)
#     otherwise                 recurrence in n down from the expansion, in which every term is positive
#
# Each method maps (df, z) to log M - max(z, 0)^2 / 2, and to the derivative of that unless it recurs.
#
# Where no derivative is wanted, df >= 1 and z^2 <= 4 s, two polynomials as in df_bands.pxd take the place of all
# three. They fit the odd and even parts of log M, which are smooth in h = sqrt(1 + z^2 / 4 s):
#
#     log M - z^2 / 4 = z sqrt(s) P(v, df) + z^2 Q(v, df) / s,      v = (h - MGF_CENTRE) / (h + MGF_CENTRE).
#
# Few df go with large alternatives. So in that band one more polynomial R for each sign of z serves further out:
#
#     log M - max(z, 0)^2 / 2 = m log h + s R(1 / h^2 - 1/4, df),    m = df above 0, and -(df + 1) below.

from libc.math cimport M_SQRT2

from umpbt._kernels.generated.expansions cimport (
    CHI_LOG, CHI_LOG_ROWS, CHI_LOG_STARTS, CHI_SLOPE, CHI_SLOPE_ROWS, CHI_SLOPE_STARTS,
)
from umpbt._kernels.generated.student_fits cimport (
    FAR_ABOVE_ROWS, FAR_BELOW_ROWS, FEW_CENTRE, FEW_EVEN_ROWS, FEW_ODD_ROWS, FEW_SHIFT, MANY_EVEN_ROWS, MANY_ODD_ROWS,
    MGF_CENTRE, far_above_rows, far_below_rows, few_even_rows, few_odd_rows, many_even_rows, many_odd_rows,
)
from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport (
    arguments, at, call, distinct, inputs, like, masks, outputs, result, run_among, run_either, run_where, scratch,
    shared, varying,
)
from umpbt._kernels.simd.elementary cimport LEAST_ORDINARY, MOST_ORDINARY, MOST_SQUARABLE, exp, log1p_normal, log_normal
from umpbt._kernels.simd.parity cimport parity_series
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, at_most, copysign, fabs, fma, greater, less, minimum, routine, select, splat, sqrt, vec,
)
from umpbt._kernels.special.df_bands cimport Band, is_few, is_many, sum_fit
from umpbt._kernels.special.gamma_ratio cimport log_rising
from umpbt._kernels.special.kummer cimport kummer

cdef enum:
    EXPANSION_FROM = 28  # even; also the length of the recurrence


cdef inline vec secant(vec tangent) noexcept nogil:
    """sqrt(1 + tangent^2) without overflow, for tangent >= 0."""
    return select(greater(tangent, MOST_SQUARABLE), tangent, sqrt(fma(tangent, tangent, 1)))


cdef inline routine expanded_chi_mgf(const Block* block) noexcept nogil:
    """With N = df + 1/2, rho = z / 2 sqrt N, h = sqrt(1 + rho^2) and tau = rho / h, the two results are

        N (rho / (h + |rho|) + asinh rho) - log(h) / 2 + sum_k C_k(tau) / N^k,
        sqrt N (1 / (h + |rho|) + h sum_k q_k(tau) / (N h^2)^k).
    """
    df, z = arguments(block)[:2]
    log_value, slope = result(block, 0), result(block, 1)
    spread = scratch(block)  # 1 / sqrt N
    rho = scratch(block)
    cosine = scratch(block)  # 1 / h
    excess = scratch(block)  # h + |rho| - 1
    cdef vec size, h, scale, tau, total
    cdef Py_ssize_t i
    for i in range(distinct(block, df)):
        spread[i] = splat(1) / sqrt(at(df, i) + 0.5)
    for i in range(block.count):
        rho[i] = 0.5 * at(z, i) * at(like(spread, df), i)
        size = fabs(rho[i])
        h = secant(size)
        cosine[i], excess[i] = splat(1) / h, fma(size, size / (h + 1.0), size)
    for i in range(block.count):
        slope[i] = splat(1) / (excess[i] + 1.0)
        total = fma(rho[i], slope[i], copysign(log1p_normal(minimum(excess[i], MOST_ORDINARY)), rho[i]))
        log_value[i] = fma(at(df, i) + 0.5, total, 0.5 * log_normal(cosine[i] + LEAST_ORDINARY))
    for i in range(block.count):
        scale, tau = at(like(spread, df), i), rho[i] * cosine[i]
        total = parity_series(scale * scale, tau, CHI_LOG, CHI_LOG_STARTS, CHI_LOG_ROWS)
        log_value[i] = fma(total, scale * scale, log_value[i])
        size = scale * cosine[i]
        total = parity_series(size * size, tau, CHI_SLOPE, CHI_SLOPE_STARTS, CHI_SLOPE_ROWS)
        slope[i] = fma(slope[i], (at(df, i) + 0.5) * scale, total * size)


cdef inline routine recurrent_chi_mgf(const Block* block) noexcept nogil:
    """J_n = int r^(n-1) exp(z r - r^2 / 2) dr has n J_n = J_{n+2} - z J_{n+1}, and J_{n+1} / J_n = d log M / dz.

    Below z = -1e9 the Bayes factor's own -theta^2 / 2 swamps any further change.
    """
    df, z = arguments(block)[:2]
    log_value, slope = result(block, 0), result(block, 1)
    raised = scratch(block)
    cdef vec size, order, value, older, at_zero
    cdef int k
    cdef Py_ssize_t i
    for i in range(distinct(block, df)):
        raised[i] = at(df, i) + <double>EXPANSION_FROM
    call(expanded_chi_mgf, block, inputs(like(raised, df), z), outputs(log_value, slope))
    for i in range(block.count):
        size = minimum(-at(z, i), 1e9)
        value, older, at_zero = size + slope[i], splat(1), splat(1)
        for k in range(EXPANSION_FROM, 1, -1):
            order = at(df, i) + <double>k
            value, older = fma(size, value, order * older), value
            if k % 2 == 0:
                at_zero = at_zero * order
        log_value[i] += log_normal(value / at_zero)


cdef inline void kummer_part(const Block* block, Column df, double a, vec* x, vec* value, vec* slope) noexcept nogil:
    """log 1F1((df + a + 1/2) / 2; a; x) - x, and its derivative."""
    c = scratch(block)
    cdef vec lower = splat(a)
    cdef Py_ssize_t i
    for i in range(distinct(block, df)):
        c[i] = 0.5 * (at(df, i) - (a - 0.5))
    call(kummer, block, inputs(shared(&lower), like(c, df), varying(x)), outputs(value, slope))
    for i in range(block.count):
        slope[i] = at(like(c, df), i) / fma(slope[i], a, a)


cdef inline routine split_chi_mgf(const Block* block) noexcept nogil:
    """M = 1F1(n / 2; 1/2; z^2 / 2) + z E[R] 1F1((n + 1) / 2; 3/2; z^2 / 2). Where z^2 overflows, M ~ z^df e^(z^2/2)."""
    df, uncapped = arguments(block)[:2]
    log_value, slope = result(block, 0), result(block, 1)
    mean, x, even = scratch(block), scratch(block), scratch(block)
    odd, even_slope, odd_slope = scratch(block), scratch(block), scratch(block)
    cdef vec z, ratio, beyond
    cdef Py_ssize_t i
    for i in range(distinct(block, df)):
        mean[i] = M_SQRT2 * exp(log_rising(fma(0.5, at(df, i), 0.5), splat(0.5)))
    for i in range(block.count):
        z = minimum(at(uncapped, i), MOST_SQUARABLE)
        x[i] = 0.5 * z * z
    kummer_part(block, df, 0.5, x, even, even_slope)
    kummer_part(block, df, 1.5, x, odd, odd_slope)
    for i in range(block.count):
        z = minimum(at(uncapped, i), MOST_SQUARABLE)
        ratio = at(like(mean, df), i) * exp(odd[i] - even[i])
        log_value[i] = even[i] + log1p_normal(z * ratio)
        slope[i] = fma(z, even_slope[i], ratio * fma(z * z, odd_slope[i], 1)) / fma(z, ratio, 1)
        if any_lane(greater(at(uncapped, i), z)):
            beyond = select(greater(at(uncapped, i), z), at(uncapped, i) / z, 1)
            log_value[i], slope[i] = fma(at(df, i), log_normal(beyond), log_value[i]), slope[i] / beyond


cdef inline routine chi_mgf(const Block* block) noexcept nogil:
    """(df, z) -> log M - max(z, 0)^2 / 2, and for z >= 0 its derivative. For df > 0, and finite z or NaN."""
    df, z = arguments(block)[:2]
    expanded, recurrent, split = masks(block), masks(block), masks(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        expanded[i] = at_least(at(df, i), <double>EXPANSION_FROM)
        recurrent[i] = ~expanded[i] & less(at(z, i), 0)
        split[i] = ~(expanded[i] | recurrent[i])
    run_where(expanded_chi_mgf, block, expanded)
    run_where(recurrent_chi_mgf, block, recurrent)
    run_where(split_chi_mgf, block, split)


cdef inline void fit_chi_mgf(const Block* block, Band band) noexcept nogil:
    df, z = arguments(block)[:2]
    log_value = result(block, 0)
    inverse, root, y = scratch(block), scratch(block), scratch(block)
    v, odd, even = scratch(block), scratch(block), scratch(block)
    cdef vec h, quadratic
    cdef Py_ssize_t i
    for i in range(distinct(block, df)):
        inverse[i], root[i] = splat(1) / (at(df, i) + band.shift), sqrt(at(df, i) + band.shift)
        y[i] = inverse[i] - FEW_CENTRE if band.few else inverse[i] * inverse[i]
    for i in range(block.count):
        h = sqrt(fma(0.25 * at(z, i) * at(z, i), at(like(inverse, df), i), 1))
        v[i] = (h - MGF_CENTRE) / (h + MGF_CENTRE)
    if band.few:
        sum_fit(block, few_odd_rows, FEW_ODD_ROWS, v, like(y, df), odd)
        sum_fit(block, few_even_rows, FEW_EVEN_ROWS, v, like(y, df), even)
    else:
        sum_fit(block, many_odd_rows, MANY_ODD_ROWS, v, like(y, df), odd)
        sum_fit(block, many_even_rows, MANY_EVEN_ROWS, v, like(y, df), even)
    for i in range(block.count):
        quadratic = fma(even[i], at(like(inverse, df), i), copysign(0.25, -at(z, i)))
        log_value[i] = at(z, i) * fma(at(z, i), quadratic, odd[i] * at(like(root, df), i))


cdef inline routine few_df_chi_mgf(const Block* block) noexcept nogil:
    fit_chi_mgf(block, Band(True, FEW_SHIFT))


cdef inline routine many_df_chi_mgf(const Block* block) noexcept nogil:
    fit_chi_mgf(block, Band(False, 0.5))


cdef inline routine far_chi_mgf(const Block* block) noexcept nogil:
    df, z = arguments(block)[:2]
    log_value = result(block, 0)
    inverse, y = scratch(block), scratch(block)
    x, above, below = scratch(block), scratch(block), scratch(block)
    cdef vec square, power, rest
    cdef Py_ssize_t i
    for i in range(distinct(block, df)):
        inverse[i] = splat(1) / (at(df, i) + FEW_SHIFT)
        y[i] = inverse[i] - FEW_CENTRE
    for i in range(block.count):
        square = fma(0.25 * at(z, i) * at(z, i), at(like(inverse, df), i), 1)
        x[i], log_value[i] = splat(1) / square - 0.25, 0.5 * log_normal(square)
    sum_fit(block, far_above_rows, FAR_ABOVE_ROWS, x, like(y, df), above)
    sum_fit(block, far_below_rows, FAR_BELOW_ROWS, x, like(y, df), below)
    for i in range(block.count):
        power = select(greater(at(z, i), 0), at(df, i), -1.0 - at(df, i))
        rest = select(greater(at(z, i), 0), above[i], below[i])
        log_value[i] = fma(power, log_value[i], (at(df, i) + FEW_SHIFT) * rest)


cdef inline routine unfitted_chi_mgf(const Block* block) noexcept nogil:
    df, z = arguments(block)[:2]
    slope = scratch(block)
    call(chi_mgf, block, inputs(df, z), outputs(result(block, 0), slope))


cdef inline routine outer_chi_mgf(const Block* block) noexcept nogil:
    """Whatever P and Q leave."""
    df, z = arguments(block)[:2]
    far = masks(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        far[i] = is_few(at(df, i)) & at_most(fabs(at(z, i)), MOST_SQUARABLE)
    run_either(far_chi_mgf, unfitted_chi_mgf, block, far)


cdef inline routine log_chi_mgf(const Block* block) noexcept nogil:
    """The first result of `chi_mgf` alone."""
    df, z = arguments(block)[:2]
    many, few = masks(block), masks(block)
    cdef vec least_scale
    cdef Py_ssize_t i
    for i in range(block.count):
        least_scale = 0.25 * at(z, i) * at(z, i)
        many[i] = is_many(at(df, i)) & at_most(least_scale, at(df, i) + 0.5)
        few[i] = is_few(at(df, i)) & at_most(least_scale, at(df, i) + FEW_SHIFT)
    run_among(many_df_chi_mgf, few_df_chi_mgf, outer_chi_mgf, block, many, few)
