# The central chi-squared tail and its inverse: erfc for one degree of freedom, else the gamma tail.

from libc.math cimport M_SQRT1_2, NAN

from umpbt._kernels.simd.abi cimport Block, Column, Kernel
from umpbt._kernels.simd.block cimport (
    VECTORS, add_output, bind3, derived, extent, get, put, run_either, shared, varying, written,
)
from umpbt._kernels.simd.elementary cimport is_positive, log1p_normal
from umpbt._kernels.simd.vector cimport at_least, equal, fma, mask, routine, select, splat, sqrt, vec
from umpbt._kernels.special.gamma_quantile cimport gamma_quantile
from umpbt._kernels.special.gamma_tail cimport gamma_tail
from umpbt._kernels.special.normal cimport erfc_excess, erfc_root


cdef inline vec halved(vec x) noexcept nogil:
    """x / 2, except that the least positive float64 stays as it is."""
    return select(equal(x, 5e-324), x, 0.5 * x)


cdef inline Column shape_of(vec* buffer, const Block* block, int k) noexcept nogil:
    """df / 2 for input k, or NaN where that is no valid df."""
    cdef Py_ssize_t i
    for i in range(extent(block, k)):
        buffer[i] = select(is_positive(get(block, k, i)), halved(get(block, k, i)), NAN)
    return derived(buffer, block, k)


cdef inline void by_df(const Block* block, Kernel one, Kernel other) noexcept nogil:
    cdef mask is_one[VECTORS]
    cdef Py_ssize_t i
    for i in range(block.count):
        is_one[i] = equal(get(block, 1, i), 1)
    run_either(one, other, block, is_one)


cdef inline routine logsf_by_erfc(const Block* block) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, erfc_excess(sqrt(get(block, 0, i)) * M_SQRT1_2))
    for i in range(block.count):
        put(block, 0, i, 0.0 - fma(0.5, get(block, 0, i), log1p_normal(written(block, 0, i))))


cdef inline routine logsf_by_gamma(const Block* block) noexcept nogil:
    cdef vec a[VECTORS]
    cdef vec x[VECTORS]
    cdef vec elasticity[VECTORS]
    cdef vec upper = splat(1)
    cdef Block call
    cdef Py_ssize_t i
    for i in range(block.count):
        x[i] = select(at_least(get(block, 0, i), 0), halved(get(block, 0, i)), NAN)
    bind3(&call, block.count, shape_of(a, block, 1), varying(x), shared(&upper), block.out[0])
    add_output(&call, elasticity)
    gamma_tail(&call)
    for i in range(block.count):
        put(block, 0, i, select(is_positive(get(block, 1, i)), written(block, 0, i) + 0.0, NAN))


cdef inline routine chi2_logsf(const Block* block) noexcept nogil:
    """(y, df) -> log P(Y > y)."""
    by_df(block, logsf_by_erfc, logsf_by_gamma)


cdef inline routine ilogsf_by_erfc(const Block* block) noexcept nogil:
    cdef Py_ssize_t i
    erfc_root(block)
    for i in range(block.count):
        put(block, 0, i, 2.0 * written(block, 0, i) * written(block, 0, i))


cdef inline routine ilogsf_by_gamma(const Block* block) noexcept nogil:
    cdef vec a[VECTORS]
    cdef vec upper = splat(1)
    cdef Block call
    cdef Py_ssize_t i
    bind3(&call, block.count, shape_of(a, block, 1), block.arg[0], shared(&upper), block.out[0])
    gamma_quantile(&call)
    for i in range(block.count):
        put(block, 0, i, 2.0 * written(block, 0, i))


cdef inline routine chi2_ilogsf(const Block* block) noexcept nogil:
    """(log p, df) -> the y with P(Y > y) = p."""
    by_df(block, ilogsf_by_erfc, ilogsf_by_gamma)
