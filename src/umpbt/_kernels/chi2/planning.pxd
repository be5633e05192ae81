# The non-centrality, and then the sample size, at which a chi-squared test reaches a given power.

from umpbt._kernels.chi2.power cimport ncx2_sf
from umpbt._kernels.roots.brent cimport find_root, widen_up
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport VECTORS, add_input, bind3, get, put, run_where, shared, varying, written
from umpbt._kernels.simd.elementary cimport log1p, nearest
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, equal, fabs, floor, fma, less, mask, maximum, nowhere, routine, select, splat, sqrt, vec,
)


cdef inline routine power_residual(const Block* block) noexcept nogil:
    """(theta, critical, df, power) -> the power at theta, relative to the one wanted, less 1."""
    cdef Block call
    cdef Py_ssize_t i
    bind3(&call, block.count, block.arg[1], block.arg[2], block.arg[0], block.out[0])
    ncx2_sf(&call)
    for i in range(block.count):
        put(block, 0, i, (written(block, 0, i) - get(block, 3, i)) / maximum(get(block, 3, i), 1e-300))


cdef inline routine ncx2_noncentrality(const Block* block) noexcept nogil:
    """(critical, df, power) -> the least theta with that power, for critical >= df.

    The bracket comes from P(Y <= df + theta - 2 sqrt((df + 2 theta) t)) <= exp(-t) (Birgé, 2001).
    """
    cdef vec upper[VECTORS]
    cdef vec zero = splat(0), t, excess
    cdef mask unsolved = nowhere()
    cdef Block call
    cdef Py_ssize_t i
    for i in range(block.count):
        t, excess = -log1p(-get(block, 2, i)), get(block, 0, i) - get(block, 1, i)
        upper[i] = widen_up(excess + 4.0 * (t + sqrt(t) * sqrt(fma(0.25, get(block, 1, i), fma(0.5, excess, t)))))
    bind3(&call, block.count, shared(&zero), varying(upper), block.arg[0], block.out[0])
    add_input(&call, block.arg[1])
    add_input(&call, block.arg[2])
    find_root(power_residual, &call)
    for i in range(block.count):
        unsolved |= ~equal(written(block, 0, i), written(block, 0, i))
    if any_lane(unsolved):  # there is no root where the size is enough
        bind3(&call, block.count, block.arg[0], block.arg[1], shared(&zero), upper)
        ncx2_sf(&call)
        for i in range(block.count):
            put(block, 0, i, select(at_least(upper[i], get(block, 2, i)), 0, written(block, 0, i)))


cdef inline routine settle_tie(const Block* block) noexcept nogil:
    cdef vec n[VECTORS]
    cdef vec theta[VECTORS]
    cdef Block call
    cdef vec square
    cdef Py_ssize_t i
    for i in range(block.count):
        square = get(block, 0, i) * get(block, 0, i)
        n[i] = nearest(get(block, 1, i) / square)
        theta[i] = n[i] * square
    bind3(&call, block.count, block.arg[2], block.arg[3], varying(theta), block.out[0])
    ncx2_sf(&call)
    for i in range(block.count):
        put(block, 0, i, select(less(written(block, 0, i), get(block, 4, i)), n[i] + 1.0, n[i]))


cdef inline routine chi2_sample_size(const Block* block) noexcept nogil:
    """(w, theta, critical, df, power) -> the least n >= 1 with n w^2 >= theta.

    Where the root's rounding could decide, the power itself does.
    """
    cdef mask tied[VECTORS]
    cdef vec n
    cdef Py_ssize_t i
    for i in range(block.count):
        n = select(equal(get(block, 1, i), 0), 0, get(block, 1, i) / (get(block, 0, i) * get(block, 0, i)))
        tied[i] = less(fabs(n - nearest(n)), 1e-8 * n) & less(n, 1e15)
        put(block, 0, i, floor(n) + 1.0)
    run_where(settle_tie, block, tied)
