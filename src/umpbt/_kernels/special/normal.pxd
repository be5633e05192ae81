# The normal tail and its inverse, from one fitted function h that runs from 2 / sqrt(pi) to sqrt(pi):
#
#     erfc(x) = exp(-x^2) / (1 + x h(x)),    x >= 0.
#
# So -log erfc(x) = x^2 + log1p(x h) has a small relative error at both ends.

from libc.math cimport INFINITY, M_2_SQRTPI, M_LN2, M_SQRT1_2, M_SQRT2, NAN

from umpbt._kernels.generated.coefficients cimport ERFC, ERFC_CENTRE, ERFC_ROOT, ERFC_ROOT_TERMS, ERFC_TERMS
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport VECTORS, add_input, add_output, begin, get, put, varying, written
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
    cdef vec z, excess, half_square, value
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, erfc_excess(fabs(get(block, 0, i)) * M_SQRT1_2))
    for i in range(block.count):
        z, excess = get(block, 0, i), written(block, 0, i)
        half_square = 0.5 * z * z
        if any_lane(less(z, 0)):
            excess = select(less(z, 0), -0.5 * exp(-half_square) / (excess + 1.0), excess)
        value = log1p_normal(excess)
        put(block, 0, i, select(less(z, 0), value, -(half_square + (value + M_LN2))))


cdef inline routine erfc_root(const Block* block) noexcept nogil:
    """log p -> the x with erfc(x) = p: a fitted start, then one step of Halley's method on -log erfc.

    That function is nearly quadratic, so a start good to six digits ends good to all.
    """
    cdef vec excess[VECTORS]
    cdef vec shortfall[VECTORS]
    cdef vec log_p, u, x, slope, bend
    cdef Py_ssize_t i
    for i in range(block.count):
        u = splat(1) / sqrt(1.0 - get(block, 0, i))
        put(block, 0, i, -get(block, 0, i) * u * long_polynomial(u, ERFC_ROOT, ERFC_ROOT_TERMS))
    for i in range(block.count):
        excess[i] = erfc_excess(written(block, 0, i))
    for i in range(block.count):
        x = written(block, 0, i)
        shortfall[i] = -4.0 * fma(0.25 * x, x, 0.25 * (get(block, 0, i) + log1p_normal(excess[i])))
    for i in range(block.count):
        log_p, x = get(block, 0, i), written(block, 0, i)
        slope = fma(excess[i], M_2_SQRTPI, M_2_SQRTPI)
        bend = select(less(x, 1e4), fma(-2, x, slope), splat(2) / slope)  # f'' / f'
        x = x + shortfall[i] / fma(0.5 * bend, shortfall[i], slope)
        put(block, 0, i, select(equal(log_p, -INFINITY), INFINITY, select(greater(log_p, 0), NAN, fabs(x))))


cdef inline routine normal_ilogsf(const Block* block) noexcept nogil:
    """log p -> the z with P(Z > z) = p."""
    cdef vec both_tails[VECTORS]
    cdef Block folded
    cdef vec log_p
    cdef mask negative
    cdef Py_ssize_t i
    for i in range(block.count):
        log_p = get(block, 0, i)
        negative = greater(log_p, -M_LN2)
        if any_lane(negative):
            log_p = select(negative, log1mexp(log_p), log_p)
        both_tails[i] = minimum(log_p + M_LN2, 0)
    begin(&folded, block.count)
    add_input(&folded, varying(both_tails))
    add_output(&folded, block.out[0])
    erfc_root(&folded)
    for i in range(block.count):
        put(block, 0, i, written(block, 0, i) * select(greater(get(block, 0, i), -M_LN2), -M_SQRT2, M_SQRT2))
