"""The kernels that belong to no model: the domain check, and arithmetic on results."""

from libc.math cimport INFINITY, M_LN2
from libc.stdint cimport uintptr_t

cimport umpbt._kernels.simd.elementary as elementary
from umpbt._kernels.simd.abi cimport Block, Bounds
from umpbt._kernels.simd.block cimport arguments, at, result, varies
from umpbt._kernels.simd.export cimport export
from umpbt._kernels.simd.vector cimport (
    LANES, any_lane, at_least, at_most, equal, fabs, floor, greater, less, load, mask, maximum, minimum, nowhere,
    routine, select, splat, vec,
)


cdef inline mask outside(vec x, Bounds bounds) noexcept nogil:
    cdef mask found = (
        less(x, bounds.low) | greater(x, bounds.high) if bounds.missing
        else ~(at_least(x, bounds.low) & at_most(x, bounds.high))
    )
    return found | less(floor(x), x) if bounds.whole else found


cdef inline mask nan_among(const double* data, Py_ssize_t count) noexcept nogil:
    """In so many vectors. A sum of sizes is NaN only if a term is, and adding is quicker than comparing."""
    cdef vec even = splat(0), odd = splat(0)
    cdef Py_ssize_t i
    for i in range(count // 2):
        even += fabs(load(data + 2 * i * LANES))
        odd += fabs(load(data + (2 * i + 1) * LANES))
    if count % 2:
        even += fabs(load(data + (count - 1) * LANES))
    return elementary.is_nan(even + odd)


cdef bint any_outside(const double* data, Py_ssize_t size, Bounds bounds) noexcept nogil:
    cdef mask found = nowhere()
    cdef Py_ssize_t i, full = size // LANES
    if bounds.low == -INFINITY and bounds.high == INFINITY and not bounds.whole:
        if bounds.missing:
            return False
        found = nan_among(data, full)
    else:
        for i in range(full):
            found |= outside(load(data + i * LANES), bounds)
    for i in range(full * LANES, size):
        found |= outside(splat(data[i]), bounds)
    return any_lane(found)


cdef routine exp(const Block* block) noexcept nogil:
    x = arguments(block)[0]
    value = result(block, 0)
    cdef Py_ssize_t i
    for i in range(block.count):
        value[i] = elementary.exp(at(x, i))


cdef routine log(const Block* block) noexcept nogil:
    x = arguments(block)[0]
    value = result(block, 0)
    cdef Py_ssize_t i
    for i in range(block.count):
        value[i] = elementary.log(at(x, i))


cdef routine log_add_exp(const Block* block) noexcept nogil:
    """(a, b) -> log(exp a + exp b)."""
    a, b = arguments(block)[:2]
    value = result(block, 0)
    cdef Py_ssize_t i
    for i in range(block.count):
        value[i] = elementary.logaddexp(at(a, i), at(b, i))


cdef routine log_mixture(const Block* block) noexcept nogil:
    """(a, b, log odds of b's weight to a's) -> the log of the weighted mean of exp a and exp b."""
    a, b, log_odds = arguments(block)[:3]
    value = result(block, 0)
    cdef vec log_total, weighted_a, weighted_b
    cdef Py_ssize_t i
    if not varies(log_odds) and any_lane(equal(at(log_odds, 0), 0)):  # equal weights, for which the rest comes to this
        for i in range(block.count):
            value[i] = elementary.logaddexp(at(a, i), at(b, i)) - M_LN2
        return
    for i in range(block.count):
        log_total = select(equal(at(log_odds, i), 0), M_LN2, elementary.logaddexp(splat(0), -fabs(at(log_odds, i))))
        weighted_a, weighted_b = at(a, i) - maximum(at(log_odds, i), 0), at(b, i) + minimum(at(log_odds, i), 0)
        value[i] = elementary.logaddexp(weighted_a, weighted_b) - log_total


cdef routine posterior_null(const Block* block) noexcept nogil:
    """(log BF, prior probability of the null) -> its posterior probability."""
    log_bf, prior = arguments(block)[:2]
    posterior = result(block, 0)
    cdef Py_ssize_t i
    for i in range(block.count):
        posterior[i] = at(prior, i) / (at(prior, i) + (1.0 - at(prior, i)) * elementary.exp(at(log_bf, i)))


cdef routine posterior_from_odds(const Block* block) noexcept nogil:
    """(log BF, log of the prior odds for the null) -> its posterior probability."""
    log_bf, log_odds = arguments(block)[:2]
    posterior = result(block, 0)
    cdef Py_ssize_t i
    for i in range(block.count):
        posterior[i] = splat(1) / (elementary.exp(at(log_bf, i) - at(log_odds, i)) + 1.0)


WIDTH = LANES
ANY_OUTSIDE = <uintptr_t>any_outside
KERNELS = {
    "exp": export(exp, 1, 1),
    "log": export(log, 1, 1),
    "log_add_exp": export(log_add_exp, 2, 1),
    "log_mixture": export(log_mixture, 3, 1),
    "posterior_from_odds": export(posterior_from_odds, 2, 1),
    "posterior_null": export(posterior_null, 2, 1),
}
