# The secant method, for a smooth residual and a close guess. It needs no bracket, and so half as many evaluations
# as bracket.pxd, to which it hands any root that it does not soon find.

from libc.float cimport DBL_EPSILON
from libc.math cimport NAN

from umpbt._kernels.roots.bracket cimport find_positive_root, representable
from umpbt._kernels.roots.brent cimport bind_residual
from umpbt._kernels.simd.abi cimport BLOCK_SIZE, Block, Column, Kernel
from umpbt._kernels.simd.block cimport Inputs, anywhere, at, interrupted, masks, run, run_where, scratch, varying
from umpbt._kernels.simd.elementary cimport is_nan, is_number, is_positive
from umpbt._kernels.simd.vector cimport Output, at_most, fabs, fma, mask, maximum, minimum, routine, select, vec

cdef enum:
    MAX_SECANTS = 10


cdef inline vec shrunk_by(vec x, vec share) noexcept nogil:
    """x (1 - share), kept within a factor of 2 of x."""
    return representable(fma(-x, minimum(maximum(share, -1), 0.5), x))


cdef inline routine find_near_root(
    Kernel residual, const Block* block, Column guess, Inputs parameters, Output root
) noexcept nogil:
    """`find_positive_root` for a residual whose slope in log x is of the order of 1.

    The error after a step is about the product of the last two errors, which is tested both in x and in the residual.
    """
    x, f, last, f_last = scratch(block), scratch(block), scratch(block), scratch(block)
    wanted, going = masks(block), masks(block)
    cdef Block trial
    cdef vec stride, slope, step, further
    cdef mask rising, settled
    cdef double noise = 4 * DBL_EPSILON
    cdef Py_ssize_t i

    for i in range(block.count):
        x[i] = representable(at(guess, i))
    bind_residual(&trial, block, varying(x), parameters, f)
    run(residual, &trial)
    for i in range(block.count):
        wanted[i], settled = is_number(f[i]), at_most(fabs(f[i]), noise)
        root[i], going[i] = select(settled, x[i], NAN), wanted[i] & ~settled
        last[i], f_last[i], x[i] = x[i], f[i], shrunk_by(x[i], f[i])

    for _ in range(MAX_SECANTS):
        if not anywhere(block, going) or interrupted(block, BLOCK_SIZE):
            break
        run_where(residual, &trial, going)
        for i in range(block.count):
            stride = (x[i] - last[i]) / x[i]
            slope = (f[i] - f_last[i]) / stride
            step, rising = f[i] / slope, is_positive(slope)
            further = shrunk_by(x[i], step)
            settled = rising & at_most(maximum(fabs(step * stride), fabs(f[i] * f_last[i])), DBL_EPSILON)
            further = select(at_most(fabs(f[i]), noise) & ~settled, x[i], further)
            settled |= at_most(fabs(f[i]), noise)
            root[i], going[i] = select(going[i] & settled, further, root[i]), going[i] & rising & ~settled
            last[i], f_last[i], x[i] = x[i], f[i], further

    for i in range(block.count):
        wanted[i] &= is_nan(root[i])
        x[i] = select(wanted[i], at(guess, i), NAN)
    if anywhere(block, wanted):
        find_positive_root(residual, block, varying(x), parameters, last)
        for i in range(block.count):
            root[i] = select(wanted[i], last[i], root[i])
