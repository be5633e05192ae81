# The upper tails of the non-central F and t distributions, as Poisson mixtures of beta tails:
#
#     S(first) = sum over k = first, first + 1, ... of poisson(k; mean) U_k,      U_k = I_{1-u}(c, a + k).
#
# F's tail is S(0) with mean = theta / 2. For t, theta >= 0, t's is (S(0) + S(1/2)) / 2 with mean = theta^2 / 2.
# As in kummer.pxd, the terms are all summed if the largest comes early, and else sampled.
# The tail of t that lies opposite to theta is an integral instead.

from libc.float cimport DBL_EPSILON
from libc.math cimport M_LN2, M_LOG2E, M_SQRT1_2, NAN

from umpbt._kernels.chi2.tail cimport shape_of
from umpbt._kernels.generated.coefficients cimport EXPM1, EXPM1_TERMS
from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport (
    VECTORS, add_input, add_output, bind3, derived, extent, get, is_shared, put, read, run_either, shared, varying,
    written,
)
from umpbt._kernels.simd.elementary cimport (
    divergence, exp, expm1_normal, hypot, is_finite, log, log_normal, nearest,
)
from umpbt._kernels.simd.polynomial cimport long_polynomial
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, equal, fabs, fma, greater, ldexp, less, mask, maximum, minimum, nowhere, routine, select, splat,
    sqrt, vec,
)
from umpbt._kernels.special.gamma cimport log_poisson, log_stirling_factor, poisson_exponent, poisson_normaliser
from umpbt._kernels.special.kummer cimport MOST_STRIDES, SERIES_PEAK, TERMS_PER_STRIDE, peak_offset
from umpbt._kernels.special.normal cimport erfc_excess
from umpbt._kernels.t_and_f.tail cimport is_denominator_df, odds_per_f, shares, t_tangent, tail_at_odds, upper_beta_tail

cdef enum:
    SAMPLES_BELOW = 17  # half a standard deviation apart, since U can be as steep as the Poisson weights
    SAMPLES_ABOVE = 20
    MOST_NODES = 48  # on each side of the integrand's peak


cdef inline vec largest_term(vec a, vec c, vec odds, vec mean) noexcept nogil:
    """Its k: the mean while U is near 1, and the peak of Kummer's terms once U is a far tail."""
    cdef vec x = mean * shares(odds).part
    return maximum(mean, x + peak_offset(a, c, x))


cdef inline routine summed_mixture(const Block* block) noexcept nogil:
    """Each U exceeds the last by a beta density, and those have a simple ratio. `first` is shared."""
    cdef vec shape[VECTORS]
    cdef vec log_tail[VECTORS]
    cdef vec elasticity[VECTORS]
    cdef vec one = splat(1), first = get(block, 4, 0), normaliser = poisson_normaliser(first)
    cdef vec a, c, mean, part, term, rise, total, weight, log_first
    cdef Block call
    cdef double k
    cdef Py_ssize_t i
    cdef bint one_tail = is_shared(block, 0) and is_shared(block, 1) and is_shared(block, 2)  # as for one design
    for i in range(extent(block, 0)):
        shape[i] = get(block, 0, i) + first
    bind3(&call, 1 if one_tail else block.count, derived(shape, block, 0), block.arg[1], block.arg[2], log_tail)
    add_input(&call, shared(&one))
    add_output(&call, elasticity)
    upper_beta_tail(&call)
    for i in range(block.count):
        a, c, mean, k = get(block, 0, i), get(block, 1, i), get(block, 3, i), block.arg[4].data[0]
        part = shares(get(block, 2, i)).part
        term, total, rise = one, one, -elasticity[0 if one_tail else i] / (a + k)
        for _ in range(MOST_STRIDES):
            for _ in range(TERMS_PER_STRIDE):
                weight = mean * (1 / (k + 1))
                term = (term + rise) * weight
                rise = rise * (weight * part * (((a + k) + c) / (a + (k + 1))))
                total = total + term
                k += 1
            if not any_lane(greater(term, (DBL_EPSILON / 8) * total)):
                break
        log_first = log_tail[0 if one_tail else i] + (poisson_exponent(first, mean) - normaliser)
        put(block, 0, i, log_normal(total) + log_first)
    for i in range(block.count):
        put(block, 0, i, exp(written(block, 0, i)))


cdef inline routine sampled_mixture(const Block* block) noexcept nogil:
    cdef vec centre[VECTORS]
    cdef vec shape[VECTORS]
    cdef vec log_tail[VECTORS]
    cdef vec one = splat(1), mean, step, k, log_weight
    cdef Py_ssize_t i
    cdef int n
    for i in range(block.count):
        centre[i] = largest_term(get(block, 0, i), get(block, 1, i), get(block, 2, i), get(block, 3, i))
        put(block, 0, i, splat(0))
    for n in range(-SAMPLES_BELOW, SAMPLES_ABOVE + 1):
        for i in range(block.count):
            shape[i] = get(block, 0, i) + fma(sqrt(centre[i]), 0.5 * n, centre[i])
        tail_at_odds(block.count, varying(shape), block.arg[1], block.arg[2], shared(&one), log_tail)
        for i in range(block.count):
            mean, step = get(block, 3, i), 0.5 * sqrt(centre[i])
            k = fma(step, <double>n, centre[i])
            log_weight = -divergence(k, mean, fma(step, <double>-n, mean - centre[i])) - log_stirling_factor(k)
            put(block, 0, i, fma(step, exp(log_weight + log_tail[i]), written(block, 0, i)))


cdef inline void mixture(
    Py_ssize_t count, Column a, Column c, Column odds, vec* mean, double first, void* out
) noexcept nogil:
    """S(first)."""
    cdef mask late[VECTORS]
    cdef vec start = splat(first)
    cdef Block call
    cdef Py_ssize_t i
    for i in range(count):
        late[i] = greater(largest_term(read(a, i), read(c, i), read(odds, i), mean[i]), <double>SERIES_PEAK)
    bind3(&call, count, a, c, odds, out)
    add_input(&call, varying(mean))
    add_input(&call, shared(&start))
    run_either(sampled_mixture, summed_mixture, &call, late)


cdef inline routine f_power(const Block* block) noexcept nogil:
    """(f, dfn, dfd, theta) -> P(F > f)."""
    cdef vec a[VECTORS]
    cdef vec c[VECTORS]
    cdef vec odds[VECTORS]
    cdef vec mean[VECTORS]
    cdef vec f, theta
    cdef Py_ssize_t i
    for i in range(block.count):
        f, theta = get(block, 0, i), get(block, 3, i)
        odds[i] = select(at_least(f, 0), f * odds_per_f(get(block, 1, i), get(block, 2, i)), NAN)
        mean[i] = select(at_least(theta, 0) & is_finite(theta), 0.5 * fabs(theta), NAN)
    mixture(block.count, shape_of(a, block, 1), shape_of(c, block, 2), varying(odds), mean, 0, block.out[0])
    for i in range(block.count):
        put(block, 0, i, minimum(written(block, 0, i), 1))


cdef inline routine t_mixture(const Block* block) noexcept nogil:
    """(t, df, theta) -> P(T > t), for t >= 0. The two sums would cancel for theta < 0."""
    cdef vec c[VECTORS]
    cdef vec odds[VECTORS]
    cdef vec mean[VECTORS]
    cdef vec odd[VECTORS]
    cdef vec a = splat(0.5), tangent, size
    cdef Column shape = shape_of(c, block, 1), squares = derived(odds, block, 0 if is_shared(block, 1) else 1)
    cdef Py_ssize_t i
    for i in range(block.count):
        tangent, size = t_tangent(get(block, 0, i), get(block, 1, i)), minimum(fabs(get(block, 2, i)), 1e154)
        odds[i], mean[i] = tangent * tangent, select(is_finite(get(block, 2, i)), 0.5 * size * size, NAN)
    mixture(block.count, shared(&a), shape, squares, mean, 0, block.out[0])
    mixture(block.count, shared(&a), shape, squares, mean, 0.5, odd)
    for i in range(block.count):
        put(block, 0, i, minimum(0.5 * (written(block, 0, i) + odd[i]), 1))


cdef inline vec exp_and_excess(vec x, vec* excess) noexcept nogil:
    """e^x and e^x - 1 - x, each with a small relative error. The first stops at e^-700."""
    cdef vec inside = minimum(maximum(x, -700), 700)
    cdef vec k = nearest(inside * M_LOG2E)
    cdef vec r = fma(k, -M_LN2, inside)
    cdef vec rest = r * r * long_polynomial(r, EXPM1, EXPM1_TERMS)
    cdef vec value = ldexp((rest + r) + 1.0, k)
    excess[0] = select(equal(k, 0), rest, (value - 1.0) - x)
    return value


cdef inline routine t_opposite(const Block* block) noexcept nogil:
    """The same for theta < 0, as the mean of P(Z > t S - theta), where S^2 is chi^2 / df.

    That is summed by the trapezoidal rule, outwards from its peak. The density of x = log S is
    df poisson(df / 2; df / 2) exp(df (x - (e^2x - 1) / 2)). Its left tail is long for few df, so the even steps
    are in v, where x = peak + v - expm1(-1.8 v) / 2. A search chose those two constants, and the three in the peak
    and the step, for the fewest nodes at an error of 1e-13: from 20 at many df to 40 at 0.1.
    """
    cdef vec df[VECTORS]
    cdef vec shift[VECTORS]
    cdef vec peak[VECTORS]
    cdef vec step[VECTORS]
    cdef vec growth[VECTORS]
    cdef vec stretch[VECTORS]  # expm1(-1.8 v)
    cdef vec z[VECTORS]
    cdef vec weight[VECTORS]
    cdef mask summing[VECTORS]  # each element stops by itself, whatever its neighbours do
    cdef vec t, shape, scale, pull, y, x, s, excess, term
    cdef mask unfinished
    cdef Py_ssize_t i
    cdef int side, k
    for i in range(block.count):
        # Beyond these caps, the tail is the normal one and 0, to the last digit.
        t, df[i], shift[i] = get(block, 0, i), minimum(get(block, 1, i), 1e24), minimum(-get(block, 2, i), 50)
        # With y = scale S, the integrand is about y^shape exp(-y^2 / 2 - pull y).
        shape, scale = df[i] + 0.6, hypot(t, sqrt(df[i]))
        pull = shift[i] * (t / scale)
        y = 2.0 * shape / (pull + sqrt(fma(pull, pull, 4.0 * shape)))
        peak[i], step[i] = log(y / scale), splat(0.42) / sqrt(fma(y, y, shape + 6.0))
        put(block, 0, i, splat(0))
    for side in range(-1, 2, 2):
        for i in range(block.count):
            growth[i] = expm1_normal((-1.8 * side) * step[i])
            stretch[i], summing[i] = growth[i] if side > 0 else splat(0), ~nowhere()
        for k in range(side > 0, MOST_NODES):
            for i in range(block.count):
                x = peak[i] + fma(step[i], <double>(side * k), -0.5 * stretch[i])
                s = exp_and_excess(x, &excess)
                z[i] = fma(get(block, 0, i), s, shift[i])
                weight[i] = fma(-df[i], fma(0.5 * (x + excess), x + excess, excess), -0.5 * z[i] * z[i])
            for i in range(block.count):
                weight[i] = exp(weight[i]) * fma(0.9, stretch[i], 1.9)  # times dx / dv
                stretch[i] = fma(stretch[i], growth[i], stretch[i] + growth[i])
            unfinished = nowhere()
            for i in range(block.count):
                term = weight[i] / (erfc_excess(z[i] * M_SQRT1_2) + 1.0)
                put(block, 0, i, written(block, 0, i) + select(summing[i], term, 0))
                summing[i] = summing[i] & greater(term, 1e-12 * written(block, 0, i))
                unfinished = unfinished | summing[i]
            if not any_lane(unfinished):
                break
    for i in range(block.count):
        shape = 0.5 * df[i]
        put(block, 0, i, written(block, 0, i) * (shape * step[i] * exp(log_poisson(shape, shape))))


cdef inline routine t_power(const Block* block) noexcept nogil:
    """(t, df, theta) -> P(T > t), for |t| <= 1e150. For t < 0 it is 1 less the other tail."""
    cdef vec size[VECTORS]
    cdef vec theta[VECTORS]
    cdef mask opposite[VECTORS]
    cdef Block call
    cdef Py_ssize_t i
    for i in range(block.count):
        size[i] = fabs(get(block, 0, i))
        theta[i] = select(less(get(block, 0, i), 0), -get(block, 2, i), get(block, 2, i))
        opposite[i] = less(theta[i], 0) & is_finite(theta[i]) & is_finite(size[i]) & is_denominator_df(get(block, 1, i))
    bind3(&call, block.count, derived(size, block, 0), block.arg[1], varying(theta), block.out[0])
    run_either(t_opposite, t_mixture, &call, opposite)
    for i in range(block.count):
        put(block, 0, i, select(less(get(block, 0, i), 0), 1.0 - written(block, 0, i), written(block, 0, i)))
