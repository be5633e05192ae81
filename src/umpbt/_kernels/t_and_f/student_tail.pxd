# P(|T| > t) on df degrees of freedom, for odds t^2 / df up to TAIL_ODDS.
#
# With L = log(1 + odds) and D = s L / 2, the tail is near erfc sqrt D: that is the first term of DiDonato and
# Morris's expansion of the beta tail (ACM TOMS 18, 1992) if s = df - 1/2. A polynomial G, as in
# special/df_bands.pxd, fits all the rest:
#
#     P(|T| > t) = exp(-D) (erfcx(sqrt D) + G(L, df) sqrt(D) / s).

from umpbt._kernels.generated.student_fits cimport (
    FEW_CENTRE, FEW_SHIFT, FEW_TAIL_ROWS, MANY_TAIL_ROWS, TAIL_CENTRE, few_tail_rows, many_tail_rows,
)
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport arguments, at, distinct, like, result, scratch
from umpbt._kernels.simd.elementary cimport log1p_normal
from umpbt._kernels.simd.vector cimport routine, splat, sqrt, vec
from umpbt._kernels.special.df_bands cimport Band, sum_fit
from umpbt._kernels.special.normal cimport erfc_excess


cdef inline void fit_student_tail(const Block* block, Band band) noexcept nogil:
    """(df, odds) -> log P(|T| > t)."""
    df, odds = arguments(block)[:2]
    log_tail = result(block, 0)
    inverse, y = scratch(block), scratch(block)
    x, root, rest, excess = scratch(block), scratch(block), scratch(block), scratch(block)
    cdef vec level, gain
    cdef Py_ssize_t i
    for i in range(distinct(block, df)):
        inverse[i] = splat(1) / (at(df, i) + band.shift)
        y[i] = inverse[i] - FEW_CENTRE if band.few else inverse[i]
    for i in range(block.count):
        level = log1p_normal(at(odds, i))
        x[i], log_tail[i] = level - TAIL_CENTRE, -0.5 * (at(df, i) + band.shift) * level
    for i in range(block.count):
        root[i] = sqrt(-log_tail[i])
    for i in range(block.count):
        excess[i] = erfc_excess(root[i])
    if band.few:
        sum_fit(block, few_tail_rows, FEW_TAIL_ROWS, x, like(y, df), rest)
    else:
        sum_fit(block, many_tail_rows, MANY_TAIL_ROWS, x, like(y, df), rest)
    for i in range(block.count):  # the bracket is (1 + gain) / (1 + excess)
        gain = rest[i] * (root[i] * at(like(inverse, df), i)) * (excess[i] + 1.0)
        excess[i] = (excess[i] - gain) / (gain + 1.0)
    for i in range(block.count):
        log_tail[i] -= log1p_normal(excess[i])


cdef inline routine few_df_tail(const Block* block) noexcept nogil:
    fit_student_tail(block, Band(True, FEW_SHIFT))


cdef inline routine many_df_tail(const Block* block) noexcept nogil:
    fit_student_tail(block, Band(False, -0.5))
