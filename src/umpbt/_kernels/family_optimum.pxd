# The UMPBT of an exponential family (equation 22). At the minimum of r, the Kullback-Leibler divergence
# of the alternative from the null is log gamma. A family states its divergence and a bracket.

from libc.float cimport DBL_EPSILON
from libc.math cimport M_LN2, M_SQRT2

from umpbt._kernels.abi cimport Block, Kernel
from umpbt._kernels.block cimport VECTORS, add_input, bind3, get, put, varying, written
from umpbt._kernels.brent cimport find_root
from umpbt._kernels.coefficients cimport ATANH, ATANH_TERMS
from umpbt._kernels.elementary cimport exp, log1p_normal, log_ratio, poisson_divergence, polynomial
from umpbt._kernels.family_line cimport MAX_FIXED, Formula, get_fixed
from umpbt._kernels.vector cimport (
    any_lane, equal, exponent, fabs, fma, greater, ldexp, less, mask, maximum, minimum, select, splat, sqrt, vec,
)


cdef struct Bracket:
    # `far` is past the root, or else is the end of the parameter's range.
    vec near, far


ctypedef Bracket (*BracketFor)(vec log_gamma, vec side, const vec* fixed) noexcept nogil


cdef inline void family_residual(const Block* block, Formula divergence) noexcept nogil:
    """(theta, log gamma, fixed...) -> the residual. The root of a divergence is nearly linear in theta."""
    cdef vec fixed[MAX_FIXED]
    cdef Py_ssize_t i
    for i in range(block.count):
        get_fixed(block, 2, i, fixed)
        put(block, 0, i, sqrt(maximum(divergence(get(block, 0, i), fixed), 0) / get(block, 1, i)) - 1.0)


cdef inline void family_optimum(const Block* block, Kernel residual, BracketFor bracket_for) noexcept nogil:
    """(log gamma, side, fixed...) -> theta*, or the end of its range where the divergence stays below log gamma."""
    cdef vec near[VECTORS]
    cdef vec far[VECTORS]
    cdef vec fixed[MAX_FIXED]
    cdef Bracket bracket
    cdef Block call
    cdef vec root
    cdef Py_ssize_t i
    for i in range(block.count):
        get_fixed(block, 2, i, fixed)
        bracket = bracket_for(get(block, 0, i), get(block, 1, i), fixed)
        near[i], far[i] = bracket.near, bracket.far
    bind3(&call, block.count, varying(near), varying(far), block.arg[0], block.out[0])
    for i in range(2, block.inputs):
        add_input(&call, block.arg[i])
    find_root(residual, &call)
    for i in range(block.count):
        root = written(block, 0, i)
        put(block, 0, i, select(less(root, near[i]) | greater(root, near[i]), root, far[i]))


# What the families' formulas are made of.

cdef inline vec log_change(vec new, vec old, vec gap) noexcept nogil:
    """log(new / old), given new - old with more digits than the subtraction would leave.

    Scaled by 2^-k, new is within a factor sqrt 2 of old, and the rest is 2 atanh(difference / sum).
    """
    cdef vec k = exponent(new * (splat(M_SQRT2) / old))
    cdef vec scaled = ldexp(new, -k)
    cdef vec s = select(equal(k, 0), gap, scaled - old) / (scaled + old)
    cdef vec value = fma(k, M_LN2, s * fma(s * s, polynomial(s * s, ATANH, ATANH_TERMS), 2))
    cdef mask extreme = ~(greater(minimum(new, old), 1e-150) & less(maximum(new, old), 1e150))
    if not any_lane(extreme):
        return value
    return select(extreme, select(less(fabs(gap), 0.5 * old), log1p_normal(gap / old), log_ratio(new, old)), value)


cdef inline vec rate_divergence(vec rate, vec null) noexcept nogil:
    """The divergence of one Poisson distribution from another."""
    return select(equal(rate, 0), null, poisson_divergence(rate, null))


cdef inline vec bernoulli_divergence(vec p, vec p0) noexcept nogil:
    return rate_divergence(p, p0) + rate_divergence(1.0 - p, 1.0 - p0)


cdef inline vec greatest_rise(vec null, vec divergence) noexcept nogil:
    """From divergence >= (x - null)^2 / 2x above the null, as for rates, probabilities, and scales with null 1."""
    return fma(sqrt(divergence), sqrt(fma(2, null, divergence)), divergence)


cdef inline vec greatest_fall(vec null, vec divergence) noexcept nogil:
    """From divergence >= (x - null)^2 / (2 null) below the null, likewise."""
    return sqrt(2.0 * divergence) * sqrt(null)


cdef inline vec moved(vec null, vec side, vec distance) noexcept nogil:
    """null + side distance, and a little more, so that rounding cannot leave it short."""
    return fma(side, fma(distance, 1 + 1e-9, 4 * DBL_EPSILON * null), null)


cdef inline vec furthest_scale(vec side, vec divergence) noexcept nogil:
    """A bound on the t on this side of 1 with t - 1 - log t = divergence."""
    cdef vec one = splat(1)
    cdef vec least = maximum(moved(one, -one, greatest_fall(one, divergence)), exp(-1.001 - divergence))
    return select(greater(side, 0), moved(one, one, greatest_rise(one, divergence)), least)
