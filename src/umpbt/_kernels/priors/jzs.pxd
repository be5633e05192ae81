# The two-sided Bayes factor of t or z under a Cauchy prior, for small samples; g_prior.pxd has the notation.
#
# With B = scale^2 / 2, the binomial series of G in u gives positive terms,
#
#     BF = (pi B)^(-1/2) sum_j (c + 1/2)_j u^j / j! m(j + 1/2),      m(q) = B exp(B) E_q(B),
#
# where E is the exponential integral. So m(1/2) = sqrt(pi B) erfcx(sqrt B), and m(q + 1) = B (1 - m(q)) / q
# (DLMF 8.19.12). That recurrence magnifies rounding by up to exp B, which limits B.

from libc.math cimport M_PI

from umpbt._kernels.priors.g_prior cimport Statistic, statistic
from umpbt._kernels.simd.abi cimport Block, reserve
from umpbt._kernels.simd.block cimport arguments, at, look_ahead, result, scratch
from umpbt._kernels.simd.elementary cimport log_normal
from umpbt._kernels.simd.vector cimport any_lane, at_most, fma, greater, less, mask, routine, select, splat, sqrt, vec
from umpbt._kernels.special.normal cimport erfc_excess

cdef enum:
    TERMS_PER_CHECK = 8


cdef struct Series:
    vec signal, share, b
    vec coefficient, m, total  # at the last term


cdef struct Step:
    # From term j - 1, whose m is at q, to term j.
    double q, inverse_q, inverse_j


cdef inline mask suits_series(const Statistic* x, vec scale) noexcept nogil:
    """There are about (c u + 30) / (1 - u) terms, and 800 of them cost as much as the trapezoidal rule."""
    cdef vec b = 0.5 * scale * scale
    return greater(b, 1e-6) & at_most(b, 10) & less(x.signal, 48) & less(x.signal + 30.0, 800.0 * x.rest)


cdef inline void add_terms(Series* series, const Step* steps) noexcept nogil:
    """The series is over, and its coefficient 0, once a term is 1e-14 of the sum."""
    cdef Series s = series[0]
    cdef vec ratio
    cdef int k
    for k in range(TERMS_PER_CHECK):
        ratio = s.b * steps[k].inverse_q
        s.m = fma(-ratio, s.m, ratio)
        s.coefficient = s.coefficient * (fma(s.share, steps[k].q, s.signal) * steps[k].inverse_j)
        s.total = fma(s.coefficient, s.m, s.total)
    series.m, series.total = s.m, s.total
    series.coefficient = select(greater(s.coefficient * s.m, 1e-14 * s.total), s.coefficient, 0)


cdef inline routine jzs_series(const Block* block) noexcept nogil:
    """(t, 1, df, 1/2, scale) -> the log Bayes factor. The unfinished series advance together, and share divisions."""
    root, dfn, dfd, _, scale = arguments(block)[:5]
    log_bf = result(block, 0)
    series = <Series*>reserve(block.workspace, block.count * sizeof(Series))
    unfinished = <Py_ssize_t*>scratch(block)
    cdef Step[TERMS_PER_CHECK] steps
    cdef Statistic t
    cdef vec b, m
    cdef double j = 0
    cdef Py_ssize_t i, k, before, count = block.count
    for i in range(block.count):
        look_ahead(block)
        t, b = statistic(at(root, i), at(dfn, i), at(dfd, i)), 0.5 * at(scale, i) * at(scale, i)
        m = sqrt(M_PI * b) / (erfc_excess(sqrt(b)) + 1.0)
        series[i], unfinished[i] = Series(t.signal, t.share, b, coefficient=splat(1), m=m, total=m), i
    while count:
        for k in range(TERMS_PER_CHECK):
            j += 1
            steps[k] = Step(q=j - 0.5, inverse_q=1 / (j - 0.5), inverse_j=1 / j)
        before, count = count, 0
        for k in range(before):
            unfinished[count] = i = unfinished[k]
            add_terms(&series[i], steps)
            count += any_lane(greater(series[i].coefficient, 0))
    for i in range(block.count):
        log_bf[i] = log_normal(series[i].total / sqrt(M_PI * series[i].b))
