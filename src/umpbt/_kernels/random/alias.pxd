# Walker's alias method (ACM TOMS 3, 1977): any finite distribution from one random word per draw.
#
# A word's low bits pick a slot. Its high bits, against the slot's, pick the slot itself or its alias,
# which the slot's low bits hold.

from libc.math cimport ceil, floor, ldexp, sqrt
from libc.stdint cimport int64_t, uint64_t


cdef struct Alias:
    uint64_t* slots
    uint64_t mask  # the number of slots, a power of two, less 1
    int64_t first  # the outcome of slot 0


cdef inline int64_t alias_draw(const Alias* table, uint64_t word) noexcept nogil:
    cdef uint64_t index = word & table.mask, slot = table.slots[index]
    cdef uint64_t keep = -<uint64_t>(word < (slot & ~table.mask))  # a branch here would be mispredicted
    return table.first + <int64_t>((index & keep) | (slot & table.mask & ~keep))


cdef inline void alias_fill(Alias* table, double* weights, Py_ssize_t* queue) noexcept nogil:
    """Vose's construction, from one weight per slot. It uses up `weights`, and `queue` is as long."""
    cdef Py_ssize_t i, donor, size = table.mask + 1, light = 0, heavy = size
    cdef double total = 0
    for i in range(size):
        total += weights[i]
    for i in range(size):
        weights[i] *= size / total
        table.slots[i] = i
        if weights[i] < 1:
            queue[light], light = i, light + 1
        else:
            heavy -= 1
            queue[heavy] = i
    while light > 0 and heavy < size:
        light -= 1
        i, donor = queue[light], queue[heavy]
        table.slots[i] = (<uint64_t>(weights[i] * ldexp(1, 64)) & ~table.mask) | donor
        weights[donor] -= 1 - weights[i]
        if weights[donor] < 1:
            queue[light], light, heavy = donor, light + 1, heavy + 1


cdef inline uint64_t mask_for(double outcomes) noexcept nogil:
    cdef uint64_t mask = 1
    while mask + 1 < outcomes:
        mask = 2 * mask + 1
    return mask


cdef inline Alias poisson_window(double mean) noexcept nogil:
    """An unfilled table that leaves out under 2^-64 of each tail, which a word cannot resolve.

    That is 9.2 standard deviations of a normal, and 15 counts more for the long upper tail of a small mean.
    """
    cdef double reach = 9.2 * sqrt(mean), first = max(floor(mean - reach), 0.0)
    return Alias(NULL, mask_for(ceil(mean + reach + 15) - first), <int64_t>first)


cdef inline void poisson_weights(const Alias* window, double mean, double* weights) noexcept nogil:
    """Each count's probability, relative to the mode's."""
    cdef Py_ssize_t i, mode = <int64_t>mean - window.first
    weights[mode] = 1
    for i in range(mode + 1, <Py_ssize_t>window.mask + 1):
        weights[i] = weights[i - 1] * (mean / (window.first + i))
    for i in range(mode, 0, -1):
        weights[i - 1] = weights[i] * ((window.first + i) / mean)
