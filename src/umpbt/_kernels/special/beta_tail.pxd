# The tails of the beta distribution in log space: I_x(a, b) below x, and I_y(b, a) above it, y = 1 - x.
#
# With n = a + b, m = a b / n and gap = a - n x, the density of log(x / y) is
#
#     x^a y^b / B(a, b) = height exp(-D),      D = a log(a / n x) + b log(b / n y) = m zeta^2 / 2.
#
#     a, b >= UNIFORM_FROM, |zeta| <= 0.8      Temme's uniform expansion        (DLMF 8.18.9)
#     otherwise                                the continued fraction's even part, for the nearer end
#
# Each method maps (a, b, x, y, gap, D, log height) to the log of one tail T and its elasticity in the
# odds, d log T / d log(x / y), whose sign tells which tail T is.
#
# The error is below 3e-14 max(1, |log T|) for a, b >= 1/2, beyond what rounding x itself causes. A smaller
# shape s multiplies that by up to 1 / s.

from libc.float cimport DBL_EPSILON
from libc.math cimport NAN

from umpbt._kernels.generated.expansions cimport BETA, BETA_ROWS, BETA_STARTS
from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport (
    VECTORS, add_input, add_output, begin, derived, extent, get, is_shared, put, run_either, varying, written,
)
from umpbt._kernels.simd.elementary cimport divergence, exp, is_finite, log, log_normal
from umpbt._kernels.simd.parity cimport parity_term
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, at_most, copysign, fabs, fma, greater, less, mask, maximum, minimum, nowhere, routine, select,
    splat, sqrt, vec,
)
from umpbt._kernels.special.gamma_ratio cimport log_scaled_factorial
from umpbt._kernels.special.normal cimport erfc_excess
from umpbt._kernels.special.tail_side cimport choose_tail

cdef enum:
    UNIFORM_FROM = 20
    LEVELS_PER_TEST = 4
    MAX_TESTS = 40  # no region needs more than 24


cdef inline vec harmonic_shape(vec a, vec b) noexcept nogil:
    """m = a b / (a + b)."""
    return minimum(a, b) * (maximum(a, b) / (a + b))


cdef inline vec uniform_correction(vec zeta, vec skew, vec inverse) noexcept nogil:
    """sum_k g_k zeta^k, from 1 / m and d = (b - a) / n.

    The density of zeta is a normal one times sum_k f_k(d) zeta^k. Integrating that by parts leaves
    g_k = f_{k+1} + (k + 2) g_{k+2} / m.
    """
    cdef vec total = splat(0), g = splat(0), older = splat(0)
    cdef int k
    for k in range(BETA_ROWS - 1, -1, -1):
        g, older = fma(inverse * <double>(k + 2), older, parity_term(skew, BETA, BETA_STARTS, k)), g
        total = fma(total, zeta, g)
    return total


cdef inline routine uniform_beta_tail(const Block* block) noexcept nogil:
    """T = exp(-D) (erfcx(sqrt D) / 2 +- correction height / m)."""
    cdef vec a, b, inverse, root, sign, height, scaled
    cdef Py_ssize_t i
    for i in range(block.count):
        a, b = get(block, 0, i), get(block, 1, i)
        inverse, root = splat(1) / harmonic_shape(a, b), sqrt(get(block, 5, i))
        sign = copysign(1.0, -get(block, 4, i))
        scaled = uniform_correction(sign * root * sqrt(2.0 * inverse), (b - a) / (a + b), inverse)
        height = sign * exp(get(block, 6, i))
        scaled = fma(scaled, height * inverse, splat(0.5) / (erfc_excess(root) + 1.0))
        put(block, 0, i, log_normal(scaled) - get(block, 5, i))
        put(block, 1, i, -height / scaled)


cdef inline vec beta_fraction(vec a, vec b, vec x, vec y, vec gap) noexcept nogil:
    """x^a y^b / (B(a, b) I_x(a, b)), for gap + 1 >= 2x. Each level is scaled by 1 / (gap + 2).

    DiDonato and Morris's form (ACM TOMS 18, 1992), in which large shapes do not cancel.
    """
    cdef vec scale = splat(1) / (gap + 2.0), inverse = splat(1) / (a + 1.0)
    cdef vec start = (gap + 1.0) * scale, slope = (y + 1.0) * scale, weight = a * inverse
    cdef vec value = weight * start
    cdef vec top = value, bottom = splat(1), old_top = splat(1), old_bottom = splat(0), cross = splat(1)
    cdef vec inner, partial, level, shrink
    cdef mask unsettled = ~nowhere()
    cdef double k = 0
    for _ in range(MAX_TESTS):
        for _ in range(LEVELS_PER_TEST):
            k += 1
            inner = ((b - k) * x) * (scale * k)
            partial = inner * weight * (((a + b) + (k - 1)) * inverse * x * scale)
            level = fma(inner, inverse, scale * k)
            inverse = splat(1) / (a + (2 * k + 1))
            weight = (a + k) * inverse
            level = fma(weight, fma(slope, k, start), level)
            top, old_top = fma(level, top, partial * old_top), top
            bottom, old_bottom = fma(level, bottom, partial * old_bottom), bottom
            cross = cross * partial  # top old_bottom - bottom old_top, up to sign
        shrink = splat(1) / bottom
        top, old_top, old_bottom, cross = top * shrink, old_top * shrink, old_bottom * shrink, cross * shrink * shrink
        bottom = splat(1)
        value = select(unsettled, top, value)
        unsettled &= greater(fabs(cross), DBL_EPSILON * fabs(top * old_bottom))
        if not any_lane(unsettled):
            break
    return value * (gap + 2.0)


cdef inline routine fraction_beta_tail(const Block* block) noexcept nogil:
    cdef vec a, b, x, y, gap, value
    cdef mask upper
    cdef Py_ssize_t i
    for i in range(block.count):
        a, b, x, y, gap = get(block, 0, i), get(block, 1, i), get(block, 2, i), get(block, 3, i), get(block, 4, i)
        upper = less(gap, x - y)
        value = beta_fraction(
            select(upper, b, a), select(upper, a, b), select(upper, y, x), select(upper, x, y), select(upper, -gap, gap)
        )
        put(block, 1, i, select(upper, -value, value))
    for i in range(block.count):
        put(block, 0, i, minimum((get(block, 6, i) - log(fabs(written(block, 1, i)))) - get(block, 5, i), 0))


cdef inline Column beta_height(vec* buffer, const Block* block) noexcept nogil:
    """The log of the greatest density of log(x / y), for shapes in inputs 0 and 1."""
    cdef int widest = 1 if is_shared(block, 0) else 0
    cdef vec a, b
    cdef Py_ssize_t i
    for i in range(extent(block, widest)):
        a, b = get(block, 0, i), get(block, 1, i)
        buffer[i] = (log_scaled_factorial(a + b) - log_scaled_factorial(maximum(a, b))) + (
            log(harmonic_shape(a, b)) - log_scaled_factorial(minimum(a, b))
        )
    return derived(buffer, block, widest)


cdef inline routine beta_tail(const Block* block) noexcept nogil:
    """(a, b, x, 1 - x, side) -> log T and d log T / d log(x / (1 - x)). T is above x if side > 0, else below.

    The lesser of x and 1 - x is taken to be exact. NaN unless a, b > 0 have a finite sum, and 0 <= x <= 1.
    """
    cdef vec gap[VECTORS]
    cdef vec depth[VECTORS]
    cdef vec height[VECTORS]
    cdef mask uniform[VECTORS]
    cdef mask valid
    cdef Block call
    cdef vec a, b, x, y, n
    cdef Py_ssize_t i
    for i in range(block.count):
        a, b, x, y = get(block, 0, i), get(block, 1, i), get(block, 2, i), get(block, 3, i)
        n = a + b
        valid = greater(minimum(a, b), 0) & is_finite(n) & at_least(x, 0) & at_least(y, 0)
        valid &= less(fabs(x + y - 1.0), 1e-9)
        gap[i] = select(valid, select(at_most(x, y), fma(-n, x, a), fma(n, y, -b)), NAN)
        depth[i] = divergence(a, n * x, -gap[i]) + divergence(b, n * y, gap[i])
        uniform[i] = at_least(minimum(a, b), <double>UNIFORM_FROM) & at_most(depth[i], 0.32 * harmonic_shape(a, b))
    begin(&call, block.count)
    for i in range(4):
        add_input(&call, block.arg[i])
    add_input(&call, varying(gap))
    add_input(&call, varying(depth))
    add_input(&call, beta_height(height, block))
    add_output(&call, block.out[0])
    add_output(&call, block.out[1])
    run_either(uniform_beta_tail, fraction_beta_tail, &call, uniform)
    choose_tail(block, 4)
