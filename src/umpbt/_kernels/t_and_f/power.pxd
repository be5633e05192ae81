# The upper tails of the non-central F and t distributions, as Poisson mixtures of beta tails:
#
#     S(first) = sum over k = first, first + 1, ... of poisson(k; mean) U_k,      U_k = I_{1-u}(c, a + k).
#
# F's tail is S(0) with mean = theta / 2. For t >= 0, t's is (S(0) + sign(theta) S(1/2)) / 2 with mean = theta^2 / 2.
# As in kummer.pxd, the terms are all summed if the largest comes early, and else sampled.

from libc.float cimport DBL_EPSILON
from libc.math cimport M_SQRT1_2, NAN

from umpbt._kernels.chi2.tail cimport shape_of
from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport (
    VECTORS, add_input, add_output, bind3, derived, extent, get, put, read, run_either, shared, varying, written,
)
from umpbt._kernels.simd.elementary cimport divergence, exp, is_finite, log_normal
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, copysign, fabs, fma, greater, less, mask, maximum, minimum, routine, select, splat, sqrt, vec,
)
from umpbt._kernels.special.gamma cimport log_poisson, log_stirling_factor
from umpbt._kernels.special.kummer cimport MOST_STRIDES, SERIES_PEAK, TERMS_PER_STRIDE, peak_offset
from umpbt._kernels.special.normal cimport erfc_excess
from umpbt._kernels.t_and_f.tail cimport odds_per_f, shares, t_tangent, tail_at_odds, upper_beta_tail

cdef enum:
    SAMPLES_BELOW = 17  # half a standard deviation apart, since U can be as steep as the Poisson weights
    SAMPLES_ABOVE = 20


cdef inline vec largest_term(vec a, vec c, vec odds, vec mean) noexcept nogil:
    """Its k: the mean while U is near 1, and the peak of Kummer's terms once U is a far tail."""
    cdef vec x = mean * shares(odds).part
    return maximum(mean, x + peak_offset(a, c, x))


cdef inline routine summed_mixture(const Block* block) noexcept nogil:
    """Each U exceeds the last by a beta density, and those have a simple ratio. `first` is shared."""
    cdef vec shape[VECTORS]
    cdef vec elasticity[VECTORS]
    cdef vec one = splat(1), first = get(block, 4, 0)
    cdef vec a, c, mean, part, term, rise, total, weight
    cdef Block call
    cdef double k
    cdef Py_ssize_t i
    for i in range(extent(block, 0)):
        shape[i] = get(block, 0, i) + first
    bind3(&call, block.count, derived(shape, block, 0), block.arg[1], block.arg[2], block.out[0])
    add_input(&call, shared(&one))
    add_output(&call, elasticity)
    upper_beta_tail(&call)
    for i in range(block.count):
        a, c, mean, k = get(block, 0, i), get(block, 1, i), get(block, 3, i), block.arg[4].data[0]
        part = shares(get(block, 2, i)).part
        term, total, rise = one, one, -elasticity[i] / (a + k)
        for _ in range(MOST_STRIDES):
            for _ in range(TERMS_PER_STRIDE):
                weight = mean * (1 / (k + 1))
                term = (term + rise) * weight
                rise = rise * (weight * part * (((a + k) + c) / (a + (k + 1))))
                total = total + term
                k += 1
            if not any_lane(greater(term, (DBL_EPSILON / 8) * total)):
                break
        put(block, 0, i, log_normal(total) + (written(block, 0, i) + log_poisson(first, mean)))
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
    Py_ssize_t count, Column a, Column c, vec* odds, vec* mean, double first, void* out
) noexcept nogil:
    """S(first)."""
    cdef mask late[VECTORS]
    cdef vec start = splat(first)
    cdef Block call
    cdef Py_ssize_t i
    for i in range(count):
        late[i] = greater(largest_term(read(a, i), read(c, i), odds[i], mean[i]), <double>SERIES_PEAK)
    bind3(&call, count, a, c, varying(odds), out)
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
    mixture(block.count, shape_of(a, block, 1), shape_of(c, block, 2), odds, mean, 0, block.out[0])
    for i in range(block.count):
        put(block, 0, i, minimum(written(block, 0, i), 1))


cdef inline routine t_power(const Block* block) noexcept nogil:
    """(t, df, theta) -> P(T > t), for |t| <= 1e150.

    Where t and theta differ in sign the two sums cancel, so the error is absolute. The bound
    P(Z > |theta|) keeps that noise from outlasting the tail itself.
    """
    cdef vec c[VECTORS]
    cdef vec odds[VECTORS]
    cdef vec mean[VECTORS]
    cdef vec odd[VECTORS]
    cdef vec a = splat(0.5), tangent, theta, size, value, bound
    cdef Column shape = shape_of(c, block, 1)
    cdef mask negative
    cdef Py_ssize_t i
    for i in range(block.count):
        tangent, size = t_tangent(get(block, 0, i), get(block, 1, i)), minimum(fabs(get(block, 2, i)), 1e154)
        odds[i], mean[i] = tangent * tangent, select(is_finite(get(block, 2, i)), 0.5 * size * size, NAN)
    mixture(block.count, shared(&a), shape, odds, mean, 0, block.out[0])
    mixture(block.count, shared(&a), shape, odds, mean, 0.5, odd)
    for i in range(block.count):
        negative = less(get(block, 0, i), 0)
        theta = select(negative, -get(block, 2, i), get(block, 2, i))
        bound = select(less(theta, 0), 0.5 * exp(-mean[i]) / (erfc_excess(fabs(theta) * M_SQRT1_2) + 1.0), 1)
        value = minimum(maximum(0.5 * (written(block, 0, i) + copysign(odd[i], theta)), 0), bound)
        put(block, 0, i, select(negative, 1.0 - value, value))
