# Series whose coefficients are odd and even polynomials in turn, as in the tables of generated/expansions.pxd.

from umpbt._kernels.simd.polynomial cimport polynomial
from umpbt._kernels.simd.vector cimport fma, splat, vec


cdef inline vec parity_term(vec y, const double* c, const int* starts, int i) noexcept nogil:
    """P_i(y), which is odd for even i. Its non-zero coefficients are c[starts[i]:starts[i + 1]]."""
    cdef vec value = polynomial(y * y, c + starts[i], starts[i + 1] - starts[i])
    return value if i % 2 else value * y


cdef inline vec parity_series(vec x, vec y, const double* c, const int* starts, int rows) noexcept nogil:
    """The sum of x^i P_i(y)."""
    cdef vec total = splat(0)
    cdef int i
    for i in range(rows - 1, -1, -1):
        total = fma(total, x, parity_term(y, c, starts, i))
    return total
