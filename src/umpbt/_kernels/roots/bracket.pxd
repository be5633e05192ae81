# Brent's method from a guess, for a positive root that no cheap bound encloses or that may not exist.

from libc.float cimport DBL_MAX, DBL_MIN
from libc.math cimport INFINITY, NAN

from umpbt._kernels.roots.brent cimport find_root
from umpbt._kernels.simd.abi cimport Block, Kernel
from umpbt._kernels.simd.block cimport VECTORS, add_input, bind2, get, put, run_where, varying, written
from umpbt._kernels.simd.vector cimport (
    any_lane, equal, greater, less, mask, maximum, minimum, nowhere, routine, select, splat, sqrt, vec,
)

cdef enum:
    MAX_PROBES = 20  # factors 2, 4, 16, ... cross all of float64 in 11, and 9 more narrow the last step


cdef inline vec representable(vec x) noexcept nogil:
    return minimum(maximum(x, DBL_MIN), DBL_MAX)


cdef inline routine find_positive_root(Kernel residual, const Block* block) noexcept nogil:
    """(guess, parameters...) -> the x > 0 where the increasing residual(x, parameters...) is 0.

    The result is 0 if the residual is always positive, and infinite if it is always negative.
    """
    cdef vec near[VECTORS]  # on the guess's side of the root
    cdef vec far[VECTORS]  # on the other side, or NaN until that is reached
    cdef vec x[VECTORS]
    cdef vec f[VECTORS]
    cdef mask rising[VECTORS]
    cdef mask wide[VECTORS]
    cdef mask any_wide, short_of_root
    cdef Block trial = block[0], search
    cdef vec further
    cdef double factor = 2
    cdef Py_ssize_t i

    trial.arg[0], trial.out[0] = varying(x), <double*>f
    for i in range(block.count):
        near[i] = x[i] = representable(get(block, 0, i))
    residual(&trial)
    for i in range(block.count):
        rising[i], wide[i], far[i] = less(f[i], 0), equal(f[i], f[i]), splat(NAN)
    for _ in range(MAX_PROBES):
        for i in range(block.count):
            further = representable(near[i] * select(rising[i], factor, 1 / factor))
            x[i] = select(equal(far[i], far[i]), sqrt(near[i]) * sqrt(far[i]), further)
        run_where(residual, &trial, wide)
        any_wide = nowhere()
        for i in range(block.count):
            short_of_root = greater(select(rising[i], -f[i], f[i]), 0)
            near[i] = select(wide[i] & short_of_root, x[i], near[i])
            far[i] = select(wide[i] & ~short_of_root, x[i], far[i])
            wide[i] &= ~(less(0.1 * far[i], near[i]) & less(0.1 * near[i], far[i]))
            wide[i] &= ~equal(near[i], select(rising[i], DBL_MAX, DBL_MIN))
            any_wide |= wide[i]
        if not any_lane(any_wide):
            break
        factor *= factor

    bind2(&search, block.count, varying(near), varying(far), block.out[0])
    for i in range(1, block.inputs):
        add_input(&search, block.arg[i])
    find_root(residual, &search)
    for i in range(block.count):
        short_of_root = equal(near[i], select(rising[i], DBL_MAX, DBL_MIN)) & equal(f[i], f[i])
        put(block, 0, i, select(short_of_root, select(rising[i], INFINITY, 0), written(block, 0, i)))
