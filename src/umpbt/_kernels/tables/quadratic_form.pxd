# x' M^-1 x = |L^-1 x|^2, where M = L L' is Cholesky's factorisation; one matrix to a lane.

from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, NAN

from umpbt._kernels.simd.elementary cimport is_nan, is_number
from umpbt._kernels.simd.vector cimport at_most, equal, fabs, fma, greater, mask, nowhere, select, splat, sqrt, vec

cdef enum:
    MAX_ORDER = 24

cdef enum:
    # Stand-ins for the form, which is never negative.
    ASYMMETRIC = -1
    INDEFINITE = -2


cdef inline vec factorise(vec* m, Py_ssize_t size, double asymmetry, double least_pivot) noexcept nogil:
    """Overwrite M's lower triangle with L, its diagonal inverted. Returns 0, a fault, or NaN for a missing entry.

    Both tolerances are on the scale of correlations, so the variables' units do not matter.
    """
    cdef mask missing = nowhere(), asymmetric = nowhere(), indefinite = nowhere()
    cdef vec root[MAX_ORDER]
    cdef vec lower, upper, pivot
    cdef vec* row
    cdef Py_ssize_t i, j, k
    for i in range(size):
        row = m + i * size
        pivot, root[i] = row[i], sqrt(row[i])
        missing |= is_nan(pivot)
        for j in range(i):
            lower, upper = row[j], m[j * size + i]
            missing |= is_nan(lower) | is_nan(upper)
            asymmetric |= greater(fabs(upper - lower), asymmetry * root[i] * root[j])
            lower = fma(0.5, upper - lower, lower)
            for k in range(j):
                lower = fma(-row[k], m[j * size + k], lower)
            row[j] = lower * m[j * size + j]
            pivot = fma(-row[j], row[j], pivot)
        indefinite |= ~(greater(pivot, least_pivot * fabs(row[i])) & at_most(pivot, DBL_MAX))
        row[i] = splat(1) / sqrt(pivot)
    return select(missing, NAN, select(asymmetric, <double>ASYMMETRIC, select(indefinite, <double>INDEFINITE, 0)))


cdef inline vec quadratic_form(vec* x, const vec* factor, Py_ssize_t size, vec fault) noexcept nogil:
    """Overwrites x. Given what `factorise` left and returned."""
    cdef mask missing = nowhere()
    cdef vec value, total = splat(0)
    cdef Py_ssize_t i, k
    for i in range(size):
        value = x[i]
        missing |= is_nan(value)
        for k in range(i):
            value = fma(-factor[i * size + k], x[k], value)
        x[i] = value * factor[i * size + i]
        total = fma(x[i], x[i], total)
    total = select(is_number(total) | missing, total, INFINITY)  # overflow may have left inf - inf
    return select(equal(fault, 0), total, fault)
