# Bayes factors of a statistic under a gamma prior on its non-centrality, of shape a + r and scale 2 tau^2.
# With a = df / 2, c = dfd / 2, s = tau^2 / (1 + tau^2) and u = a F / (a F + c), they are (1 + tau^2)^-(a + r) times
#
#     1F1(a + r; a; x),          x = s y / 2              for chi-squared,
#     2F1(a + r, a + c; a; w),   w = s u, x = (a + c) w   for F.
#
# For whole r these are exp(x) P_r and (1 - w)^-(a + c + r) P_r, by Kummer's and Pfaff's transformations
# (DLMF 13.2.39, 15.8.1). The polynomial has positive terms, and w = 0 for chi-squared:
#
#     P_r = sum_k C(r, k) (1 - w)^(r - k) prod_{j < k} (x + j w) / (a + j).

from libc.float cimport DBL_EPSILON, DBL_MAX
from libc.math cimport INFINITY, M_2_SQRTPI, M_SQRT1_2, NAN

from umpbt._kernels.chi2.design cimport chi2_maximum
from umpbt._kernels.chi2.tail cimport half_df
from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport (
    arguments, at, bind, call, distinct, inputs, like, look_ahead, masks, outputs, result, run_either, run_mostly,
    scratch, varying,
)
from umpbt._kernels.simd.elementary cimport (
    MOST_ORDINARY, MOST_SQUARABLE, exp, log, log1p, log1p_normal, log_normal, zero_if_finite,
)
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, at_most, equal, fabs, floor, fma, greater, less, mask, maximum, minimum, routine, select, splat,
    sqrt, vec,
)
from umpbt._kernels.special.bessel cimport is_parameter
from umpbt._kernels.special.chi_mgf cimport chi_mgf
from umpbt._kernels.special.gamma cimport log_factorial
from umpbt._kernels.special.gamma_ratio cimport log_rising
from umpbt._kernels.special.kummer cimport SERIES_PEAK, Sums, kummer, positive_series
from umpbt._kernels.special.normal cimport erfc_excess
from umpbt._kernels.t_and_f.tail cimport Shares, is_numerator_df, odds_per_f, shares

cdef enum:
    MAX_ORDER = 100  # of r, which bounds the polynomial's time
    MAX_NODES = 400  # the slowest decay needs 240
    NODES_BELOW_PEAK = 60

cdef extern from *:
    const double MOST_MOMENT_SCALE "1e100"  # of tau^2, so that w / (1 - w) times a df stays finite


cdef inline routine chi2_greatest_log_bf(const Block* block) noexcept nogil:
    """(y, df) -> `chi2_maximum`'s log g alone, since containers need a ufunc with one output."""
    y, df = arguments(block)[:2]
    log_bf = result(block, 0)
    theta = scratch(block)
    call(chi2_maximum, block, inputs(y, df), outputs(theta, log_bf))


cdef inline vec greatest_gamma_factor(vec excess, vec df, vec inverse_df) noexcept nogil:
    """(y - df - df log(y / df)) / 2, from excess = max(y - df, 0). Where y / df overflows, y is all that counts."""
    cdef vec logarithms = df * log1p_normal(minimum(excess * inverse_df, MOST_ORDINARY))
    return 0.5 * maximum(excess - minimum(logarithms, DBL_MAX), 0)


cdef inline routine gamma_prior_maximum(const Block* block) noexcept nogil:
    """(y, df) -> the log Bayes factor for r = 0, at the best tau^2."""
    y, df = arguments(block)[:2]
    log_bf = result(block, 0)
    inverse = scratch(block)
    cdef vec excess
    cdef Py_ssize_t i
    for i in range(distinct(block, df)):
        inverse[i] = select(is_parameter(at(df, i)), splat(1) / at(df, i), NAN)
    for i in range(block.count):
        look_ahead(block)
        excess = maximum(select(at_least(at(y, i), 0), at(y, i), NAN) - at(df, i), 0)
        log_bf[i] = greatest_gamma_factor(excess, at(df, i), at(like(inverse, df), i))


cdef inline routine pvalue_bound(const Block* block) noexcept nogil:
    """p -> -log(-e p log p) for p < 1 / e, else 0. It is the maximum above at df = 2, where y = -2 log p."""
    p = arguments(block)[0]
    log_bf = result(block, 0)
    excess = scratch(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        look_ahead(block)
        excess[i] = fma(-2, log(select(at_most(at(p, i), 1), at(p, i), NAN)), -2)
    for i in range(block.count):
        log_bf[i] = greatest_gamma_factor(maximum(excess[i], 0), splat(2), splat(0.5))


cdef inline vec tilted(vec y, vec share) noexcept nogil:
    """x = s y / 2, which is 0 for s = 0 even if y is infinite."""
    return select(at_least(y, 0), select(equal(share, 0), 0, 0.5 * (share * y)), NAN)


cdef inline void prepare_scale(const Block* block, Column tau2, double most, vec* share, vec* logarithm) noexcept nogil:
    """s and log(1 + tau^2), for each distinct tau^2; NaN unless 0 <= tau^2 <= most."""
    cdef vec checked
    cdef Py_ssize_t i
    for i in range(distinct(block, tau2)):
        checked = select(at_least(at(tau2, i), 0) & at_most(at(tau2, i), most), at(tau2, i), NAN)
        share[i], logarithm[i] = checked / (checked + 1.0), log1p(checked)


cdef inline routine gamma_prior_factor(const Block* block) noexcept nogil:
    """(y, df, tau^2) -> the log Bayes factor for r = 0. It is summed in halves, which cannot overflow."""
    y, df, tau2 = arguments(block)[:3]
    log_bf = result(block, 0)
    share, logarithm = scratch(block), scratch(block)
    cdef vec x, penalty
    cdef Py_ssize_t i
    prepare_scale(block, tau2, DBL_MAX, share, logarithm)
    for i in range(block.count):
        x = tilted(at(y, i), at(like(share, tau2), i))
        penalty = select(equal(x, INFINITY), 0, 0.25 * at(df, i) * at(like(logarithm, tau2), i))
        log_bf[i] = select(is_parameter(at(df, i)), 2.0 * fma(0.5, x, -penalty), NAN)


cdef inline vec log_moment_polynomial(vec a, vec r, vec x, vec w, vec rest) noexcept nogil:
    """log P_r, where rest = 1 - w. Each factor is divided by a typical one, so that nothing overflows."""
    cdef vec first = minimum(rest + x / a, MOST_ORDINARY)
    if not any_lane(greater(r, 1)):
        return log_normal(first)
    cdef vec typical = rest + (x + w) / (a + 1.0)
    cdef vec term = splat(1), total = splat(1)
    cdef double k = 0
    x, w, rest = x / typical, w / typical, rest / typical
    while any_lane(greater(r, k)):
        term = term * ((r - k) * fma(w, k, x) / ((a + k) * (k + 1)))
        total = select(greater(r, k), fma(total, rest, term), total)
        k += 1
    return select(greater(r, 1), fma(r, log(typical), log_normal(total)), log_normal(first))


cdef inline vec checked_order(vec r, vec df) noexcept nogil:
    return select(at_least(r, 1) & at_most(r, <double>MAX_ORDER) & is_numerator_df(df), r, NAN)


cdef inline routine whole_kummer(const Block* block) noexcept nogil:
    """(a, r, x) -> log 1F1(a + r; a; x) - x."""
    a, r, x = arguments(block)[:3]
    value = result(block, 0)
    cdef Py_ssize_t i
    for i in range(block.count):
        look_ahead(block)
        value[i] = log_moment_polynomial(at(a, i), at(r, i), at(x, i), splat(0), splat(1))


cdef inline routine chi2_moment_factor(const Block* block) noexcept nogil:
    """(y, df, tau^2, r) -> the log Bayes factor."""
    y, df, tau2, order = arguments(block)[:4]
    log_bf = result(block, 0)
    share, logarithm, r = scratch(block), scratch(block), scratch(block)
    x, excess = scratch(block), scratch(block)
    whole = masks(block)
    cdef vec log_kummer
    cdef Block prepared
    cdef Py_ssize_t i
    a = half_df(block, df)
    prepare_scale(block, tau2, MOST_MOMENT_SCALE, share, logarithm)
    for i in range(block.count):
        r[i], x[i] = checked_order(at(order, i), at(df, i)), tilted(at(y, i), at(like(share, tau2), i))
        whole[i] = ~less(floor(r[i]), r[i])
    bind(&prepared, block, inputs(a, varying(r), varying(x)), outputs(log_bf, excess))
    run_either(whole_kummer, kummer, &prepared, whole)
    for i in range(block.count):
        log_kummer = x[i] + select(equal(x[i], INFINITY), 0, log_bf[i])
        log_bf[i] = fma(at(a, i) + r[i], -at(like(logarithm, tau2), i), log_kummer)


cdef inline vec log_whole_gauss(vec a, vec r, vec c, vec w, vec rest) noexcept nogil:
    return fma(a + c + r, log1p_normal(w / rest), log_moment_polynomial(a, r, (a + c) * w, w, rest))


cdef inline routine whole_gauss(const Block* block) noexcept nogil:
    """(a, r, c, w, 1 - w) -> log 2F1(a + r, a + c; a; w), as do the other routines named for Gauss."""
    a, r, c, w, rest = arguments(block)[:5]
    value = result(block, 0)
    cdef Py_ssize_t i
    for i in range(block.count):
        value[i] = log_whole_gauss(at(a, i), at(r, i), at(c, i), at(w, i), at(rest, i))


cdef inline routine series_gauss(const Block* block) noexcept nogil:
    a, r, c, w = arguments(block)[:4]
    value = result(block, 0)
    cdef Sums sums
    cdef Py_ssize_t i
    for i in range(block.count):
        sums = positive_series(at(a, i), at(r, i), (at(a, i) + at(c, i)) * at(w, i), at(w, i))
        value[i] = log1p_normal(sums.plain + sums.weighted / at(a, i))


cdef inline vec log_gauss_integral(vec a, vec r, vec c, vec w, vec rest) noexcept nogil:
    """The mean of the function for a whole n = r + f at w (1 - v), over v ~ Beta(f, a + r) (DLMF 16.5.2).

    In log(v / (1 - v)) the integrand is a smooth bell, whose left tail falls as v^f with 3 < f < 4. The
    trapezoidal rule starts 12 below the peak, where that is exp(-36).
    """
    cdef double step = 0.2
    cdef vec n = floor(r) + 4.0
    cdef vec f = n - r
    cdef vec peak = log_normal(f / (fma(a + c + n, w / rest, a + r) + n))
    cdef vec top = log_moment_polynomial(a, n, (a + c) * w, w, rest), total = splat(0), odds, term, lost, value
    cdef Shares v
    cdef int k
    for k in range(-NODES_BELOW_PEAK, MAX_NODES - NODES_BELOW_PEAK):
        odds = exp(peak + step * k)
        v = shares(odds)
        lost = w * v.part
        value = log_moment_polynomial(a, n, (a + c) * (w * v.rest), w * v.rest, rest + lost) - top
        value = fma(a + c + n, -log1p_normal(lost / rest), fma(a + n, -log1p_normal(odds), value))
        term = exp(fma(f, step * k, value))
        total = total + term
        if not any_lane(greater(term, (DBL_EPSILON / 8) * total)):
            break
    value = fma(f, peak, log_normal(step * total)) + (log_rising(a + r, f) - log_factorial(f - 1.0))
    return value + log_whole_gauss(a, n, c, w, rest)


cdef inline routine integral_gauss(const Block* block) noexcept nogil:
    a, r, c, w, rest = arguments(block)[:5]
    value = result(block, 0)
    cdef Py_ssize_t i
    for i in range(block.count):
        value[i] = log_gauss_integral(at(a, i), at(r, i), at(c, i), at(w, i), at(rest, i))


cdef inline mask falls_slowly(vec a, vec r, vec c, vec w) noexcept nogil:
    """Whether the terms' ratio at SERIES_PEAK exceeds 0.85. Below that, they vanish within the series' strides."""
    cdef vec late = a + <double>SERIES_PEAK
    return greater((late + r) * (late + c) * w, late * (0.85 * SERIES_PEAK))


cdef inline routine fractional_gauss(const Block* block) noexcept nogil:
    a, r, c, w = arguments(block)[:4]
    slow = masks(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        slow[i] = falls_slowly(at(a, i), at(r, i), at(c, i), at(w, i))
    run_either(integral_gauss, series_gauss, block, slow)


cdef inline routine f_moment_factor(const Block* block) noexcept nogil:
    """(f, dfn, tau^2, r, dfd) -> the log Bayes factor."""
    f, dfn, tau2, order, dfd = arguments(block)[:5]
    log_bf = result(block, 0)
    share, logarithm, r = scratch(block), scratch(block), scratch(block)
    w, rest = scratch(block), scratch(block)
    whole = masks(block)
    cdef Shares u
    cdef Block prepared
    cdef Py_ssize_t i
    a, c = half_df(block, dfn), half_df(block, dfd)
    prepare_scale(block, tau2, MOST_MOMENT_SCALE, share, logarithm)
    for i in range(block.count):
        look_ahead(block)
        u = shares(select(at_least(at(f, i), 0), at(f, i) * odds_per_f(at(dfn, i), at(dfd, i)), NAN))
        r[i] = checked_order(at(order, i), at(dfn, i))
        w[i], rest[i] = at(like(share, tau2), i) * u.part, u.rest + u.part / (at(tau2, i) + 1.0)
        whole[i] = ~less(floor(r[i]), r[i])
    bind(&prepared, block, inputs(a, varying(r), c, varying(w), varying(rest)), outputs(log_bf))
    run_either(whole_gauss, fractional_gauss, &prepared, whole)
    for i in range(block.count):
        log_bf[i] = fma(at(a, i) + r[i], -at(like(logarithm, tau2), i), log_bf[i])


cdef inline routine one_sided_by_chi(const Block* block) noexcept nogil:
    """(z, tau^2, r) -> the log Bayes factor of a normal statistic, under the positive half of the prior.

    That half is tau times a chi variable R on 2r + 1 degrees of freedom, so the factor is (1 + tau^2)^-(r + 1/2)
    times E exp(z R sqrt s). Beyond the reach of `chi_mgf` on the left, that falls as |z|^-(2r + 1).
    """
    z, tau2, order = arguments(block)[:3]
    log_bf = result(block, 0)
    share, logarithm, df = scratch(block), scratch(block), scratch(block)
    x, capped, slope = scratch(block), scratch(block), scratch(block)
    cdef vec penalty
    cdef Py_ssize_t i
    prepare_scale(block, tau2, MOST_MOMENT_SCALE, share, logarithm)
    for i in range(block.count):
        df[i], x[i] = 2.0 * checked_order(at(order, i), splat(1)), at(z, i) * sqrt(at(like(share, tau2), i))
        capped[i] = minimum(maximum(x[i], -1e9), MOST_SQUARABLE) + zero_if_finite(df[i])
    call(chi_mgf, block, inputs(varying(df), varying(capped)), outputs(log_bf, slope))
    for i in range(block.count):
        penalty = fma(0.5, at(like(logarithm, tau2), i), log(maximum(x[i] * -1e-9, 1)))
        log_bf[i] += fma(0.5 * maximum(x[i], 0), maximum(x[i], 0), -(df[i] + 1.0) * penalty)


cdef inline routine one_sided_by_erfc(const Block* block) noexcept nogil:
    """The same for r = 1, where the mean at x = z sqrt s is (1 + x^2) erfcx(-x / sqrt 2) + x sqrt(2 / pi)."""
    z, tau2 = arguments(block)[:2]
    log_bf = result(block, 0)
    share, logarithm, x, mean = scratch(block), scratch(block), scratch(block), scratch(block)
    cdef vec square
    cdef Py_ssize_t i
    prepare_scale(block, tau2, MOST_MOMENT_SCALE, share, logarithm)
    for i in range(distinct(block, tau2)):
        share[i] = sqrt(share[i])
    for i in range(block.count):
        look_ahead(block)
        x[i] = at(z, i) * at(like(share, tau2), i)
        mean[i] = fma(x[i], x[i], 1) / (erfc_excess(fabs(x[i]) * M_SQRT1_2) + 1.0)
    for i in range(block.count):
        square = x[i] * x[i]
        mean[i] = select(greater(x[i], 0), fma(fma(2, square, 2), exp(0.5 * square), -mean[i]), mean[i])
    for i in range(block.count):
        log_bf[i] = fma(-1.5, at(like(logarithm, tau2), i), log_normal(fma(x[i], M_2_SQRTPI * M_SQRT1_2, mean[i])))


cdef inline routine one_sided_moment_factor(const Block* block) noexcept nogil:
    """(z, tau^2, r) -> the log Bayes factor. By z = -6 erfc's form has lost three digits, and at 38 it overflows."""
    z, _, order = arguments(block)[:3]
    closed = masks(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        closed[i] = equal(at(order, i), 1) & greater(at(z, i), -6) & less(at(z, i), 35)
    run_mostly(one_sided_by_erfc, one_sided_by_chi, block, closed)
