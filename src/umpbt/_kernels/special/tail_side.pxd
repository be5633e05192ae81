# A method for a distribution gives whichever tail T suits it, and the sign of T's elasticity tells which that is.

from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport VECTORS, get, put, written
from umpbt._kernels.simd.elementary cimport exp_and_complement, log_complement
from umpbt._kernels.simd.vector cimport any_lane, greater, less, mask, nowhere, routine, select, vec


cdef inline routine choose_tail(const Block* block, int side) noexcept nogil:
    """Turn the outputs, log T and its elasticity, into those of the upper tail if input `side` > 0, else the lower."""
    cdef vec tail[VECTORS]
    cdef vec rest[VECTORS]
    cdef mask other[VECTORS]
    cdef mask any_other = nowhere()
    cdef Py_ssize_t i
    for i in range(block.count):
        other[i] = greater(get(block, side, i), 0) ^ less(written(block, 1, i), 0)
        any_other |= other[i]
    if not any_lane(any_other):
        return
    for i in range(block.count):
        tail[i] = exp_and_complement(written(block, 0, i), &rest[i])
    for i in range(block.count):
        put(block, 0, i, select(other[i], log_complement(tail[i], rest[i]), written(block, 0, i)))
        put(block, 1, i, select(other[i], -written(block, 1, i) / rest[i] * tail[i], written(block, 1, i)))
