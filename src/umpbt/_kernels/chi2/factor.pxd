# The chi-squared Bayes factor (equation 26 of the paper) and its boundary. With b = df / 2,
# z = sqrt(theta y) and L(z) = log 0F1(; b; z^2 / 4),
#
#     log g(y, theta) = L(z) - theta / 2,       r(theta) = z^2 / theta where L(z) = log gamma + theta / 2.

from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, M_SQRT2, NAN

from umpbt._kernels.chi2.argument cimport quick_argument
from umpbt._kernels.chi2.tail cimport half_df
from umpbt._kernels.roots.brent cimport find_root, widen_down, widen_up
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport arguments, at, bind, call, inputs, outputs, result, run, run_if, scratch, varying
from umpbt._kernels.simd.elementary cimport expm1, is_finite, is_nan, is_number, is_positive, log_ratio
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, at_most, equal, fma, less, mask, maximum, minimum, routine, select, splat, sqrt, vec,
)
from umpbt._kernels.special.bessel cimport log_0f1


cdef inline routine chi2_log_bf(const Block* block) noexcept nogil:
    """(y, df, theta) -> log g."""
    y, df, theta = arguments(block)[:3]
    log_bf = result(block, 0)
    cdef vec at_edge, least = splat(1)
    cdef mask valid
    cdef Py_ssize_t i
    b = half_df(block, df)
    call(log_0f1, block, inputs(b, y, theta), outputs(log_bf))
    for i in range(block.count):
        log_bf[i] = fma(-0.5, at(theta, i), log_bf[i])
        least = minimum(least, minimum(at(theta, i), at(y, i)))
    if any_lane(at_most(least, 0)):  # at y = 0 or theta = 0, L is 0 however large the other is
        for i in range(block.count):
            valid = at_least(at(y, i), 0) & at_least(at(theta, i), 0) & is_finite(at(theta, i)) & is_number(at(b, i))
            at_edge = select(valid, 0.0 - 0.5 * at(theta, i), NAN)
            log_bf[i] = select(at_most(minimum(at(theta, i), at(y, i)), 0), at_edge, log_bf[i])


cdef inline vec least_argument(vec b, vec target) noexcept nogil:
    """A z with L(z) <= target, from L <= z^2 / 4b and L <= z, plus log(sqrt(1 + z) / 2b) if b < 1/2."""
    cdef vec linear = target
    if any_lane(less(b, 0.5)):
        linear = select(less(b, 0.5), target - log_ratio(sqrt(target + 1.0), 2.0 * b), target)
    return maximum(2.0 * sqrt(b) * sqrt(target), linear)


cdef inline vec greatest_argument(vec b, vec target) noexcept nogil:
    """A z with L(z) >= target, from L >= (sqrt(b^2 + z^2) - b) / 2 and L >= log1p(z^2 / 4b)."""
    cdef vec z = 2.0 * M_SQRT2 * sqrt(target) * sqrt(0.5 * b + 0.5 * target)
    if any_lane(less(b, 0.5)):
        z = select(less(b, 0.5), minimum(z, 2.0 * sqrt(b) * sqrt(expm1(target))), z)
    return z


cdef inline routine boundary_residual(const Block* block) noexcept nogil:
    """(z, b, target) -> L(z) / target - 1."""
    z, b, target = arguments(block)[:3]
    error = result(block, 0)
    cdef Py_ssize_t i
    call(log_0f1, block, inputs(b, z, z), outputs(error))
    for i in range(block.count):
        error[i] = error[i] / at(target, i) - 1.0


cdef inline routine bracketed_argument(const Block* block) noexcept nogil:
    """(b, target) -> the z with L(z) = target, by Brent's method. It is infinite if it overflows."""
    b, target = arguments(block)[:2]
    z = result(block, 0)
    lower, upper = scratch(block), scratch(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        lower[i] = widen_down(least_argument(at(b, i), at(target, i)))
        upper[i] = widen_up(greatest_argument(at(b, i), at(target, i)))
    find_root(boundary_residual, block, varying(lower), varying(upper), inputs(b, target), z)
    for i in range(block.count):
        z[i] = select(equal(upper[i], DBL_MAX) & is_nan(z[i]), INFINITY, z[i])


cdef inline routine chi2_boundary(const Block* block) noexcept nogil:
    """(theta, df, log gamma) -> r(theta)."""
    theta, df, log_gamma = arguments(block)[:3]
    boundary = result(block, 0)
    target, z = scratch(block), scratch(block)
    cdef Block equation
    cdef vec value, linear
    cdef Py_ssize_t i
    b = half_df(block, df)
    for i in range(block.count):
        target[i] = fma(0.5, at(theta, i), at(log_gamma, i))
    bind(&equation, block, inputs(b, varying(target)), outputs(z))
    run(quick_argument, &equation)
    run_if(is_nan, varying(z), bracketed_argument, &equation)
    for i in range(block.count):
        value = z[i] / sqrt(at(theta, i))
        value *= value
        # L = z^2 / 4b to the last bit at a target below 1e-17, where z^2 might underflow.
        linear = at(df, i) * maximum(fma(2, at(log_gamma, i) / at(theta, i), 1), 0)
        value = select(less(target[i], 1e-17), linear, value)
        boundary[i] = select(is_positive(at(theta, i)) & is_number(at(b, i)), value, NAN)
