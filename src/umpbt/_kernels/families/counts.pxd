# The classical tests of a discrete family: the critical count for a level, and the two-sided p-value.
#
# A family states its null's `Shape`, and two kernels of (y, theta, tail, fixed...): the log probability
# strictly beyond y, and the log mass at y up to a constant.

from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, NAN

from umpbt._kernels.families.line cimport MAX_FIXED, get_fixed
from umpbt._kernels.families.normal cimport upper_quantiles
from umpbt._kernels.simd.abi cimport Block, Column, Kernel
from umpbt._kernels.simd.block cimport VECTORS, add_input, bind3, derived, get, put, read, run_where, varying, written
from umpbt._kernels.simd.elementary cimport log, logaddexp
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, equal, fabs, floor, fma, greater, less, mask, maximum, minimum, nowhere, select, splat, sqrt,
    vec,
)

cdef enum:
    MAX_PROBES = 256  # galloping and then bisecting over 2^64 counts takes half of these


cdef struct Shape:
    vec theta, low, high, mean, variance
    vec skew  # the third cumulant over the second
    vec centre  # the masses fall away from here on both sides


ctypedef Shape (*ShapeOf)(const vec* fixed) noexcept nogil


cdef struct Hunt:
    # In terms of tail * y, the count sought is above `inner` and at most `outer`.
    vec inner, outer, probe, stride, target


cdef inline vec last_below(vec y, vec tail) noexcept nogil:
    """The count m that splits the two tails: beyond y is above m if tail > 0, else at most m."""
    return select(greater(tail, 0), floor(y), -floor(-y) - 1.0)


cdef inline vec clamp_tail(vec log_tail, vec split, vec tail, vec low, vec high) noexcept nogil:
    """The log tail, with certainty in its place where the split leaves the whole support on one side."""
    cdef mask all_above = less(split, low), all_below = at_least(split, high)
    return select(all_above | all_below, select(all_above ^ greater(tail, 0), -INFINITY, 0), log_tail + 0.0)


cdef inline void bind_family(
    Block* call, const Block* block, int first, Column y, vec* theta, vec* tail, void* out
) noexcept nogil:
    """Set up a call on the parameters that `block` holds from input `first` on."""
    cdef int k
    bind3(call, block.count, y, varying(theta), varying(tail), out)
    for k in range(first, block.inputs):
        add_input(call, block.arg[k])


cdef inline Hunt start_hunt(vec inner, vec outer, vec guess, vec target) noexcept nogil:
    cdef vec probe = minimum(outer - 1.0, maximum(inner + 1.0, -floor(-guess)))
    return Hunt(inner, outer, probe, maximum(splat(1), floor(2 * DBL_EPSILON * fabs(probe))), target)


cdef inline void first_count(Kernel measure, const Block* call, Hunt* hunts) noexcept nogil:
    """Leave in `call`'s first input the first count outwards whose measure is at most the target.

    The probe gallops from its guess until it has passed that count, and then bisects.
    """
    cdef vec* y = <vec*>call.arg[0].data
    cdef mask unsolved[VECTORS]
    cdef mask reached, any_unsolved
    cdef Hunt* hunt
    cdef vec probe
    cdef Py_ssize_t i
    for _ in range(MAX_PROBES):
        any_unsolved = nowhere()
        for i in range(call.count):
            hunt = &hunts[i]
            unsolved[i] = greater(hunt.probe, hunt.inner) & less(hunt.probe, hunt.outer)
            unsolved[i] &= equal(hunt.target, hunt.target)
            y[i] = get(call, 2, i) * select(unsolved[i], hunt.probe, hunt.outer) + 0.0
            any_unsolved |= unsolved[i]
        if not any_lane(any_unsolved):
            return
        run_where(measure, call, unsolved)
        for i in range(call.count):
            hunt = &hunts[i]
            reached = ~greater(written(call, 0, i), hunt.target)
            hunt.outer = select(unsolved[i] & reached, hunt.probe, hunt.outer)
            hunt.inner = select(unsolved[i] & ~reached, hunt.probe, hunt.inner)
            probe = hunt.probe + select(reached, -hunt.stride, hunt.stride)
            probe = select(
                greater(probe, hunt.inner) & less(probe, hunt.outer), probe, floor(0.5 * (hunt.inner + hunt.outer))
            )
            hunt.probe, hunt.stride = select(unsolved[i], probe, hunt.probe), 2.0 * hunt.stride


cdef inline vec extreme(Shape shape, vec tail) noexcept nogil:
    """The last count on this side, times `tail`."""
    return select(greater(tail, 0), shape.high, -shape.low)


cdef inline void family_critical(const Block* block, ShapeOf shape_of, Kernel log_tail) noexcept nogil:
    """(alpha, tail, fixed...) -> the count beyond which lies the largest region of size at most alpha."""
    cdef vec z[VECTORS]
    cdef vec y[VECTORS]
    cdef vec theta[VECTORS]
    cdef vec tail[VECTORS]
    cdef vec value[VECTORS]
    cdef vec fixed[MAX_FIXED]
    cdef Hunt hunts[VECTORS]
    cdef Shape shape
    cdef Block call
    cdef vec score, guess
    cdef Py_ssize_t i
    upper_quantiles(block, 0, z)
    for i in range(block.count):
        get_fixed(block, 2, i, fixed)
        shape, score, tail[i] = shape_of(fixed), read(derived(z, block, 0), i), get(block, 1, i)
        guess = fma(fma(score, score, -1), shape.skew * (1.0 / 6), shape.mean)  # Cornish and Fisher's expansion
        guess = fma(score, sqrt(shape.variance), tail[i] * guess)
        theta[i] = shape.theta
        hunts[i] = start_hunt(
            -extreme(shape, -tail[i]) - 1.0, extreme(shape, tail[i]), guess - 0.5,
            log(get(block, 0, i)) + 1e-13 + 0.0 * shape.mean,  # a size of exactly alpha fits, whatever the rounding
        )
    bind_family(&call, block, 2, varying(y), theta, tail, value)
    first_count(log_tail, &call, hunts)
    for i in range(block.count):
        put(block, 0, i, select(equal(hunts[i].target, hunts[i].target), y[i], NAN))


cdef inline void family_pvalue(
    const Block* block, ShapeOf shape_of, Kernel log_tail, Kernel log_mass, double tolerance
) noexcept nogil:
    """(y, fixed...) -> log P(a count at most 1 + tolerance times as likely as y), which is SciPy's two-sided rule."""
    cdef vec y[VECTORS]
    cdef vec theta[VECTORS]
    cdef vec tail[VECTORS]
    cdef vec value[VECTORS]
    cdef vec fixed[MAX_FIXED]
    cdef Shape shapes[VECTORS]
    cdef Hunt hunts[VECTORS]
    cdef Shape shape
    cdef Block call
    cdef vec gap, mirror, total
    cdef Py_ssize_t i
    for i in range(block.count):
        get_fixed(block, 1, i, fixed)
        shapes[i] = shape_of(fixed)
        theta[i], tail[i] = shapes[i].theta, select(less(get(block, 0, i), shapes[i].centre), -1, 1)
        y[i] = get(block, 0, i) - tail[i]
    bind_family(&call, block, 1, varying(y), theta, tail, block.out[0])
    log_tail(&call)
    bind_family(&call, block, 1, block.arg[0], theta, tail, value)
    log_mass(&call)
    for i in range(block.count):
        shape, tail[i] = shapes[i], -tail[i]
        gap = get(block, 0, i) - shape.mean
        mirror = shape.mean - gap + shape.skew * (gap * gap / (3.0 * shape.variance) - 1.0)
        hunts[i] = start_hunt(
            -floor(-tail[i] * shape.centre) - 1.0, extreme(shape, tail[i]) + 1.0, tail[i] * mirror,
            fma(value[i], 1 - 1e-14, tolerance),
        )
    call.arg[0] = varying(y)
    first_count(log_mass, &call, hunts)
    for i in range(block.count):
        y[i] = y[i] - tail[i]
    log_tail(&call)
    for i in range(block.count):
        total = minimum(logaddexp(written(block, 0, i), value[i]), 0)
        total = select(equal(get(block, 0, i), shapes[i].centre), 0, total)
        put(block, 0, i, select(equal(get(block, 0, i), INFINITY), written(block, 0, i), total))
