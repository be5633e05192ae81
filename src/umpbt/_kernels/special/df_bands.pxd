# The polynomials of generated/student_fits.pxd, in an argument x and in a variable y that stands for df.
# A function has one for each of two bands, and its own scale s = df + shift:
#
#     FEW_FROM <= df < MANY_FROM      y = 1 / s - FEW_CENTRE, with the shift FEW_SHIFT
#     df >= MANY_FROM                 y = 1 / s, or its square where the function's expansion is even
#
# A table's rows are polynomials in y, one for each power of x. So one df leaves a short polynomial in x.

from umpbt._kernels.generated.student_fits cimport FEW_FROM, MANY_FROM, MOST_ROWS
from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport at, look_ahead, varies
from umpbt._kernels.simd.polynomial cimport row_polynomial
from umpbt._kernels.simd.vector cimport at_least, less, mask, vec

ctypedef void (*Rows)(vec* row, vec y) noexcept nogil


cdef struct Band:
    bint few
    double shift


cdef inline mask is_few(vec df) noexcept nogil:
    return at_least(df, FEW_FROM) & less(df, MANY_FROM)


cdef inline mask is_many(vec df) noexcept nogil:
    return at_least(df, MANY_FROM)


cdef inline void sum_fit(const Block* block, Rows rows, int terms, const vec* x, Column y, vec* value) noexcept nogil:
    cdef vec[MOST_ROWS] row
    cdef Py_ssize_t i
    if varies(y):
        for i in range(block.count):
            look_ahead(block)
            rows(row, at(y, i))
            value[i] = row_polynomial(x[i], row, terms)
    else:
        rows(row, at(y, 0))
        for i in range(block.count):
            look_ahead(block)
            value[i] = row_polynomial(x[i], row, terms)
