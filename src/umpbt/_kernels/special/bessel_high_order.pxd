# L = log 0F1(; b; z^2 / 4) for large b and z up to a multiple of b, with no logarithm to take.
#
# With h = 1 / (b + 1/2), Debye's expansion makes L / (z^2 h) a smooth function of h and s = sqrt(1 + (z h)^2), whose
# singularities are at s <= 0 and at infinity. In u = (s - centre) / (s + pole) those are far away, and a short
# polynomial P fits it:
#
#     L = z^2 h P(u, h).

from umpbt._kernels.generated.coefficients cimport (
    HIGH_ORDER_CENTRE, HIGH_ORDER_POLE, HIGH_ORDER_REACH, HIGH_ORDER_ROWS, high_order_rows,
)
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport arguments, at, look_ahead, result, scratch, varies
from umpbt._kernels.simd.polynomial cimport row_polynomial
from umpbt._kernels.simd.vector cimport fma, routine, splat, sqrt, vec

cdef enum:
    LEAD = 8  # vectors by which the roots and divisions run ahead, so that the polynomials overlap them


cdef inline vec high_order_reach(vec b) noexcept nogil:
    """The largest z^2."""
    return (HIGH_ORDER_REACH * HIGH_ORDER_REACH) * (b + 0.5) * (b + 0.5)


cdef inline void sum_high_order(const Block* block, bint one_order) noexcept nogil:
    b, z2 = arguments(block)[:2]
    value = result(block, 0)
    inverse, u = scratch(block), scratch(block)
    cdef vec[HIGH_ORDER_ROWS] row
    cdef vec s, h = splat(1) / (at(b, 0) + 0.5)
    cdef Py_ssize_t i, ahead, lead = min(block.count, LEAD)
    if one_order:
        high_order_rows(row, h)
    for ahead in range(block.count + lead):
        i = ahead - lead
        if ahead < block.count:
            if not one_order:
                h = inverse[ahead] = splat(1) / (at(b, ahead) + 0.5)
            s = sqrt(fma(at(z2, ahead) * h, h, 1))
            u[ahead] = (s - HIGH_ORDER_CENTRE) / (s + HIGH_ORDER_POLE)
        if i >= 0:
            if not one_order:
                h = inverse[i]
                high_order_rows(row, h)
            look_ahead(block)
            value[i] = at(z2, i) * h * row_polynomial(u[i], row, HIGH_ORDER_ROWS)


cdef inline routine high_order_log_0f1(const Block* block) noexcept nogil:
    """(b, z^2) -> L. Each call below is compiled apart, with its branches gone."""
    b = arguments(block)[0]
    if varies(b):
        sum_high_order(block, False)
    else:
        sum_high_order(block, True)
