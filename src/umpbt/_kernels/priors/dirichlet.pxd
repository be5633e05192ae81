# The Dirichlet-multinomial probability of counts y, relative to the multinomial with the same means e.
#
# With the total n, the Dirichlet's parameters a = e K / n and nu(x) = log Gamma(x) - x log x + x, its log is
#
#     sum of [D(a + y, a + e) + nu(a + y) - nu(a)], less nu(K + n) - nu(K),
#
# where D is the Poisson divergence. Unlike the log-gammas that they replace, these terms stay small as
# n or K grows, so nothing cancels.

from libc.math cimport NAN

from umpbt._kernels.generated.coefficients cimport HALF_LOG_2PI, STIRLING_FROM
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport arguments, at, result, scratch
from umpbt._kernels.simd.elementary cimport log, poisson_divergence
from umpbt._kernels.simd.vector cimport any_lane, equal, fma, less, mask, routine, select, splat, vec
from umpbt._kernels.special.gamma cimport log_factorial, stirling_remainder


cdef inline vec nu(vec x) noexcept nogil:
    cdef mask small = less(x, STIRLING_FROM)
    cdef vec logarithm = log(x)
    cdef vec value = fma(-0.5, logarithm, HALF_LOG_2PI + stirling_remainder(splat(1) / x))
    if any_lane(small):
        return select(small, log_factorial(x) - fma(x + 1.0, logarithm, -x), value)
    return value


cdef inline routine log_gamma_excess(const Block* block) noexcept nogil:
    """x -> nu(x), for x > 0."""
    x = arguments(block)[0]
    value = result(block, 0)
    cdef Py_ssize_t i
    for i in range(block.count):
        value[i] = nu(at(x, i))


cdef inline routine dirichlet_term(const Block* block) noexcept nogil:
    """(y, e, K / n) -> the term in square brackets, which is 0 for an empty category."""
    y, e, weight = arguments(block)[:3]
    term = result(block, 0)
    a = scratch(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        a[i] = at(e, i) * at(weight, i)
        term[i] = nu(a[i])
    for i in range(block.count):
        term[i] = nu(a[i] + at(y, i)) - term[i]
    for i in range(block.count):
        term[i] += poisson_divergence(a[i] + at(y, i), a[i] + at(e, i))
        term[i] = select(equal(at(e, i), 0), select(equal(at(y, i), 0), 0, NAN), term[i])
