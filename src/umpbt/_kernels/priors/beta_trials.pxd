# s successes and f failures under a Beta(a, b) prior, against p0. The posterior is Beta(a + s, b + f).
#
# With `height` and the divergence D as in special/beta_tail.pxd, Bayes's theorem at the posterior mean m gives
#
#     log BF = D(s, f; p0) - D(s, f; m) - D(a, b; m) + log height(a, b) - log height(a + s, b + f),
#
# whose terms stay small as the counts grow. One side multiplies that by the posterior's tail over the prior's.
# A far tail would cancel against it, so there BF is the posterior's Mills ratio (tail / density) over the prior's.

from libc.math cimport INFINITY, NAN

from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport (
    all_shared, arguments, at, bind, call, distinct, inputs, like, outputs, result, scratch, varies, varying,
)
from umpbt._kernels.simd.elementary cimport divergence, is_finite, log
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, equal, fabs, fma, greater, less, mask, maximum, minimum, routine, select, splat, vec,
)
from umpbt._kernels.special.beta_tail cimport beta_depth, beta_tail_at_gap, log_beta_height


cdef inline vec upper_half(vec x) noexcept nogil:
    """The first 26 bits, by Veltkamp's split."""
    cdef vec scaled = 134217729.0 * x
    return scaled - (scaled - x)


cdef inline vec surplus(vec s, vec f, vec p) noexcept nogil:
    """s - (s + f) p, with what the sum and the product round away (Dekker, Numer. Math. 18, 1971)."""
    cdef vec n = s + f, mean = n * p, n_high = upper_half(n), p_high = upper_half(p)
    cdef vec n_low = n - n_high, p_low = p - p_high
    cdef vec product_error = (((n_high * p_high - mean) + n_high * p_low) + n_low * p_high) + n_low * p_low
    return (s - mean) - fma(minimum(s, f) - (n - maximum(s, f)), p, product_error)


cdef inline vec deviance(vec s, vec f, vec p, vec q, vec gap) noexcept nogil:
    """`beta_depth` for counts that may be 0."""
    cdef vec n = s + f
    return select(equal(s, 0), -gap, divergence(s, n * p, -gap)) + select(equal(f, 0), gap, divergence(f, n * q, gap))


cdef inline routine beta_trials_log_bf(const Block* block) noexcept nogil:
    """(s, f, p0, a, b) -> the two-sided log BF. Over 1e290 failures count as endless, which keeps products finite."""
    s, f, p0, a, b = arguments(block)[:5]
    log_bf = result(block, 0)
    prior_height = scratch(block)
    cdef Column shapes = a if varies(a) else b  # shared only if both are
    cdef vec inverse, mean, rest, gap
    cdef mask endless
    cdef Py_ssize_t i
    for i in range(distinct(block, shapes)):
        prior_height[i] = log_beta_height(at(a, i), at(b, i))
    for i in range(block.count):
        gap = select(at_least(minimum(at(s, i), at(f, i)), 0), surplus(at(s, i), at(f, i), at(p0, i)), NAN)
        log_bf[i] = deviance(at(s, i), at(f, i), at(p0, i), 1.0 - at(p0, i), gap)
    for i in range(block.count):
        inverse = splat(1) / ((at(a, i) + at(s, i)) + (at(b, i) + at(f, i)))
        mean, rest = (at(a, i) + at(s, i)) * inverse, (at(b, i) + at(f, i)) * inverse
        gap = (at(s, i) * at(b, i) - at(f, i) * at(a, i)) * inverse
        log_bf[i] -= deviance(at(s, i), at(f, i), mean, rest, gap) + beta_depth(at(a, i), at(b, i), mean, rest, -gap)
    for i in range(block.count):
        log_bf[i] += at(like(prior_height, shapes), i) - log_beta_height(at(a, i) + at(s, i), at(b, i) + at(f, i))
        endless = greater(at(f, i), 1e290) & is_finite(at(s, i) + at(p0, i) + at(like(prior_height, shapes), i))
        log_bf[i] = select(endless, INFINITY, log_bf[i])


cdef inline routine mills_ratio(const Block* block) noexcept nogil:
    """(a, b, p, 1 - p, side, a - (a + b) p) -> the log of the beta tail beyond p, and of that over the density."""
    a, b, p, q = arguments(block)[:4]
    gap = arguments(block)[5]
    log_tail, log_ratio = result(block, 0), result(block, 1)
    cdef vec elasticity, depth
    cdef mask underflows
    cdef Py_ssize_t i
    beta_tail_at_gap(block)
    for i in range(block.count):
        elasticity = fabs(log_ratio[i])
        log_ratio[i], underflows = -log(elasticity), less(elasticity, 1e-290)
        if any_lane(underflows):
            depth = beta_depth(at(a, i), at(b, i), at(p, i), at(q, i), at(gap, i))
            log_ratio[i] = select(underflows, log_tail[i] + depth - log_beta_height(at(a, i), at(b, i)), log_ratio[i])


cdef inline routine beta_trials_one_sided(const Block* block) noexcept nogil:
    """(s, f, p0, a, b, side) -> log BF for the prior above p0 if side > 0, else below.

    NaN for a shape below 1e-3, at which the tails would lose too many digits.
    """
    s, f, p0, a, b, side = arguments(block)[:6]
    log_bf = result(block, 0)
    q0, gap, after_a, after_b = scratch(block), scratch(block), scratch(block), scratch(block)
    prior_tail, prior_ratio, tail, ratio = scratch(block), scratch(block), scratch(block), scratch(block)
    cdef bint one_prior = all_shared(inputs(p0, a, b, side))
    cdef Block prior
    cdef mask endless, near
    cdef Py_ssize_t i, j
    for i in range(block.count):
        q0[i], after_a[i], after_b[i] = 1.0 - at(p0, i), at(a, i) + at(s, i), at(b, i) + at(f, i)
        gap[i] = select(less(minimum(at(a, i), at(b, i)), 1e-3), NAN, surplus(at(a, i), at(b, i), at(p0, i)))
    bind(&prior, block, inputs(a, b, p0, varying(q0), side, varying(gap)), outputs(prior_tail, prior_ratio))
    prior.count = 1 if one_prior else block.count
    mills_ratio(&prior)
    call(beta_trials_log_bf, block, inputs(s, f, p0, a, b), outputs(log_bf))
    for i in range(block.count):
        gap[i] = select(is_finite(log_bf[i]), gap[i] + surplus(at(s, i), at(f, i), at(p0, i)), NAN)
    call(
        mills_ratio, block,
        inputs(varying(after_a), varying(after_b), p0, varying(q0), side, varying(gap)), outputs(tail, ratio),
    )
    for i in range(block.count):
        j = 0 if one_prior else i
        endless = equal(log_bf[i], INFINITY)
        near = greater(tail[i], -10) & greater(prior_tail[j], -10)
        log_bf[i] = select(near, log_bf[i] + (tail[i] - prior_tail[j]), ratio[i] - prior_ratio[j])
        log_bf[i] = select(endless, -INFINITY * at(side, i), log_bf[i])
