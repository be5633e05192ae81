# Brent's method (Algorithms for Minimization without Derivatives, 1973, chapter 4) on a block of
# roots in step, so that each evaluation is one call of a vector kernel on the roots still open.

from libc.float cimport DBL_EPSILON, DBL_MAX, DBL_MIN
from libc.math cimport NAN

from umpbt._kernels.simd.abi cimport BLOCK_SIZE, Block, Column, Kernel, reserve
from umpbt._kernels.simd.block cimport (
    Inputs, add_input, anywhere, at, bind, inputs, interrupted, masks, outputs, reserve, run, run_where, scratch,
    varying,
)
from umpbt._kernels.simd.elementary cimport is_number
from umpbt._kernels.simd.vector cimport (
    Output, any_lane, at_most, copysign, equal, fabs, fma, greater, less, mask, maximum, minimum, routine, select,
    splat, sqrt, vec,
)

cdef enum:
    MAX_ITERATIONS = 200  # bisection alone would need about 65


cdef struct Search:
    # The root lies between `best` and `far`; `last` was the best before.
    vec best, f_best, far, f_far, last, f_last
    vec step, older_step
    mask unsolved


cdef inline vec widen_down(vec bound) noexcept nogil:
    """A positive lower bound, moved so that rounding cannot put it on the root's other side: by thousands of ulps."""
    return bound * (1 - 1e-12)


cdef inline vec widen_up(vec bound) noexcept nogil:
    return minimum(bound * (1 + 1e-12), DBL_MAX)


cdef inline mask differ_in_sign(vec a, vec b) noexcept nogil:
    return less(a, 0) ^ less(b, 0)


cdef inline void record(Search* search, vec x, vec f) noexcept nogil:
    """Take in a new point, keeping the root bracketed and the smaller residual in `best`."""
    cdef mask crossed = differ_in_sign(f, search.f_best)
    cdef vec far = select(crossed, search.best, search.far)
    cdef vec f_far = select(crossed, search.f_best, search.f_far)
    cdef mask worse = less(fabs(f_far), fabs(f))
    search.step = select(crossed, x - far, search.step)
    search.older_step = select(crossed, x - far, search.older_step)
    search.last, search.f_last = select(worse, x, search.best), select(worse, f, search.f_best)
    search.best, search.f_best = select(worse, far, x), select(worse, f_far, f)
    search.far, search.f_far = select(worse, x, far), select(worse, f, f_far)


cdef inline vec interpolated_step(const Search* search) noexcept nogil:
    """To the root of the inverse quadratic through the three points, or of the secant through two."""
    cdef vec slope = (search.last - search.best) / (search.f_last - search.f_best)
    cdef vec far_slope = (search.far - search.best) / (search.f_far - search.f_best)
    cdef vec bend = (far_slope - slope) / (search.f_far - search.f_last)
    return search.f_best * fma(select(equal(search.last, search.far), 0, bend), search.f_last, -slope)


cdef inline vec bisection_step(const Search* search, vec half) noexcept nogil:
    """To the midpoint, or to the geometric mean of a positive bracket that spans many binades."""
    cdef vec low = minimum(search.best, search.far)
    cdef mask wide = greater(low, 0) & greater(fabs(half), 8.0 * low)  # over four binades
    if not any_lane(wide):
        return half
    return select(wide, sqrt(search.best) * sqrt(search.far) - search.best, half)


cdef inline vec propose(Search* search, vec half, vec tolerance) noexcept nogil:
    """The next point: interpolate while that stays inside the bracket and the steps keep halving."""
    cdef vec step = interpolated_step(search), bisection = bisection_step(search, half)
    # Brent's two safeguards: at most 3/4 of the bracket, and half of the step before last.
    cdef vec limit = minimum(fma(1.5, fabs(bisection), -0.5 * tolerance), 0.5 * fabs(search.older_step))
    cdef mask trusted = (
        less(fabs(step), limit) & ~differ_in_sign(step, half)
        & greater(fabs(search.older_step), tolerance) & less(fabs(search.f_best), fabs(search.f_last))
    )
    search.older_step = select(trusted, search.step, bisection)
    search.step = select(trusted, step, bisection)
    return search.best + copysign(maximum(fabs(search.step), tolerance), half)


cdef inline void open_search(Search* search, vec x, vec f, vec f_other_end, double noise) noexcept nogil:
    """Start from one end of a bracket, knowing the residual at both."""
    search.best = search.far = x
    search.f_best = search.f_far = f
    search.step = search.older_step = splat(0)
    search.unsolved = is_number(f) & (
        differ_in_sign(f_other_end, f) | at_most(minimum(fabs(f_other_end), fabs(f)), noise)
    )


cdef inline vec advance(Search* search, vec x, vec f, double noise, Output root) noexcept nogil:
    """Take in the residual f at x, store each root as it is found, and give the next x."""
    record(search, x, f)
    cdef vec half = 0.5 * search.far - 0.5 * search.best
    cdef vec tolerance = fma(fabs(search.best), DBL_EPSILON, DBL_MIN)
    cdef mask alive = search.unsolved & is_number(f)
    cdef mask solved = alive & (at_most(fabs(half), tolerance) | at_most(fabs(search.f_best), noise))
    x = select(alive & ~solved, propose(search, half, tolerance), x)
    # Last, since the compiler cannot tell that this store leaves the search alone.
    search.unsolved, root[0] = alive & ~solved, select(solved, search.best, root[0])
    return x


cdef inline void bind_residual(Block* trial, const Block* block, Column x, Inputs parameters, void* f) noexcept nogil:
    """The operands of f = residual(x, parameters...)."""
    cdef int k
    bind(trial, block, inputs(x), outputs(f))
    for k in range(parameters.count):
        add_input(trial, parameters.columns[k])


cdef inline routine find_root(
    Kernel residual, const Block* block, Column lower, Column upper, Inputs parameters, Output root
) noexcept nogil:
    """The x between `lower` and `upper` where residual(x, parameters...) is 0.

    Scale the residual so that a few DBL_EPSILON is rounding noise. The result is NaN where it does
    not change sign over the bracket, is NaN itself, or the iterations run out.
    """
    x, f, f_lower = scratch(block), scratch(block), scratch(block)
    unsolved = masks(block)
    cdef Search* search = <Search*>reserve(block.workspace, block.count * sizeof(Search))
    cdef Block trial
    cdef double noise = 8 * DBL_EPSILON
    cdef Py_ssize_t i

    bind_residual(&trial, block, lower, parameters, f_lower)
    run(residual, &trial)
    for i in range(block.count):
        x[i] = at(upper, i)
    bind_residual(&trial, block, varying(x), parameters, f)
    run(residual, &trial)
    for i in range(block.count):
        open_search(&search[i], at(lower, i), f_lower[i], f[i], noise)
        root[i] = splat(NAN)

    for _ in range(MAX_ITERATIONS):
        for i in range(block.count):
            if any_lane(search[i].unsolved):
                x[i] = advance(&search[i], x[i], f[i], noise, &root[i])
            unsolved[i] = search[i].unsolved
        if not anywhere(block, unsolved) or interrupted(block, BLOCK_SIZE):
            return
        run_where(residual, &trial, unsolved)
