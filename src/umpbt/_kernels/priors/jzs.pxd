# The two-sided Bayes factor of t or z under a Cauchy prior, by Gauss-Laguerre's rule; g_prior.pxd has the notation.
#
# Let g = scale^2 / 2x, so that x has the gamma distribution of shape 1/2, and b = (1 - u) scale^2 / 2. Then
#
#     BF = (1 - u)^-c pi^(-1/2) int exp(-x) (x + b)^(-1/2) (1 - u x / (x + b))^c dx.
#
# Its logarithm falls at the rate 1 + (1/2 + c u) / b at 0, by which the nodes are divided. That puts the singularity
# b + 1/2 + c u to their left, so the rule is good where either b or c u is large.

from libc.math cimport M_2_SQRTPI

from umpbt._kernels.generated.expansions cimport (
    LONG_LAGUERRE_LOG_WEIGHTS, LONG_LAGUERRE_NODES, LONG_LAGUERRE_TERMS, SHORT_LAGUERRE_LOG_WEIGHTS,
    SHORT_LAGUERRE_NODES, SHORT_LAGUERRE_TERMS,
)
from umpbt._kernels.priors.g_prior cimport Statistic, log_both_halves, statistic
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport arguments, at, look_ahead, result, scratch
from umpbt._kernels.simd.elementary cimport exp, log1p_normal, log_normal
from umpbt._kernels.simd.vector cimport at_least, fma, greater, less, mask, routine, splat, sqrt, vec


cdef inline vec offset(const Statistic* x, vec scale) noexcept nogil:
    """b."""
    return 0.5 * x.rest * scale * scale


cdef inline void needs(const Statistic* x, vec scale, mask* few, mask* many) noexcept nogil:
    """Where the short rule, or else the long one, errs by under 1e-11 max(1, |log BF|), as measured.

    Far apart, c u and b leave mass near x = 1, at the prior's own peak, which the divided nodes never reach.
    """
    cdef vec b = offset(x, scale)
    cdef mask ordinary = greater(b, 1e-3) & less(b + x.signal + x.odds, 1e100)
    few[0] = ordinary & (at_least(b, 6.5) | at_least(x.signal, 48))
    many[0] = ordinary & (at_least(b, 1.7) | at_least(x.signal, 33)) & ~few[0]


cdef inline void laguerre(const Block* block, const double* nodes, const double* log_weights, int terms) noexcept nogil:
    """(t, 1, df, 1/2, scale) -> the log Bayes factor. Below, x is in units of b."""
    root, dfn, dfd, _, scale = arguments(block)[:5]
    log_bf = result(block, 0)
    b, unit, share, power = scratch(block), scratch(block), scratch(block), scratch(block)
    total, exponent, height = scratch(block), scratch(block), scratch(block)
    cdef Statistic t
    cdef vec x, inverse
    cdef Py_ssize_t i
    cdef int k
    for i in range(block.count):
        look_ahead(block)
        t = statistic(at(root, i), at(dfn, i), at(dfd, i))
        b[i], share[i], power[i], total[i] = offset(&t, at(scale, i)), t.share, t.signal / t.share, splat(0)
        unit[i] = splat(1) / (b[i] + t.signal + 0.5)
        log_bf[i] = log_both_halves(&t, splat(0), t.odds + 1.0)
    for k in range(terms):
        for i in range(block.count):
            x = unit[i] * nodes[k]
            inverse = splat(1) / (x + 1.0)
            exponent[i] = fma(power[i], log1p_normal(-share[i] * x * inverse), fma(-x, b[i], log_weights[k]))
            height[i] = sqrt(inverse)
        for i in range(block.count):
            total[i] = fma(exp(exponent[i]), height[i], total[i])
    for i in range(block.count):
        log_bf[i] += log_normal(total[i] * unit[i] * sqrt(b[i]) * (0.5 * M_2_SQRTPI))


cdef inline routine short_laguerre(const Block* block) noexcept nogil:
    laguerre(block, SHORT_LAGUERRE_NODES, SHORT_LAGUERRE_LOG_WEIGHTS, SHORT_LAGUERRE_TERMS)


cdef inline routine long_laguerre(const Block* block) noexcept nogil:
    laguerre(block, LONG_LAGUERRE_NODES, LONG_LAGUERRE_LOG_WEIGHTS, LONG_LAGUERRE_TERMS)
