# The normal tail and its inverse, from one fitted function h that runs from 2 / sqrt(pi) to sqrt(pi):
#
#     erfc(x) = exp(-x^2) / (1 + x h(x)),    x >= 0.
#
# So -log erfc(x) = x^2 + log1p(x h) has a small relative error at both ends.

from libc.math cimport INFINITY, M_2_SQRTPI, M_LN2, M_SQRT1_2, M_SQRT2, NAN

from umpbt._kernels.generated.coefficients cimport ERFC, ERFC_CENTRE, ERFC_ROOT, ERFC_ROOT_TERMS, ERFC_TERMS
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport arguments, at, call, inputs, outputs, result, scratch, varying
from umpbt._kernels.simd.elementary cimport exp, log1mexp, log1p_normal
from umpbt._kernels.simd.polynomial cimport long_polynomial
from umpbt._kernels.simd.vector cimport (
    any_lane, equal, fabs, fma, greater, less, mask, minimum, routine, select, splat, sqrt, vec,
)


cdef inline vec erfc_excess(vec x) noexcept nogil:
    """x h(x) = 1 / erfcx(x) - 1. Capping x changes nothing beside x^2."""
    x = minimum(x, 1e200)
    return x * long_polynomial((x - ERFC_CENTRE) / (x + ERFC_CENTRE), ERFC, ERFC_TERMS)


cdef inline routine normal_logsf(const Block* block) noexcept nogil:
    """z -> log P(Z > z)."""
    z = arguments(block)[0]
    log_p = result(block, 0)
    cdef vec excess, half_square, value
    cdef mask negative
    cdef Py_ssize_t i
    for i in range(block.count):
        log_p[i] = erfc_excess(fabs(at(z, i)) * M_SQRT1_2)
    for i in range(block.count):
        excess, half_square, negative = log_p[i], 0.5 * at(z, i) * at(z, i), less(at(z, i), 0)
        if any_lane(negative):
            excess = select(negative, -0.5 * exp(-half_square) / (excess + 1.0), excess)
        value = log1p_normal(excess)
        log_p[i] = select(negative, value, -(half_square + (value + M_LN2)))


cdef inline routine erfc_root(const Block* block) noexcept nogil:
    """log p -> the x with erfc(x) = p: a fitted start, then one step of Halley's method on f = -log erfc.

    That function is nearly quadratic, so a start good to six digits ends good to all.
    """
    log_p = arguments(block)[0]
    x = result(block, 0)
    excess, shortfall = scratch(block), scratch(block)
    cdef vec u, slope, bend, root
    cdef Py_ssize_t i
    for i in range(block.count):
        u = splat(1) / sqrt(1.0 - at(log_p, i))
        x[i] = -at(log_p, i) * u * long_polynomial(u, ERFC_ROOT, ERFC_ROOT_TERMS)
    for i in range(block.count):
        excess[i] = erfc_excess(x[i])
    for i in range(block.count):  # in quarters, so that x^2 cannot overflow
        shortfall[i] = -4.0 * fma(0.25 * x[i], x[i], 0.25 * (at(log_p, i) + log1p_normal(excess[i])))
    for i in range(block.count):
        slope = fma(excess[i], M_2_SQRTPI, M_2_SQRTPI)
        bend = select(less(x[i], 1e4), fma(-2, x[i], slope), splat(2) / slope)  # f'' / f', which cancels for large x
        root = fabs(x[i] + shortfall[i] / fma(0.5 * bend, shortfall[i], slope))
        x[i] = select(equal(at(log_p, i), -INFINITY), INFINITY, select(greater(at(log_p, i), 0), NAN, root))


cdef inline routine normal_ilogsf(const Block* block) noexcept nogil:
    """log p -> the z with P(Z > z) = p."""
    log_p = arguments(block)[0]
    z = result(block, 0)
    both_tails = scratch(block)
    cdef vec smaller_tail
    cdef mask negative
    cdef Py_ssize_t i
    for i in range(block.count):
        smaller_tail, negative = at(log_p, i), greater(at(log_p, i), -M_LN2)
        if any_lane(negative):
            smaller_tail = select(negative, log1mexp(smaller_tail), smaller_tail)
        both_tails[i] = minimum(smaller_tail + M_LN2, 0)
    call(erfc_root, block, inputs(varying(both_tails)), outputs(z))
    for i in range(block.count):
        z[i] *= select(greater(at(log_p, i), -M_LN2), -M_SQRT2, M_SQRT2)
