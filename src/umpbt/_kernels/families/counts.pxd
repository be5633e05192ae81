# What the families of counts share. Each has two kernels for `_base/counts.py` to search with: the log probability
# strictly beyond y, and the null's log mass at y up to a constant.

from libc.math cimport INFINITY, NAN

from umpbt._kernels.simd.abi cimport Block, Kernel
from umpbt._kernels.simd.block cimport arguments, at, masks, result, run_where
from umpbt._kernels.simd.elementary cimport is_number
from umpbt._kernels.simd.vector cimport at_least, floor, greater, less, mask, select, splat, vec


cdef inline vec last_below(vec y, vec tail) noexcept nogil:
    """The count m that splits the two tails: beyond y is above m if tail > 0, else at most m."""
    return select(greater(tail, 0), floor(y), -floor(-y) - 1.0)


cdef inline vec clamp_tail(vec log_tail, vec split, vec tail, vec low, vec high) noexcept nogil:
    """The log tail, with certainty in its place where the split leaves the whole support on one side."""
    cdef mask all_above = less(split, low), all_below = at_least(split, high)
    return select(all_above | all_below, select(all_above ^ greater(tail, 0), -INFINITY, 0), log_tail + 0.0)  # not -0


cdef inline void run_unless_missing(Kernel kernel, const Block* block) noexcept nogil:
    """Spend nothing where y is NaN, which is how a search marks the elements that it has settled."""
    y = arguments(block)[0]
    value = result(block, 0)
    present = masks(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        present[i], value[i] = is_number(at(y, i)), splat(NAN)
    run_where(kernel, block, present)
