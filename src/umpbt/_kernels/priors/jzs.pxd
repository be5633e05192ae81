# The two-sided Bayes factor of t or z under a Cauchy prior, for small samples; g_prior.pxd has the notation.
#
# With B = scale^2 / 2, the binomial series of G in u gives positive terms,
#
#     BF = (pi B)^(-1/2) sum_j (c + 1/2)_j u^j / j! m(j + 1/2),      m(q) = B exp(B) E_q(B),
#
# where E is the exponential integral. So m(1/2) = sqrt(pi B) erfcx(sqrt B), and m(q + 1) = B (1 - m(q)) / q
# (DLMF 8.19.12). That recurrence magnifies rounding by up to exp B, which limits B.

from libc.math cimport M_2_SQRTPI

from umpbt._kernels.priors.g_prior cimport Statistic, statistic
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport arguments, at, look_ahead, result, scratch
from umpbt._kernels.simd.elementary cimport log_normal
from umpbt._kernels.simd.vector cimport any_lane, at_most, fma, greater, less, mask, routine, select, splat, sqrt, vec
from umpbt._kernels.special.normal cimport erfc_excess

cdef enum:
    TERMS_PER_CHECK = 4


cdef inline mask suits_series(const Statistic* x, vec scale) noexcept nogil:
    """There are about (c u + 30) / (1 - u) terms, and 800 of them cost as much as the trapezoidal rule."""
    cdef vec b = 0.5 * scale * scale
    return greater(b, 1e-6) & at_most(b, 10) & less(x.signal, 48) & less(x.signal + 30.0, 800.0 * x.rest)


cdef inline vec sum_series(vec signal, vec share, vec b, vec m) noexcept nogil:
    """From m(1/2), until a term is 1e-14 of the sum."""
    cdef vec coefficient = splat(1), total = m, ratio
    cdef double q = 0.5, inverse
    while any_lane(greater(coefficient, 0)):
        for _ in range(TERMS_PER_CHECK):
            inverse = 1 / (q * (q + 0.5))
            ratio = b * ((q + 0.5) * inverse)
            m = fma(-ratio, m, ratio)
            coefficient = coefficient * (fma(share, q, signal) * (q * inverse))
            total = fma(coefficient, m, total)
            q += 1
        coefficient = select(greater(coefficient * m, 1e-14 * total), coefficient, 0)
    return total


cdef inline routine jzs_series(const Block* block) noexcept nogil:
    """(t, 1, df, 1/2, scale) -> the log Bayes factor."""
    root, dfn, dfd, _, scale = arguments(block)[:5]
    log_bf = result(block, 0)
    signal, share, b, unit, total = scratch(block), scratch(block), scratch(block), scratch(block), scratch(block)
    cdef Statistic t
    cdef Py_ssize_t i
    for i in range(block.count):
        look_ahead(block)
        t = statistic(at(root, i), at(dfn, i), at(dfd, i))
        signal[i], share[i], b[i] = t.signal, t.share, 0.5 * at(scale, i) * at(scale, i)
        unit[i] = sqrt(b[i]) * (2 / M_2_SQRTPI)
        total[i] = unit[i] / (erfc_excess(sqrt(b[i])) + 1.0)
    for i in range(block.count):
        total[i] = sum_series(signal[i], share[i], b[i], total[i])
    for i in range(block.count):
        log_bf[i] = log_normal(total[i] / unit[i])
