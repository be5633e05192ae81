# Bessel quantities from the power series, with b = v + 1 and x = z^2 / 4:
#
#     F(b, x) = 0F1(; b; x) = sum_k x^k / (k! (b)_k) = Gamma(b) (z/2)^-v I_v(z).      (DLMF 10.25.2)
#
# With h = 1 / (b + 1), term k is term k - 1 times x h / (k + k (k - 2) h), so a common denominator leaves a
# polynomial in x h whose coefficients fit float64 for any b. The later terms have fitted weights, the same for
# every b, by which 28 terms do the work of 40.

from libc.math cimport M_LN2

from umpbt._kernels.generated.coefficients cimport (
    SERIES_REACH, SERIES_SLOPE, SERIES_STEP, SERIES_STEP_SLOPE, SERIES_TERMS,
)
from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport arguments, at, like, look_ahead, result, scratch, varies, varying
from umpbt._kernels.simd.elementary cimport log, log1p_normal
from umpbt._kernels.simd.vector cimport Output, equal, fma, routine, select, splat, vec
from umpbt._kernels.special.gamma cimport log_factorials

cdef enum:
    CHAINS = 4  # independent Horner chains, which the CPU overlaps


cdef struct Series:
    vec step  # h / 4
    vec scale
    vec coefficient[SERIES_TERMS]


cdef inline vec series_reach(vec b) noexcept nogil:
    """The largest z^2 for which the weights were fitted."""
    return fma(b, SERIES_SLOPE, SERIES_REACH)


cdef inline void prepare_series(Series* series, vec b) noexcept nogil:
    cdef vec h = splat(1) / (b + 1.0), product = splat(1)
    cdef int k
    for k in range(SERIES_TERMS, 1, -1):
        series.coefficient[k - 1] = product
        product = product * fma(h, SERIES_STEP_SLOPE[k], SERIES_STEP[k])
    series.coefficient[0] = product
    series.step = 0.25 * h
    series.scale = splat(0.25) / (b * product)


cdef inline vec series_excess(const Series* series, vec z2) noexcept nogil:
    """F - 1."""
    cdef vec w = z2 * series.step
    cdef vec w2 = w * w
    cdef vec w4 = w2 * w2
    cdef vec[CHAINS] chain
    cdef int k
    for k in range(CHAINS):
        chain[k] = series.coefficient[SERIES_TERMS - CHAINS + k]
    for k in range(SERIES_TERMS - CHAINS - 1, -1, -1):
        chain[k % CHAINS] = fma(chain[k % CHAINS], w4, series.coefficient[k])
    return z2 * (series.scale * fma(fma(chain[3], w, chain[2]), w2, fma(chain[1], w, chain[0])))


cdef inline routine sum_series(const Block* block, Column order, double shift, Column z2, Output excess) noexcept nogil:
    """F - 1, for b = order + shift."""
    cdef Series common, own
    cdef Py_ssize_t i
    if not varies(order) and block.count > 1:
        prepare_series(&common, at(order, 0) + shift)
        for i in range(block.count):
            look_ahead(block)
            excess[i] = series_excess(&common, at(z2, i))
    else:
        for i in range(block.count):
            prepare_series(&own, at(order, i) + shift)
            look_ahead(block)
            excess[i] = series_excess(&own, at(z2, i))


cdef inline routine series_log_0f1(const Block* block) noexcept nogil:
    """(b, z^2) -> log F."""
    b, z2 = arguments(block)[:2]
    value = result(block, 0)
    cdef Py_ssize_t i
    sum_series(block, b, 0, z2, value)
    for i in range(block.count):
        value[i] = log1p_normal(value[i])


cdef inline routine series_log_iv(const Block* block) noexcept nogil:
    """(v, z, scaled) -> log I_v(z) - scaled z."""
    v, z, scaled = arguments(block)[:3]
    value = result(block, 0)
    z2, factorial = scratch(block), scratch(block)
    cdef vec power
    cdef Py_ssize_t i
    for i in range(block.count):
        z2[i] = at(z, i) * at(z, i)
    sum_series(block, v, 1, varying(z2), value)
    log_factorials(block, v, factorial)
    for i in range(block.count):
        value[i] = fma(-at(scaled, i), at(z, i), log1p_normal(value[i]))
    for i in range(block.count):
        power = select(equal(at(v, i), 0), 0, at(v, i) * (log(at(z, i)) - M_LN2))
        value[i] += power - at(like(factorial, v), i)


cdef inline routine series_iv_ratio(const Block* block) noexcept nogil:
    """(v, z) -> I_{v+1}(z) / I_v(z) = z F(b + 1, x) / (2 b F(b, x))."""
    v, z = arguments(block)[:2]
    ratio = result(block, 0)
    z2, above = scratch(block), scratch(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        z2[i] = at(z, i) * at(z, i)
    sum_series(block, v, 2, varying(z2), above)
    sum_series(block, v, 1, varying(z2), ratio)
    for i in range(block.count):
        ratio[i] = at(z, i) / (at(v, i) + 1.0) * (fma(above[i], 0.5, 0.5) / (ratio[i] + 1.0))
