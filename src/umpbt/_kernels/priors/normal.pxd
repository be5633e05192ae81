# Bayes tests of a normal mean under a normal prior (example 6.25 of Shao's Mathematical Statistics).
#
# With the standard error s and the prior's deviation t, let h = sqrt(s^2 + t^2), v = s / h and w = t / h.
# The null lies z0 = (prior mean - mu0) / t prior deviations below the prior's mean, and z1 = w z + v z0
# posterior deviations below the posterior's, where z = (mean - mu0) / s. Then
#
#     log BF = log v + (z1^2 - z0^2) / 2            against mu = mu0,
#     log BF = logit Phi(z1) - logit Phi(z0)        against mu <= mu0.
#
# Both difference the squares through z1 - z0 = w z - z0 w^2 / (1 + v), which a sharp prior cannot cancel.
# The inputs are (mean, n, sigma, mu0, prior mean, t), in ranges where s^2 and t^2 stay normal numbers.

from libc.math cimport INFINITY, M_SQRT1_2, NAN

from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport all_shared, arguments, at, inputs, result, scratch
from umpbt._kernels.simd.elementary cimport MOST_SQUARABLE, exp, log, log1p_normal
from umpbt._kernels.simd.vector cimport (
    any_lane, copysign, equal, fabs, fma, greater, less, mask, maximum, minimum, routine, select, splat, sqrt, vec,
)
from umpbt._kernels.special.normal cimport erfc_excess


cdef struct Update:
    # z1 = z0 + step, where step = slope (mean - mu0) - pull = slope (mean - mu0) + kept - z0.
    vec z0, slope, kept, pull, spread


cdef inline Update update(vec n, vec sigma, vec mu0, vec prior_mean, vec t) noexcept nogil:
    cdef Update u
    cdef vec s_inverse = sqrt(n) / sigma
    cdef vec ratio = t * s_inverse
    u.spread = ratio * ratio
    cdef vec v = splat(1) / sqrt(u.spread + 1.0)
    cdef vec w = select(equal(t, INFINITY), 1, ratio * v)
    u.z0 = (prior_mean - mu0) / t
    u.slope = w * s_inverse
    u.kept = v * u.z0
    u.pull = u.z0 * w * w / (v + 1.0)
    return u


cdef inline vec logit_excess(vec z) noexcept nogil:
    """|logit Phi(z)| - z^2 / 2."""
    cdef vec half_square = 0.5 * z * z
    return log1p_normal(fma(2, erfc_excess(fabs(z) * M_SQRT1_2), 1.0 - exp(-half_square)))


cdef inline vec logit_phi(vec z, vec excess) noexcept nogil:
    return copysign(fma(0.5 * z, z, excess), z)


cdef inline routine normal_log_odds(const Block* block) noexcept nogil:
    """(a, b, t) -> logit Phi((a - b) / t)."""
    a, b, t = arguments(block)[:3]
    log_odds = result(block, 0)
    cdef vec z
    cdef Py_ssize_t i
    for i in range(block.count):
        z = (at(a, i) - at(b, i)) / at(t, i)
        log_odds[i] = logit_phi(z, logit_excess(z))


cdef inline routine normal_point_null(const Block* block) noexcept nogil:
    """-> log BF."""
    mean, n, sigma, mu0, prior_mean, t = arguments(block)[:6]
    log_bf = result(block, 0)
    cdef bint one_prior = all_shared(inputs(n, sigma, mu0, prior_mean, t))
    cdef Update u
    cdef vec moved, log_v = splat(0)
    cdef Py_ssize_t i
    for i in range(block.count):
        if i == 0 or not one_prior:
            u = update(at(n, i), at(sigma, i), at(mu0, i), at(prior_mean, i), at(t, i))
            log_v = -0.5 * log1p_normal(u.spread)
        moved = u.slope * (at(mean, i) - at(mu0, i))
        log_bf[i] = fma(0.5 * (moved - u.pull), moved + (u.kept + u.z0), log_v)


cdef inline routine normal_one_sided(const Block* block) noexcept nogil:
    """-> log BF, and the log of the posterior odds for mu > mu0."""
    mean, n, sigma, mu0, prior_mean, t = arguments(block)[:6]
    log_bf, log_odds = result(block, 0), result(block, 1)
    z0, z1, step, excess1 = scratch(block), scratch(block), scratch(block), scratch(block)
    cdef bint one_prior = all_shared(inputs(n, sigma, mu0, prior_mean, t))
    cdef Update u
    cdef vec moved, same_side, excess0 = splat(0)
    cdef Py_ssize_t i
    for i in range(block.count):
        if i == 0 or not one_prior:
            u = update(at(n, i), at(sigma, i), at(mu0, i), at(prior_mean, i), at(t, i))
        moved = u.slope * (at(mean, i) - at(mu0, i))
        z0[i], z1[i], step[i] = u.z0, moved + u.kept, moved - u.pull
    for i in range(block.count):
        excess1[i] = logit_excess(z1[i])
    for i in range(block.count):
        if i == 0 or not one_prior:
            excess0 = logit_excess(z0[i])
        log_odds[i] = logit_phi(z1[i], excess1[i])
        same_side = copysign(splat(1), z1[i]) * fma(0.5 * step[i], z1[i] + z0[i], excess1[i] - excess0)
        log_bf[i] = select(greater(z1[i] * z0[i], 0), same_side, log_odds[i] - logit_phi(z0[i], excess0))


cdef inline vec scaled_log_phi(vec z) noexcept nogil:
    """log Phi(z) + min(z, 0)^2 / 2. Beyond the cap on `erfc_excess` it falls as -log |z|."""
    cdef vec x = fabs(z) * M_SQRT1_2
    cdef vec tail = splat(0.5) / (erfc_excess(x) + 1.0)
    return log(select(greater(z, 0), fma(-tail, exp(-x * x), 1), tail / maximum(x * 1e-200, 1)))


cdef inline routine normal_prior_factor(const Block* block) noexcept nogil:
    """(z, side, prior mean, t), in standard errors from mu0 -> log BF against mu = mu0; NaN where squares overflow.

    A side of 1 or -1 keeps that part of the prior, which multiplies the Bayes factor by Phi(side z1) / Phi(side z0).
    """
    z, side, prior_mean, t = arguments(block)[:4]
    log_bf = result(block, 0)
    cdef bint one_prior = all_shared(inputs(side, prior_mean, t))
    cdef Update u
    cdef vec one = splat(1), penalty = splat(NAN), prior_phi = splat(NAN), moved, squares, z0, z1, sided
    cdef mask valid
    cdef Py_ssize_t i
    for i in range(block.count):
        if i == 0 or not one_prior:
            u = update(one, one, splat(0), at(prior_mean, i), at(t, i))
            valid = greater(at(t, i), 1 / MOST_SQUARABLE) & less(maximum(at(t, i), fabs(u.z0)), MOST_SQUARABLE)
            penalty = select(valid, 0.5 * log1p_normal(u.spread), NAN)
            if any_lane(~equal(at(side, i), 0)):
                prior_phi = scaled_log_phi(at(side, i) * u.z0)
        moved = u.slope * at(z, i)
        squares = 0.5 * (moved - u.pull) * (moved + (u.kept + u.z0))
        if any_lane(~equal(at(side, i), 0)):
            z0, z1 = at(side, i) * u.z0, at(side, i) * (moved + u.kept)
            sided = 0.5 * (maximum(z1, 0) * maximum(z1, 0) - maximum(z0, 0) * maximum(z0, 0))
            sided = select(greater(minimum(z0, z1), 0), squares, sided) + (scaled_log_phi(z1) - prior_phi)
            squares = select(equal(at(side, i), 0), squares, sided)
        log_bf[i] = squares - penalty
