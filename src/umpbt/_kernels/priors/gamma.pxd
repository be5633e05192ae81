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
from libc.math cimport INFINITY, NAN

from umpbt._kernels.chi2.design cimport chi2_maximum
from umpbt._kernels.chi2.tail cimport shape_of
from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport (
    VECTORS, add_input, add_output, bind2, bind3, derived, extent, get, look_ahead, put, read, run_either, varying,
    written,
)
from umpbt._kernels.simd.elementary cimport exp, is_positive, log, log1p, log1p_normal, log_normal
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, at_most, equal, floor, fma, greater, less, mask, maximum, minimum, routine, select, splat, vec,
)
from umpbt._kernels.special.gamma cimport log_factorial
from umpbt._kernels.special.gamma_ratio cimport log_rising
from umpbt._kernels.special.kummer cimport SERIES_PEAK, Sums, kummer, positive_series
from umpbt._kernels.t_and_f.tail cimport Shares, is_numerator_df, odds_per_f, shares

cdef enum:
    MAX_ORDER = 100
    MAX_NODES = 400  # the slowest decay needs 240


cdef inline routine chi2_greatest_log_bf(const Block* block) noexcept nogil:
    """(y, df) -> `chi2_maximum`'s log g alone, since containers need a ufunc with one output."""
    cdef vec theta[VECTORS]
    cdef Block call
    bind2(&call, block.count, block.arg[0], block.arg[1], theta)
    add_output(&call, block.out[0])
    chi2_maximum(&call)


cdef inline vec greatest_gamma_factor(vec excess, vec df, vec inverse_df) noexcept nogil:
    """(y - df - df log(y / df)) / 2, from excess = max(y - df, 0). Where y / df overflows, y is all that counts."""
    cdef vec logarithms = df * log1p_normal(minimum(excess * inverse_df, 1e307))
    return 0.5 * maximum(excess - minimum(logarithms, DBL_MAX), 0)


cdef inline routine gamma_prior_maximum(const Block* block) noexcept nogil:
    """(y, df) -> the log Bayes factor for r = 0, at the best tau^2."""
    cdef vec inverse[VECTORS]
    cdef vec y, df
    cdef Py_ssize_t i
    for i in range(extent(block, 1)):
        inverse[i] = select(is_positive(get(block, 1, i)), minimum(splat(1) / get(block, 1, i), DBL_MAX), NAN)
    for i in range(block.count):
        look_ahead(block)
        y, df = select(at_least(get(block, 0, i), 0), get(block, 0, i), NAN), get(block, 1, i)
        put(block, 0, i, greatest_gamma_factor(maximum(y - df, 0), df, read(derived(inverse, block, 1), i)))


cdef inline routine pvalue_bound(const Block* block) noexcept nogil:
    """p -> -log(-e p log p) for p < 1 / e, else 0. It is the maximum above at df = 2, where y = -2 log p."""
    cdef Py_ssize_t i
    for i in range(block.count):
        look_ahead(block)
        put(block, 0, i, fma(-2, log(select(at_most(get(block, 0, i), 1), get(block, 0, i), NAN)), -2))
    for i in range(block.count):
        put(block, 0, i, greatest_gamma_factor(maximum(written(block, 0, i), 0), splat(2), splat(0.5)))


cdef inline vec tilted(vec y, vec share) noexcept nogil:
    """x = s y / 2, which is 0 for s = 0 even if y is infinite."""
    return select(at_least(y, 0), select(equal(share, 0), 0, 0.5 * (share * y)), NAN)


cdef inline void prepare_scale(const Block* block, vec* share, vec* logarithm, double most) noexcept nogil:
    """s and log(1 + tau^2), for the tau^2 in input 2; NaN unless 0 <= tau^2 <= most."""
    cdef vec tau2
    cdef Py_ssize_t i
    for i in range(extent(block, 2)):
        tau2 = select(at_least(get(block, 2, i), 0) & at_most(get(block, 2, i), most), get(block, 2, i), NAN)
        share[i], logarithm[i] = tau2 / (tau2 + 1.0), log1p(tau2)


cdef inline routine gamma_prior_factor(const Block* block) noexcept nogil:
    """(y, df, tau^2) -> the log Bayes factor for r = 0."""
    cdef vec share[VECTORS]
    cdef vec logarithm[VECTORS]
    cdef vec df, x, penalty
    cdef Py_ssize_t i
    prepare_scale(block, share, logarithm, DBL_MAX)
    for i in range(block.count):
        df, x = get(block, 1, i), tilted(get(block, 0, i), read(derived(share, block, 2), i))
        penalty = select(equal(x, INFINITY), 0, 0.25 * df * read(derived(logarithm, block, 2), i))
        put(block, 0, i, select(is_positive(df), 2.0 * fma(0.5, x, -penalty), NAN))


cdef inline vec log_moment_polynomial(vec a, vec r, vec x, vec w, vec rest) noexcept nogil:
    """log P_r, where rest = 1 - w. Each factor is divided by a typical one, so that nothing overflows."""
    cdef vec first = minimum(rest + x / a, 1e307)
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
    cdef vec a, r, x
    cdef Py_ssize_t i
    for i in range(block.count):
        look_ahead(block)
        a, r, x = get(block, 0, i), get(block, 1, i), get(block, 2, i)
        put(block, 0, i, log_moment_polynomial(a, r, x, splat(0), splat(1)))


cdef inline routine chi2_moment_factor(const Block* block) noexcept nogil:
    """(y, df, tau^2, r) -> the log Bayes factor."""
    cdef vec share[VECTORS]
    cdef vec logarithm[VECTORS]
    cdef vec a[VECTORS]
    cdef vec r[VECTORS]
    cdef vec x[VECTORS]
    cdef vec excess[VECTORS]
    cdef mask whole[VECTORS]
    cdef Column shape = shape_of(a, block, 1)
    cdef Block call
    cdef vec value
    cdef Py_ssize_t i
    prepare_scale(block, share, logarithm, 1e100)
    for i in range(block.count):
        r[i] = checked_order(get(block, 3, i), get(block, 1, i))
        x[i] = tilted(get(block, 0, i), read(derived(share, block, 2), i))
        whole[i] = ~less(floor(r[i]), r[i])
    bind3(&call, block.count, shape, varying(r), varying(x), block.out[0])
    add_output(&call, excess)
    call.ahead = block.ahead
    run_either(whole_kummer, kummer, &call, whole)
    for i in range(block.count):
        value = x[i] + select(equal(x[i], INFINITY), 0, written(block, 0, i))
        put(block, 0, i, fma(read(shape, i) + r[i], -read(derived(logarithm, block, 2), i), value))


cdef inline vec log_whole_gauss(vec a, vec r, vec c, vec w, vec rest) noexcept nogil:
    return fma(a + c + r, log1p_normal(w / rest), log_moment_polynomial(a, r, (a + c) * w, w, rest))


cdef inline routine whole_gauss(const Block* block) noexcept nogil:
    """(a, r, c, w, 1 - w) -> log 2F1(a + r, a + c; a; w), as do the next three."""
    cdef Py_ssize_t i
    for i in range(block.count):
        put(
            block, 0, i,
            log_whole_gauss(get(block, 0, i), get(block, 1, i), get(block, 2, i), get(block, 3, i), get(block, 4, i)),
        )


cdef inline routine series_gauss(const Block* block) noexcept nogil:
    cdef vec a, w
    cdef Sums sums
    cdef Py_ssize_t i
    for i in range(block.count):
        a, w = get(block, 0, i), get(block, 3, i)
        sums = positive_series(a, get(block, 1, i), (a + get(block, 2, i)) * w, w)
        put(block, 0, i, log1p_normal(sums.plain + sums.weighted / a))


cdef inline routine integral_gauss(const Block* block) noexcept nogil:
    """The mean of the function for a whole n = r + f at w (1 - v), over v ~ Beta(f, a + r) (DLMF 16.5.2).

    In log(v / (1 - v)) the integrand is a smooth bell, whose left tail falls as v^f with 3 < f < 4. The
    trapezoidal rule starts 12 below the peak and steps by 0.2.
    """
    cdef vec a, r, c, w, rest, n, f, start, odds, top, term, total, lost, value
    cdef Shares v
    cdef Py_ssize_t i
    cdef int k
    for i in range(block.count):
        a, r, c, w, rest = get(block, 0, i), get(block, 1, i), get(block, 2, i), get(block, 3, i), get(block, 4, i)
        n = floor(r) + 4.0
        f = n - r
        start = log_normal(f / (fma(a + c + n, w / rest, a + r) + n))
        top, total = log_moment_polynomial(a, n, (a + c) * w, w, rest), splat(0)
        for k in range(-60, MAX_NODES - 60):
            odds = exp(start + 0.2 * k)
            v = shares(odds)
            lost = w * v.part
            value = log_moment_polynomial(a, n, (a + c) * (w * v.rest), w * v.rest, rest + lost) - top
            value = fma(a + c + n, -log1p_normal(lost / rest), fma(a + n, -log1p_normal(odds), value))
            term = exp(fma(f, 0.2 * k, value))
            total = total + term
            if not any_lane(greater(term, (DBL_EPSILON / 8) * total)):
                break
        value = fma(f, start, log_normal(0.2 * total)) + (log_rising(a + r, f) - log_factorial(f - 1.0))
        put(block, 0, i, value + log_whole_gauss(a, n, c, w, rest))


cdef inline routine fractional_gauss(const Block* block) noexcept nogil:
    """By the series if its terms fall fast enough at SERIES_PEAK."""
    cdef mask slow[VECTORS]
    cdef vec late
    cdef Py_ssize_t i
    for i in range(block.count):
        late = get(block, 0, i) + <double>SERIES_PEAK
        slow[i] = greater(
            (late + get(block, 1, i)) * (late + get(block, 2, i)) * get(block, 3, i), late * (0.85 * SERIES_PEAK)
        )
    run_either(integral_gauss, series_gauss, block, slow)


cdef inline routine f_moment_factor(const Block* block) noexcept nogil:
    """(f, dfn, tau^2, r, dfd) -> the log Bayes factor."""
    cdef vec share[VECTORS]
    cdef vec logarithm[VECTORS]
    cdef vec a[VECTORS]
    cdef vec c[VECTORS]
    cdef vec r[VECTORS]
    cdef vec w[VECTORS]
    cdef vec rest[VECTORS]
    cdef mask whole[VECTORS]
    cdef Column shape = shape_of(a, block, 1)
    cdef Block call
    cdef Shares u
    cdef vec f, s
    cdef Py_ssize_t i
    prepare_scale(block, share, logarithm, 1e100)
    for i in range(block.count):
        look_ahead(block)
        f, s = get(block, 0, i), read(derived(share, block, 2), i)
        u = shares(select(at_least(f, 0), f * odds_per_f(get(block, 1, i), get(block, 4, i)), NAN))
        r[i] = checked_order(get(block, 3, i), get(block, 1, i))
        w[i], rest[i] = s * u.part, u.rest + u.part / (get(block, 2, i) + 1.0)
        whole[i] = ~less(floor(r[i]), r[i])
    bind3(&call, block.count, shape, varying(r), shape_of(c, block, 4), block.out[0])
    add_input(&call, varying(w))
    add_input(&call, varying(rest))
    run_either(whole_gauss, fractional_gauss, &call, whole)
    for i in range(block.count):
        put(block, 0, i, fma(read(shape, i) + r[i], -read(derived(logarithm, block, 2), i), written(block, 0, i)))
