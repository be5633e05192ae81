"""The kernels that belong to no model: the domain check, and arithmetic on results."""

from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, M_LN2
from libc.stdint cimport uintptr_t

cimport umpbt._kernels.simd.elementary as elementary
from umpbt._kernels.simd.abi cimport Block, Bounds
from umpbt._kernels.simd.block cimport get, put
from umpbt._kernels.simd.export cimport export
from umpbt._kernels.simd.vector cimport (
    LANES, any_lane, at_least, at_most, fabs, floor, greater, less, load, mask, nowhere, routine, select, splat, sqrt,
    vec,
)


cdef inline mask outside(vec x, Bounds bounds) noexcept nogil:
    cdef mask found = (
        less(x, bounds.low) | greater(x, bounds.high) if bounds.missing
        else ~(at_least(x, bounds.low) & at_most(x, bounds.high))
    )
    return found | less(floor(x), x) if bounds.whole else found


cdef bint any_outside(const double* data, Py_ssize_t size, Bounds bounds) noexcept nogil:
    cdef mask found = nowhere()
    cdef Py_ssize_t i, full = size // LANES
    if bounds.low == -INFINITY and bounds.high == INFINITY and bounds.missing and not bounds.whole:
        return False
    for i in range(full):
        found |= outside(load(data + i * LANES), bounds)
    for i in range(full * LANES, size):
        found |= outside(splat(data[i]), bounds)
    return any_lane(found)


cdef routine exp(const Block* block) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, elementary.exp(get(block, 0, i)))


cdef routine log(const Block* block) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, elementary.log(get(block, 0, i)))


cdef routine log_mean_exp(const Block* block) noexcept nogil:
    """(a, b) -> log((exp a + exp b) / 2)."""
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, elementary.logaddexp(get(block, 0, i), get(block, 1, i)) - M_LN2)


cdef routine posterior_null(const Block* block) noexcept nogil:
    """(log BF, prior probability of the null) -> its posterior probability."""
    cdef vec prior
    cdef Py_ssize_t i
    for i in range(block.count):
        prior = get(block, 1, i)
        put(block, 0, i, prior / (prior + (1.0 - prior) * elementary.exp(get(block, 0, i))))


cdef routine difference(const Block* block) noexcept nogil:
    """(a, b) -> a - b, which may overflow quietly."""
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, get(block, 0, i) - get(block, 1, i))


cdef routine posterior_from_odds(const Block* block) noexcept nogil:
    """(log BF, log of the prior odds for the null) -> its posterior probability."""
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, splat(1) / (elementary.exp(get(block, 0, i) - get(block, 1, i)) + 1.0))


cdef routine natural_log_pvalue(const Block* block) noexcept nogil:
    """(log p in some base, log of the base, log alpha) -> log p; log alpha itself if they differ by rounding."""
    cdef vec log_p, level
    cdef Py_ssize_t i
    for i in range(block.count):
        log_p, level = get(block, 0, i) * get(block, 1, i) + 0.0, get(block, 2, i)
        put(block, 0, i, select(less(fabs(log_p - level), -2 * DBL_EPSILON * level), level, log_p))


cdef routine shifted_root(const Block* block) noexcept nogil:
    """(a, b, x) -> a + b sqrt x."""
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, get(block, 0, i) + get(block, 1, i) * sqrt(get(block, 2, i)))


cdef routine line(const Block* block) noexcept nogil:
    """(x, a, b) -> x a - b."""
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, get(block, 0, i) * get(block, 1, i) - get(block, 2, i))


cdef routine second(const Block* block) noexcept nogil:
    """(a, b) -> b. As a ufunc, this hands b back in a's container."""
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, get(block, 1, i))


WIDTH = LANES
ANY_OUTSIDE = <uintptr_t>any_outside
KERNELS = {
    "difference": export(difference, 2, 1),
    "exp": export(exp, 1, 1),
    "line": export(line, 3, 1),
    "log": export(log, 1, 1),
    "log_mean_exp": export(log_mean_exp, 2, 1),
    "natural_log_pvalue": export(natural_log_pvalue, 3, 1),
    "posterior_from_odds": export(posterior_from_odds, 2, 1),
    "posterior_null": export(posterior_null, 2, 1),
    "second": export(second, 2, 1),
    "shifted_root": export(shifted_root, 3, 1),
}
