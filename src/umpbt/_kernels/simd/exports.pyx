"""The kernels that belong to no model: the domain check, and arithmetic on results."""

from libc.math cimport INFINITY, M_LN2
from libc.stdint cimport uintptr_t

cimport umpbt._kernels.simd.elementary as elementary
from umpbt._kernels.simd.abi cimport Block, Bounds
from umpbt._kernels.simd.block cimport get, is_shared, put
from umpbt._kernels.simd.export cimport export
from umpbt._kernels.simd.vector cimport (
    LANES, any_lane, at_least, at_most, equal, fabs, floor, greater, less, load, mask, maximum, minimum, nowhere,
    routine, select, splat, sqrt, vec,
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


cdef routine log_add_exp(const Block* block) noexcept nogil:
    """(a, b) -> log(exp a + exp b)."""
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, elementary.logaddexp(get(block, 0, i), get(block, 1, i)))


cdef routine log_mixture(const Block* block) noexcept nogil:
    """(a, b, log odds of b's weight to a's) -> the log of the weighted mean of exp a and exp b."""
    cdef vec log_odds = get(block, 2, 0), log_total, a, b
    cdef Py_ssize_t i
    if is_shared(block, 2) and any_lane(equal(log_odds, 0)):  # equal weights, for which the rest comes to this
        for i in range(block.count):
            put(block, 0, i, elementary.logaddexp(get(block, 0, i), get(block, 1, i)) - M_LN2)
        return
    for i in range(block.count):
        log_odds = get(block, 2, i)
        log_total = select(equal(log_odds, 0), M_LN2, elementary.logaddexp(splat(0), -fabs(log_odds)))
        a, b = get(block, 0, i) - maximum(log_odds, 0), get(block, 1, i) + minimum(log_odds, 0)
        put(block, 0, i, elementary.logaddexp(a, b) - log_total)


cdef routine posterior_null(const Block* block) noexcept nogil:
    """(log BF, prior probability of the null) -> its posterior probability."""
    cdef vec prior
    cdef Py_ssize_t i
    for i in range(block.count):
        prior = get(block, 1, i)
        put(block, 0, i, prior / (prior + (1.0 - prior) * elementary.exp(get(block, 0, i))))


cdef routine posterior_from_odds(const Block* block) noexcept nogil:
    """(log BF, log of the prior odds for the null) -> its posterior probability."""
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, splat(1) / (elementary.exp(get(block, 0, i) - get(block, 1, i)) + 1.0))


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


WIDTH = LANES
ANY_OUTSIDE = <uintptr_t>any_outside
KERNELS = {
    "exp": export(exp, 1, 1),
    "line": export(line, 3, 1),
    "log": export(log, 1, 1),
    "log_add_exp": export(log_add_exp, 2, 1),
    "log_mixture": export(log_mixture, 3, 1),
    "posterior_from_odds": export(posterior_from_odds, 2, 1),
    "posterior_null": export(posterior_null, 2, 1),
    "shifted_root": export(shifted_root, 3, 1),
}
