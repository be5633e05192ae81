# Brent's method from a guess, for a positive root that no cheap bound encloses or that may not exist.

from libc.float cimport DBL_MAX, DBL_MIN
from libc.math cimport INFINITY, NAN

from umpbt._kernels.roots.brent cimport bind_residual, find_root
from umpbt._kernels.simd.abi cimport BLOCK_SIZE, Block, Column, Kernel
from umpbt._kernels.simd.block cimport Inputs, anywhere, at, interrupted, masks, run, run_where, scratch, varying
from umpbt._kernels.simd.elementary cimport is_number
from umpbt._kernels.simd.vector cimport (
    Output, equal, greater, less, mask, maximum, minimum, routine, select, splat, sqrt, vec,
)

cdef enum:
    MAX_PROBES = 20  # factors 2, 4, 16, ... cross all of float64 in 11, and 9 more narrow the last step


cdef inline vec representable(vec x) noexcept nogil:
    return minimum(maximum(x, DBL_MIN), DBL_MAX)


cdef inline routine find_positive_root(
    Kernel residual, const Block* block, Column guess, Inputs parameters, Output root
) noexcept nogil:
    """The x > 0 where the increasing residual(x, parameters...) is 0, by Brent's method once within a factor of 10.

    The result is 0 if the residual is always positive, and infinite if it is always negative.
    """
    near = scratch(block)  # on the guess's side of the root
    far = scratch(block)  # on the other side, or NaN until that is reached
    x, f = scratch(block), scratch(block)
    rising, wide = masks(block), masks(block)
    cdef mask short_of_root
    cdef Block trial
    cdef vec further
    cdef double factor = 2
    cdef Py_ssize_t i

    for i in range(block.count):
        near[i] = x[i] = representable(at(guess, i))
    bind_residual(&trial, block, varying(x), parameters, f)
    run(residual, &trial)
    for i in range(block.count):
        rising[i], wide[i], far[i] = less(f[i], 0), is_number(f[i]), splat(NAN)
    for _ in range(MAX_PROBES):
        for i in range(block.count):
            further = representable(near[i] * select(rising[i], factor, 1 / factor))
            x[i] = select(is_number(far[i]), sqrt(near[i]) * sqrt(far[i]), further)
        run_where(residual, &trial, wide)
        for i in range(block.count):
            short_of_root = greater(select(rising[i], -f[i], f[i]), 0)
            near[i] = select(wide[i] & short_of_root, x[i], near[i])
            far[i] = select(wide[i] & ~short_of_root, x[i], far[i])
            wide[i] &= ~(less(0.1 * far[i], near[i]) & less(0.1 * near[i], far[i]))
            wide[i] &= ~equal(near[i], select(rising[i], DBL_MAX, DBL_MIN))
        if not anywhere(block, wide) or interrupted(block, BLOCK_SIZE):
            break
        factor *= factor

    find_root(residual, block, varying(near), varying(far), parameters, root)
    for i in range(block.count):
        short_of_root = equal(near[i], select(rising[i], DBL_MAX, DBL_MIN)) & is_number(f[i])
        root[i] = select(short_of_root, select(rising[i], INFINITY, 0), root[i])
