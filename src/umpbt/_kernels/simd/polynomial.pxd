# Polynomials on vectors. The number of terms is a constant, so the compiler unrolls each loop.

from umpbt._kernels.simd.vector cimport fma, splat, vec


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


cdef inline vec circular_series(vec square, int first, int terms) noexcept nogil:
    """The sum of (-square)^n / (first + 2n)!: cos r, sin r / r, (1 - cos r) / r^2 or (r - sin r) / r^3."""
    cdef vec total = splat(1)
    cdef double coefficient = 1
    cdef int n
    for n in range(terms - 1, 0, -1):
        coefficient *= (first + 2 * n) * (first + 2 * n - 1)
        total = fma(total, -square, coefficient)
    for n in range(2, first + 1):
        coefficient *= n
    return total * (1 / coefficient)
