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
    arguments, at, bind, call, distinct, inputs, like, masks, outputs, result, run_either, scratch, varies, varying,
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
    STRIDE = 4  # steps of the fraction between tests of convergence
    MAX_STRIDES = 40  # no region needs more than 24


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
    a, b = arguments(block)[:2]
    gap, depth, log_height = arguments(block)[4:7]
    log_tail, elasticity = result(block, 0), result(block, 1)
    cdef vec inverse, root, sign, skew, height, scaled
    cdef Py_ssize_t i
    for i in range(block.count):
        inverse, root = splat(1) / harmonic_shape(at(a, i), at(b, i)), sqrt(at(depth, i))
        sign, skew = copysign(1.0, -at(gap, i)), (at(b, i) - at(a, i)) / (at(a, i) + at(b, i))
        scaled = uniform_correction(sign * root * sqrt(2.0 * inverse), skew, inverse)
        height = sign * exp(at(log_height, i))
        scaled = fma(scaled, height * inverse, splat(0.5) / (erfc_excess(root) + 1.0))
        log_tail[i], elasticity[i] = log_normal(scaled) - at(depth, i), -height / scaled


cdef inline vec beta_fraction(vec a, vec b, vec x, vec y, vec gap) noexcept nogil:
    """x^a y^b / (B(a, b) I_x(a, b)), for gap + 1 >= 2x. Each step is scaled by 1 / (gap + 2).

    DiDonato and Morris's form (ACM TOMS 18, 1992), in which large shapes do not cancel.
    """
    cdef vec scale = splat(1) / (gap + 2.0), inverse = splat(1) / (a + 1.0)
    cdef vec start = (gap + 1.0) * scale, slope = (y + 1.0) * scale, weight = a * inverse
    cdef vec value = weight * start
    cdef vec top = value, bottom = splat(1), old_top = splat(1), old_bottom = splat(0), cross = splat(1)
    cdef vec inner, partial, divisor, shrink
    cdef mask unsettled = ~nowhere()
    cdef double k = 0
    for _ in range(MAX_STRIDES):
        for _ in range(STRIDE):
            k += 1
            inner = ((b - k) * x) * (scale * k)
            partial = inner * weight * (((a + b) + (k - 1)) * inverse * x * scale)
            divisor = fma(inner, inverse, scale * k)
            inverse = splat(1) / (a + (2 * k + 1))
            weight = (a + k) * inverse
            divisor = fma(weight, fma(slope, k, start), divisor)
            top, old_top = fma(divisor, top, partial * old_top), top
            bottom, old_bottom = fma(divisor, bottom, partial * old_bottom), bottom
            cross = cross * partial  # top old_bottom - bottom old_top, up to sign
        shrink = splat(1) / bottom
        top, old_top, old_bottom, cross = top * shrink, old_top * shrink, old_bottom * shrink, cross * shrink * shrink
        bottom = splat(1)
        value = select(unsettled, top, value)
        unsettled &= greater(fabs(cross), DBL_EPSILON * fabs(top * old_bottom))
        if not any_lane(unsettled):
            break
    return value * (gap + 2.0)


cdef inline vec nearer_elasticity(vec a, vec b, vec x, vec y, vec gap) noexcept nogil:
    """The fraction from whichever end converges, signed as that tail's elasticity."""
    cdef mask upper = less(gap, x - y)
    cdef vec value = beta_fraction(
        select(upper, b, a), select(upper, a, b), select(upper, y, x), select(upper, x, y), select(upper, -gap, gap)
    )
    return select(upper, -value, value)


cdef inline routine fraction_beta_tail(const Block* block) noexcept nogil:
    """T = height exp(-D) / |elasticity|."""
    a, b, x, y, gap, depth, log_height = arguments(block)[:7]
    log_tail, elasticity = result(block, 0), result(block, 1)
    cdef Py_ssize_t i
    for i in range(block.count):
        elasticity[i] = nearer_elasticity(at(a, i), at(b, i), at(x, i), at(y, i), at(gap, i))
    for i in range(block.count):
        log_tail[i] = minimum((at(log_height, i) - log(fabs(elasticity[i]))) - at(depth, i), 0)


cdef inline vec log_beta_height(vec a, vec b) noexcept nogil:
    """The log of the greatest density of log(x / y)."""
    return (log_scaled_factorial(a + b) - log_scaled_factorial(maximum(a, b))) + (
        log(harmonic_shape(a, b)) - log_scaled_factorial(minimum(a, b))
    )


cdef inline vec checked_gap(vec a, vec b, vec x, vec y) noexcept nogil:
    """a - n x, from the lesser of x and y; NaN outside the domain."""
    cdef vec n = a + b
    cdef mask valid = greater(minimum(a, b), 0) & is_finite(n) & at_least(x, 0) & at_least(y, 0)
    valid &= less(fabs(x + y - 1.0), 1e-9)  # far above rounding: otherwise the fraction might not converge
    return select(valid, select(at_most(x, y), fma(-n, x, a), fma(n, y, -b)), NAN)


cdef inline mask is_uniform(vec a, vec b, vec depth) noexcept nogil:
    """|zeta| <= 0.8 is D <= 0.32 m."""
    return at_least(minimum(a, b), <double>UNIFORM_FROM) & at_most(depth, 0.32 * harmonic_shape(a, b))


cdef inline vec beta_depth(vec a, vec b, vec x, vec y, vec gap) noexcept nogil:
    """D."""
    return divergence(a, (a + b) * x, -gap) + divergence(b, (a + b) * y, gap)


cdef inline routine beta_tail_at_gap(const Block* block) noexcept nogil:
    """`beta_tail` with the gap as a last input, for a caller that knows it to more digits than a and b hold."""
    a, b, x, y, side, gap = arguments(block)[:6]
    log_tail, elasticity = result(block, 0), result(block, 1)
    depth, log_height = scratch(block), scratch(block)
    uniform = masks(block)
    cdef Column shapes = a if varies(a) else b  # shared only if both are
    cdef Block prepared
    cdef Py_ssize_t i
    for i in range(block.count):
        depth[i] = beta_depth(at(a, i), at(b, i), at(x, i), at(y, i), at(gap, i))
        uniform[i] = is_uniform(at(a, i), at(b, i), depth[i])
    for i in range(distinct(block, shapes)):
        log_height[i] = log_beta_height(at(a, i), at(b, i))
    bind(
        &prepared, block,
        inputs(a, b, x, y, gap, varying(depth), like(log_height, shapes)), outputs(log_tail, elasticity),
    )
    run_either(uniform_beta_tail, fraction_beta_tail, &prepared, uniform)
    choose_tail(block, side, log_tail, elasticity)


cdef inline routine beta_tail(const Block* block) noexcept nogil:
    """(a, b, x, 1 - x, side) -> log T and d log T / d log(x / (1 - x)). T is above x if side > 0, else below.

    The lesser of x and 1 - x is taken to be exact. NaN unless a, b > 0 have a finite sum, and 0 <= x <= 1.
    """
    a, b, x, y, side = arguments(block)[:5]
    gap = scratch(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        gap[i] = checked_gap(at(a, i), at(b, i), at(x, i), at(y, i))
    call(beta_tail_at_gap, block, inputs(a, b, x, y, side, varying(gap)), outputs(result(block, 0), result(block, 1)))
