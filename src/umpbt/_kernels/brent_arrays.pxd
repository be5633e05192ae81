# Brent's steps on whole arrays, for a residual that Python evaluates between them.

from libc.float cimport DBL_EPSILON, DBL_MIN

from umpbt._kernels.brent cimport Search, differ_in_sign, propose, record
from umpbt._kernels.vector cimport (
    LANES, any_lane, at_most, equal, fabs, fma, load, mask, minimum, nowhere, select, splat, store, vec,
)


cdef struct Progress:
    Search search
    mask unsolved


cdef inline void open_searches(
    Progress* progress, Py_ssize_t count, const double* x, const double* f, const double* f_next, double noise
) noexcept nogil:
    """Start from one end of each bracket, knowing the residual at both."""
    cdef Search* search
    cdef vec other
    cdef Py_ssize_t i
    for i in range(count):
        search, other = &progress[i].search, load(f_next + i * LANES)
        search.best = search.far = load(x + i * LANES)
        search.f_best = search.f_far = load(f + i * LANES)
        search.step = search.older_step = splat(0)
        progress[i].unsolved = equal(search.f_best, search.f_best) & (
            differ_in_sign(other, search.f_best) | at_most(minimum(fabs(other), fabs(search.f_best)), noise)
        )


cdef inline bint advance_searches(
    Progress* progress, Py_ssize_t count, double* x, const double* f, double* roots, double noise
) noexcept nogil:
    """Take in the residuals at x, and move x on wherever the root is still open. False once none is."""
    cdef Search* search
    cdef vec point, residual, half, tolerance
    cdef mask unsolved, solved, any_unsolved = nowhere()
    cdef Py_ssize_t i
    for i in range(count):
        if not any_lane(progress[i].unsolved):
            continue
        search, point, residual = &progress[i].search, load(x + i * LANES), load(f + i * LANES)
        record(search, point, residual)
        half, tolerance = 0.5 * search.far - 0.5 * search.best, fma(fabs(search.best), DBL_EPSILON, DBL_MIN)
        unsolved = progress[i].unsolved & equal(residual, residual)
        solved = unsolved & (at_most(fabs(half), tolerance) | at_most(fabs(search.f_best), noise))
        progress[i].unsolved = unsolved = unsolved & ~solved
        any_unsolved |= unsolved
        store(roots + i * LANES, select(solved, search.best, load(roots + i * LANES)))
        store(x + i * LANES, select(unsolved, propose(search, half, tolerance), point))
    return any_lane(any_unsolved)
