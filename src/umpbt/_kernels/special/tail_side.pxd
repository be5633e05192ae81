# A method for a distribution gives whichever tail T suits it, and the sign of T's elasticity tells which that is.

from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport anywhere, at, masks, scratch
from umpbt._kernels.simd.elementary cimport exp_and_complement, log_complement
from umpbt._kernels.simd.vector cimport Output, greater, less, routine, select


cdef inline routine choose_tail(const Block* block, Column side, Output log_tail, Output elasticity) noexcept nogil:
    """Turn log T and its elasticity into those of the upper tail if side > 0, else the lower."""
    tail, rest = scratch(block), scratch(block)
    other = masks(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        other[i] = greater(at(side, i), 0) ^ less(elasticity[i], 0)
    if not anywhere(block, other):
        return
    for i in range(block.count):
        tail[i] = exp_and_complement(log_tail[i], &rest[i])
    for i in range(block.count):
        log_tail[i] = select(other[i], log_complement(tail[i], rest[i]), log_tail[i])
        elasticity[i] = select(other[i], -elasticity[i] / rest[i] * tail[i], elasticity[i])
