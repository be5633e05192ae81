# The upper tails of the non-central F and t distributions, as Poisson mixtures of beta tails:
#
#     S(first) = sum over k = first, first + 1, ... of poisson(k; mean) U_k,      U_k = I_{1-u}(c, a + k).
#
# F's tail is S(0) with mean = theta / 2. For t, theta >= 0, t's is (S(0) + S(1/2)) / 2 with mean = theta^2 / 2.
# As in special/kummer.pxd, the terms are all summed if the largest comes early, and else sampled.
# The tail of t that lies opposite to theta is an integral instead.

from libc.float cimport DBL_EPSILON
from libc.math cimport M_LN2, M_LOG2E, M_SQRT1_2, NAN

from umpbt._kernels.chi2.tail cimport half_df
from umpbt._kernels.generated.coefficients cimport EXPM1, EXPM1_TERMS
from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport (
    arguments, at, bind, call, distinct, inputs, like, masks, outputs, result, run_either, scratch, shared, varies,
    varying,
)
from umpbt._kernels.simd.elementary cimport divergence, exp, expm1_normal, hypot, is_finite, log, log_normal, nearest
from umpbt._kernels.simd.polynomial cimport long_polynomial
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, equal, fabs, fma, greater, lane, ldexp, less, mask, maximum, minimum, nowhere, routine, select,
    splat, sqrt, vec,
)
from umpbt._kernels.special.gamma cimport log_poisson, log_stirling_factor, poisson_exponent, poisson_normaliser
from umpbt._kernels.special.kummer cimport MOST_STRIDES, SERIES_PEAK, TERMS_PER_STRIDE, peak_offset
from umpbt._kernels.special.normal cimport erfc_excess
from umpbt._kernels.t_and_f.tail cimport is_denominator_df, odds_per_f, shares, t_tangent, upper_beta_tail

cdef enum:
    SAMPLES_BELOW = 17  # half a standard deviation apart, since U can be as steep as the Poisson weights
    SAMPLES_ABOVE = 20
    MOST_NODES = 48  # on each side of the integrand's peak


cdef inline vec largest_term(vec a, vec c, vec odds, vec mean) noexcept nogil:
    """Its k: the mean while U is near 1, and the peak of Kummer's terms once U is a far tail."""
    cdef vec x = mean * shares(odds).part
    return maximum(mean, x + peak_offset(a, c, x))


cdef inline vec mixture_series(vec a, vec c, vec part, vec mean, double k, vec elasticity) noexcept nogil:
    """S(k) over its first term. Each U exceeds the last by a beta density, and those have a simple ratio."""
    cdef vec term = splat(1), total = splat(1), rise = -elasticity / (a + k), weight
    for _ in range(MOST_STRIDES):
        for _ in range(TERMS_PER_STRIDE):
            weight = mean * (1 / (k + 1))
            term = (term + rise) * weight
            rise = rise * (weight * part * (((a + k) + c) / (a + (k + 1))))
            total = total + term
            k += 1
        if not any_lane(greater(term, (DBL_EPSILON / 8) * total)):
            break
    return total


cdef inline routine summed_mixture(const Block* block) noexcept nogil:
    a, c, odds, mean, shared_first = arguments(block)[:5]
    value = result(block, 0)
    shape, log_tail, elasticity = scratch(block), scratch(block), scratch(block)
    cdef Column tails = a if varies(a) else c if varies(c) else odds  # shared only if all are, as for one design
    cdef vec one = splat(1), first = at(shared_first, 0), normaliser = poisson_normaliser(first), part, total, log_first
    cdef Block first_tail
    cdef Py_ssize_t i
    for i in range(distinct(block, a)):
        shape[i] = at(a, i) + first
    bind(&first_tail, block, inputs(like(shape, a), c, odds, shared(&one)), outputs(log_tail, elasticity))
    first_tail.count = distinct(block, tails)
    upper_beta_tail(&first_tail)
    for i in range(block.count):
        part = shares(at(odds, i)).part
        total = mixture_series(at(a, i), at(c, i), part, at(mean, i), lane(first, 0), at(like(elasticity, tails), i))
        log_first = at(like(log_tail, tails), i) + (poisson_exponent(first, at(mean, i)) - normaliser)
        value[i] = log_normal(total) + log_first
    for i in range(block.count):
        value[i] = exp(value[i])


cdef inline routine sampled_mixture(const Block* block) noexcept nogil:
    a, c, odds, mean = arguments(block)[:4]
    total = result(block, 0)
    centre, shape, log_tail, elasticity = scratch(block), scratch(block), scratch(block), scratch(block)
    cdef vec one = splat(1), step, k, gap, log_weight
    cdef int n
    cdef Py_ssize_t i
    for i in range(block.count):
        centre[i], total[i] = largest_term(at(a, i), at(c, i), at(odds, i), at(mean, i)), splat(0)
    for n in range(-SAMPLES_BELOW, SAMPLES_ABOVE + 1):
        for i in range(block.count):
            shape[i] = at(a, i) + fma(sqrt(centre[i]), 0.5 * n, centre[i])
        call(upper_beta_tail, block, inputs(varying(shape), c, odds, shared(&one)), outputs(log_tail, elasticity))
        for i in range(block.count):
            step = 0.5 * sqrt(centre[i])
            k, gap = fma(step, <double>n, centre[i]), fma(step, <double>-n, at(mean, i) - centre[i])
            log_weight = -divergence(k, at(mean, i), gap) - log_stirling_factor(k)
            total[i] = fma(step, exp(log_weight + log_tail[i]), total[i])


cdef inline routine mixture(const Block* block) noexcept nogil:
    """(a, c, odds, mean, first) -> S(first), for a shared `first`."""
    a, c, odds, mean = arguments(block)[:4]
    late = masks(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        late[i] = greater(largest_term(at(a, i), at(c, i), at(odds, i), at(mean, i)), <double>SERIES_PEAK)
    run_either(sampled_mixture, summed_mixture, block, late)


cdef inline routine f_power(const Block* block) noexcept nogil:
    """(f, dfn, dfd, theta) -> P(F > f)."""
    f, dfn, dfd, theta = arguments(block)[:4]
    power = result(block, 0)
    odds, mean = scratch(block), scratch(block)
    cdef vec zero = splat(0)
    cdef Py_ssize_t i
    a, c = half_df(block, dfn), half_df(block, dfd)
    for i in range(block.count):
        odds[i] = select(at_least(at(f, i), 0), at(f, i) * odds_per_f(at(dfn, i), at(dfd, i)), NAN)
        mean[i] = select(at_least(at(theta, i), 0) & is_finite(at(theta, i)), 0.5 * fabs(at(theta, i)), NAN)
    call(mixture, block, inputs(a, c, varying(odds), varying(mean), shared(&zero)), outputs(power))
    for i in range(block.count):
        power[i] = minimum(power[i], 1)


cdef inline routine t_mixture(const Block* block) noexcept nogil:
    """(t, df, theta) -> P(T > t), for t >= 0. The two sums would cancel for theta < 0."""
    t, df, theta = arguments(block)[:3]
    power = result(block, 0)
    odds, mean, even, odd = scratch(block), scratch(block), scratch(block), scratch(block)
    cdef vec zero = splat(0), half = splat(0.5), tangent, size
    cdef Py_ssize_t i
    c, squares = half_df(block, df), like(odds, df if varies(df) else t)
    for i in range(block.count):
        tangent, size = t_tangent(at(t, i), at(df, i)), minimum(fabs(at(theta, i)), 1e154)  # its square is finite
        odds[i], mean[i] = tangent * tangent, select(is_finite(at(theta, i)), 0.5 * size * size, NAN)
    call(mixture, block, inputs(shared(&half), c, squares, varying(mean), shared(&zero)), outputs(even))
    call(mixture, block, inputs(shared(&half), c, squares, varying(mean), shared(&half)), outputs(odd))
    for i in range(block.count):
        power[i] = minimum(0.5 * (even[i] + odd[i]), 1)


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
    t, given_df, theta = arguments(block)[:3]
    total = result(block, 0)
    df, shift, peak, step = scratch(block), scratch(block), scratch(block), scratch(block)
    growth, z, weight = scratch(block), scratch(block), scratch(block)
    stretch = scratch(block)  # expm1(-1.8 v)
    summing = masks(block)  # each element stops by itself, whatever its neighbours do
    cdef vec shape, scale, pull, y, x, s, excess, term
    cdef mask unfinished
    cdef Py_ssize_t i
    cdef int side, k
    for i in range(block.count):
        # Beyond these caps, the tail is the normal one and 0, to the last digit.
        df[i], shift[i] = minimum(at(given_df, i), 1e24), minimum(-at(theta, i), 50)
        # With y = scale S, the integrand is about y^shape exp(-y^2 / 2 - pull y).
        shape, scale = df[i] + 0.6, hypot(at(t, i), sqrt(df[i]))
        pull = shift[i] * (at(t, i) / scale)
        y = 2.0 * shape / (pull + sqrt(fma(pull, pull, 4.0 * shape)))
        peak[i], step[i] = log(y / scale), splat(0.42) / sqrt(fma(y, y, shape + 6.0))
        total[i] = splat(0)
    for side in range(-1, 2, 2):
        for i in range(block.count):
            growth[i] = expm1_normal((-1.8 * side) * step[i])
            stretch[i], summing[i] = growth[i] if side > 0 else splat(0), ~nowhere()
        for k in range(side > 0, MOST_NODES):
            for i in range(block.count):
                x = peak[i] + fma(step[i], <double>(side * k), -0.5 * stretch[i])
                s = exp_and_excess(x, &excess)
                z[i] = fma(at(t, i), s, shift[i])
                weight[i] = fma(-df[i], fma(0.5 * (x + excess), x + excess, excess), -0.5 * z[i] * z[i])
            for i in range(block.count):
                weight[i] = exp(weight[i]) * fma(0.9, stretch[i], 1.9)  # times dx / dv
                stretch[i] = fma(stretch[i], growth[i], stretch[i] + growth[i])
            unfinished = nowhere()
            for i in range(block.count):
                term = weight[i] / (erfc_excess(z[i] * M_SQRT1_2) + 1.0)
                total[i] += select(summing[i], term, 0)
                summing[i] = summing[i] & greater(term, 1e-12 * total[i])
                unfinished = unfinished | summing[i]
            if not any_lane(unfinished):
                break
    for i in range(block.count):
        shape = 0.5 * df[i]
        total[i] *= shape * step[i] * exp(log_poisson(shape, shape))


cdef inline routine t_power(const Block* block) noexcept nogil:
    """(t, df, theta) -> P(T > t), for |t| <= 1e150. For t < 0 it is 1 less the other tail."""
    t, df, theta = arguments(block)[:3]
    power = result(block, 0)
    size, shift = scratch(block), scratch(block)
    opposite = masks(block)
    cdef Block mirrored
    cdef Py_ssize_t i
    for i in range(block.count):
        size[i], shift[i] = fabs(at(t, i)), select(less(at(t, i), 0), -at(theta, i), at(theta, i))
        opposite[i] = less(shift[i], 0) & is_finite(shift[i]) & is_finite(size[i]) & is_denominator_df(at(df, i))
    bind(&mirrored, block, inputs(varying(size), df, varying(shift)), outputs(power))
    run_either(t_opposite, t_mixture, &mirrored, opposite)
    for i in range(block.count):
        power[i] = select(less(at(t, i), 0), 1.0 - power[i], power[i])
