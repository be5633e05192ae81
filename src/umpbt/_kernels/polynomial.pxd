# Polynomials on vectors. The number of terms is a constant, so the compiler unrolls each loop.

from umpbt._kernels.vector cimport fma, splat, vec


cdef inline vec polynomial(vec x, const double* c, int terms) noexcept nogil:
    """c[0] + c[1] x + ..., by Horner's rule."""
    cdef vec total = splat(c[terms - 1])
    cdef int k
    for k in range(terms - 2, -1, -1):
        total = fma(total, x, c[k])
    return total


cdef inline vec long_polynomial(vec x, const double* c, int terms) noexcept nogil:
    """The same for an even number of terms, as two chains in x^2 that the CPU overlaps."""
    cdef vec square = x * x, even = splat(c[terms - 2]), odd = splat(c[terms - 1])
    cdef int k
    for k in range(terms - 4, -1, -2):
        even = fma(even, square, c[k])
        odd = fma(odd, square, c[k + 1])
    return fma(odd, x, even)


cdef inline vec row_polynomial(vec x, const vec* row, int terms) noexcept nogil:
    """row[0] + row[1] x + ..., likewise, for coefficients that differ from lane to lane."""
    cdef vec chain[2]
    cdef int k
    for k in range(terms - 1, -1, -1):
        chain[k % 2] = row[k] if k + 2 >= terms else fma(chain[k % 2], x * x, row[k])
    return fma(chain[1], x, chain[0])
