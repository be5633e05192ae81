# The non-centrality, and then the sample size, at which a chi-squared test reaches a given power.

from umpbt._kernels.chi2.power cimport ncx2_sf
from umpbt._kernels.roots.brent cimport find_root, widen_up
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport (
    arguments, at, call, inputs, masks, outputs, result, run_where, scratch, shared, varying,
)
from umpbt._kernels.simd.elementary cimport is_nan, log1p, nearest
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, equal, fabs, floor, fma, less, mask, maximum, nowhere, routine, select, splat, sqrt, vec,
)


cdef inline routine power_residual(const Block* block) noexcept nogil:
    """(theta, critical, df, power) -> the power at theta, relative to the one wanted, less 1."""
    theta, critical, df, power = arguments(block)[:4]
    error = result(block, 0)
    cdef Py_ssize_t i
    call(ncx2_sf, block, inputs(critical, df, theta), outputs(error))
    for i in range(block.count):
        error[i] = (error[i] - at(power, i)) / maximum(at(power, i), 1e-300)  # finite for a power of 0


cdef inline vec ample_noncentrality(vec critical, vec df, vec power) noexcept nogil:
    """A theta with at least this power, from P(Y <= df + theta - 2 sqrt((df + 2 theta) t)) <= exp(-t) (Birgé, 2001)."""
    cdef vec t = -log1p(-power), excess = critical - df
    return excess + 4.0 * (t + sqrt(t) * sqrt(fma(0.25, df, fma(0.5, excess, t))))


cdef inline routine ncx2_noncentrality(const Block* block) noexcept nogil:
    """(critical, df, power) -> the least theta with that power, for critical >= df."""
    critical, df, power = arguments(block)[:3]
    theta = result(block, 0)
    upper, size = scratch(block), scratch(block)
    cdef vec zero = splat(0)
    cdef mask unsolved = nowhere()
    cdef Py_ssize_t i
    for i in range(block.count):
        upper[i] = widen_up(ample_noncentrality(at(critical, i), at(df, i), at(power, i)))
    find_root(power_residual, block, shared(&zero), varying(upper), inputs(critical, df, power), theta)
    for i in range(block.count):
        unsolved |= is_nan(theta[i])
    if any_lane(unsolved):  # there is no root where the size is enough
        call(ncx2_sf, block, inputs(critical, df, shared(&zero)), outputs(size))
        for i in range(block.count):
            theta[i] = select(at_least(size[i], at(power, i)), 0, theta[i])


cdef inline routine settle_tie(const Block* block) noexcept nogil:
    w, theta, critical, df, power = arguments(block)[:5]
    n = result(block, 0)
    theta_at_n, power_at_n = scratch(block), scratch(block)
    cdef vec square
    cdef Py_ssize_t i
    for i in range(block.count):
        square = at(w, i) * at(w, i)
        n[i] = nearest(at(theta, i) / square)
        theta_at_n[i] = n[i] * square
    call(ncx2_sf, block, inputs(critical, df, varying(theta_at_n)), outputs(power_at_n))
    for i in range(block.count):
        n[i] = select(less(power_at_n[i], at(power, i)), n[i] + 1.0, n[i])


cdef inline routine chi2_sample_size(const Block* block) noexcept nogil:
    """(w, theta, critical, df, power) -> the least n >= 1 with n w^2 >= theta.

    Where the root's rounding could decide, the power itself does: within 1e-8 of a whole n that float64 can count.
    """
    w, theta = arguments(block)[:2]
    n = result(block, 0)
    tied = masks(block)
    cdef vec exact
    cdef Py_ssize_t i
    for i in range(block.count):
        exact = select(equal(at(theta, i), 0), 0, at(theta, i) / (at(w, i) * at(w, i)))
        tied[i] = less(fabs(exact - nearest(exact)), 1e-8 * exact) & less(exact, 1e15)
        n[i] = floor(exact) + 1.0
    run_where(settle_tie, block, tied)
