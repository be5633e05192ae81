# The chi-squared Bayes factor (equation 26 of the paper) and its boundary. With b = df / 2,
# z = sqrt(theta y) and L(z) = log 0F1(; b; z^2 / 4),
#
#     log g(y, theta) = L(z) - theta / 2,       r(theta) = z^2 / theta where L(z) = log gamma + theta / 2.

from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, M_SQRT2, NAN

from umpbt._kernels.chi2.tail cimport shape_of
from umpbt._kernels.roots.brent cimport find_root, widen_down, widen_up
from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport VECTORS, add_input, bind3, get, put, read, varying, written
from umpbt._kernels.simd.elementary cimport expm1, is_finite, is_positive, log_ratio
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, at_most, equal, fma, less, mask, maximum, minimum, routine, select, splat, sqrt, vec,
)
from umpbt._kernels.special.bessel cimport log_0f1


cdef inline routine chi2_log_bf(const Block* block) noexcept nogil:
    """(y, df, theta) -> log g."""
    cdef vec b[VECTORS]
    cdef Block call
    cdef vec y, theta, value, least = splat(1)
    cdef mask edge
    cdef Py_ssize_t i
    bind3(&call, block.count, shape_of(b, block, 1), block.arg[0], block.arg[2], block.out[0])
    call.ahead = block.ahead
    log_0f1(&call)
    for i in range(block.count):
        put(block, 0, i, fma(-0.5, get(block, 2, i), written(block, 0, i)))
        least = minimum(least, minimum(get(block, 2, i), get(block, 0, i)))
    if any_lane(at_most(least, 0)):  # at y = 0 or theta = 0, L is 0 however large the other is
        for i in range(block.count):
            y, theta = get(block, 0, i), get(block, 2, i)
            edge = at_least(y, 0) & at_least(theta, 0) & is_finite(theta) & is_positive(get(block, 1, i))
            value = select(edge, 0.0 - 0.5 * theta, NAN)
            put(block, 0, i, select(at_most(minimum(theta, y), 0), value, written(block, 0, i)))


cdef inline vec least_argument(vec b, vec level) noexcept nogil:
    """A z with L(z) <= level, from L <= z^2 / 4b and L <= z, plus log(sqrt(1 + z) / 2b) if b < 1/2."""
    cdef vec linear = level
    if any_lane(less(b, 0.5)):
        linear = select(less(b, 0.5), level - log_ratio(sqrt(level + 1.0), 2.0 * b), level)
    return maximum(2.0 * sqrt(b) * sqrt(level), linear)


cdef inline vec greatest_argument(vec b, vec level) noexcept nogil:
    """A z with L(z) >= level, from L >= (sqrt(b^2 + z^2) - b) / 2 and L >= log1p(z^2 / 4b)."""
    cdef vec z = 2.0 * M_SQRT2 * sqrt(level) * sqrt(0.5 * b + 0.5 * level)
    if any_lane(less(b, 0.5)):
        z = select(less(b, 0.5), minimum(z, 2.0 * sqrt(b) * sqrt(expm1(level))), z)
    return z


cdef inline routine boundary_residual(const Block* block) noexcept nogil:
    """(z, b, level) -> L(z) / level - 1."""
    cdef Block call
    cdef Py_ssize_t i
    bind3(&call, block.count, block.arg[1], block.arg[0], block.arg[0], block.out[0])
    log_0f1(&call)
    for i in range(block.count):
        put(block, 0, i, written(block, 0, i) / get(block, 2, i) - 1.0)


cdef inline routine chi2_boundary(const Block* block) noexcept nogil:
    """(theta, df, log gamma) -> r(theta)."""
    cdef vec b[VECTORS]
    cdef vec level[VECTORS]
    cdef vec lower[VECTORS]
    cdef vec upper[VECTORS]
    cdef Column shape = shape_of(b, block, 1)
    cdef Block search
    cdef vec theta, root, value
    cdef Py_ssize_t i
    for i in range(block.count):
        level[i] = fma(0.5, get(block, 0, i), get(block, 2, i))
        lower[i] = widen_down(least_argument(read(shape, i), level[i]))
        upper[i] = widen_up(greatest_argument(read(shape, i), level[i]))
    bind3(&search, block.count, varying(lower), varying(upper), shape, block.out[0])
    add_input(&search, varying(level))
    find_root(boundary_residual, &search)
    for i in range(block.count):
        theta = get(block, 0, i)
        root = written(block, 0, i) / sqrt(theta)
        # No root within the largest bracket: r >= z^2 / DBL_MAX overflows too.
        value = select(equal(upper[i], DBL_MAX) & ~equal(root, root), INFINITY, root * root)
        # L = z^2 / 4b to the last bit at a minute level, where z^2 might underflow.
        value = select(
            less(level[i], 1e-17), get(block, 1, i) * maximum(fma(2, get(block, 2, i) / theta, 1), 0), value
        )
        put(block, 0, i, select(is_positive(theta) & is_positive(get(block, 1, i)), value, NAN))
