# Schwarz's approximation to a log Bayes factor: half of the difference in BIC.

from libc.math cimport NAN

from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport arguments, at, distinct, like, result, scratch
from umpbt._kernels.simd.elementary cimport is_finite, is_positive, log
from umpbt._kernels.simd.vector cimport at_least, routine, select, vec


cdef inline routine bic_factor(const Block* block) noexcept nogil:
    """(y, df, n) -> (y - df log n) / 2, for y >= 0, df > 0 and n >= 1."""
    y, df, n = arguments(block)[:3]
    value = result(block, 0)
    log_n = scratch(block)
    cdef vec difference
    cdef Py_ssize_t i
    for i in range(distinct(block, n)):
        log_n[i] = select(at_least(at(n, i), 1) & is_finite(at(n, i)), log(at(n, i)), NAN)
    for i in range(block.count):
        difference = at(y, i) - at(df, i) * at(like(log_n, n), i)
        value[i] = select(at_least(at(y, i), 0) & is_positive(at(df, i)), 0.5 * difference, NAN)
