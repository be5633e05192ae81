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

from libc.math cimport INFINITY, M_SQRT1_2

from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport VECTORS, get, put, shared_from, written
from umpbt._kernels.simd.elementary cimport exp, log1p_normal
from umpbt._kernels.simd.vector cimport copysign, equal, fabs, fma, greater, routine, select, splat, sqrt, vec
from umpbt._kernels.special.normal cimport erfc_excess


cdef struct Update:
    # z1 = z0 + step, where step = slope (mean - mu0) - pull = slope (mean - mu0) + kept - z0.
    vec z0, slope, kept, pull, spread


cdef inline Update update(const Block* block, Py_ssize_t i) noexcept nogil:
    cdef Update u
    cdef vec s_inverse = sqrt(get(block, 1, i)) / get(block, 2, i), t = get(block, 5, i)
    cdef vec ratio = t * s_inverse
    u.spread = ratio * ratio
    cdef vec v = splat(1) / sqrt(u.spread + 1.0)
    cdef vec w = select(equal(t, INFINITY), 1, ratio * v)
    u.z0 = (get(block, 4, i) - get(block, 3, i)) / t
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
    cdef vec z
    cdef Py_ssize_t i
    for i in range(block.count):
        z = (get(block, 0, i) - get(block, 1, i)) / get(block, 2, i)
        put(block, 0, i, logit_phi(z, logit_excess(z)))


cdef inline routine normal_point_null(const Block* block) noexcept nogil:
    """-> log BF."""
    cdef bint varies = not shared_from(block, 1)
    cdef Update u
    cdef vec moved, log_v = splat(0)
    cdef Py_ssize_t i
    for i in range(block.count):
        if i == 0 or varies:
            u = update(block, i)
            log_v = -0.5 * log1p_normal(u.spread)
        moved = u.slope * (get(block, 0, i) - get(block, 3, i))
        put(block, 0, i, fma(0.5 * (moved - u.pull), moved + (u.kept + u.z0), log_v))


cdef inline routine normal_one_sided(const Block* block) noexcept nogil:
    """-> log BF, and the log of the posterior odds for mu > mu0."""
    cdef bint varies = not shared_from(block, 1)
    cdef vec z0[VECTORS]
    cdef vec excess1[VECTORS]
    cdef Update u
    cdef vec moved, z1, log_odds, same_side, excess0 = splat(0)
    cdef Py_ssize_t i
    for i in range(block.count):
        if i == 0 or varies:
            u = update(block, i)
        moved = u.slope * (get(block, 0, i) - get(block, 3, i))
        z0[i] = u.z0
        put(block, 0, i, moved - u.pull)
        put(block, 1, i, moved + u.kept)
    for i in range(block.count):
        excess1[i] = logit_excess(written(block, 1, i))
    for i in range(block.count):
        if i == 0 or varies:
            excess0 = logit_excess(z0[i])
        z1 = written(block, 1, i)
        log_odds = logit_phi(z1, excess1[i])
        same_side = copysign(splat(1), z1) * fma(0.5 * written(block, 0, i), z1 + z0[i], excess1[i] - excess0)
        put(block, 0, i, select(greater(z1 * z0[i], 0), same_side, log_odds - logit_phi(z0[i], excess0)))
        put(block, 1, i, log_odds)
