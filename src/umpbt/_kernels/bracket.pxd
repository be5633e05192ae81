# Brent's method from a guess, for a positive root that no cheap bound encloses or that may not exist.

from libc.float cimport DBL_MAX, DBL_MIN
from libc.math cimport INFINITY, NAN

from umpbt._kernels.abi cimport Block, Kernel
from umpbt._kernels.block cimport VECTORS, add_input, bind2, get, put, run_where, varying, written
from umpbt._kernels.brent cimport find_root
from umpbt._kernels.vector cimport any_lane, equal, greater, less, mask, maximum, minimum, nowhere, routine, select, vec

cdef enum:
    WIDENINGS = 11  # factors 2, 4, 16, ... reach across all of float64


cdef inline vec representable(vec x) noexcept nogil:
    return minimum(maximum(x, DBL_MIN), DBL_MAX)


cdef inline routine find_positive_root(Kernel residual, const Block* block) noexcept nogil:
    """(guess, parameters...) -> the x > 0 where the increasing residual(x, parameters...) is 0.

    The result is 0 if the residual is always positive, and infinite if it is always negative.
    """
    cdef vec near[VECTORS]
    cdef vec far[VECTORS]
    cdef vec f[VECTORS]
    cdef mask rising[VECTORS]
    cdef mask unbracketed[VECTORS]
    cdef mask any_unbracketed
    cdef Block trial = block[0], search
    cdef vec wider
    cdef double factor = 2
    cdef Py_ssize_t i

    trial.arg[0], trial.out[0] = varying(far), <double*>f
    for i in range(block.count):
        near[i] = far[i] = representable(get(block, 0, i))
    residual(&trial)
    for i in range(block.count):
        rising[i], unbracketed[i] = less(f[i], 0), equal(f[i], f[i])
    for _ in range(WIDENINGS):
        for i in range(block.count):
            wider = representable(far[i] * select(rising[i], factor, 1 / factor))
            near[i], far[i] = select(unbracketed[i], far[i], near[i]), select(unbracketed[i], wider, far[i])
        run_where(residual, &trial, unbracketed)
        any_unbracketed = nowhere()
        for i in range(block.count):
            unbracketed[i] &= greater(select(rising[i], -f[i], f[i]), 0)
            any_unbracketed |= unbracketed[i]
        if not any_lane(any_unbracketed):
            break
        factor *= factor

    for i in range(block.count):
        near[i], far[i] = select(unbracketed[i], NAN, near[i]), select(unbracketed[i], NAN, far[i])
    bind2(&search, block.count, varying(near), varying(far), block.out[0])
    for i in range(1, block.inputs):
        add_input(&search, block.arg[i])
    find_root(residual, &search)
    for i in range(block.count):
        put(block, 0, i, select(unbracketed[i], select(rising[i], INFINITY, 0), written(block, 0, i)))
