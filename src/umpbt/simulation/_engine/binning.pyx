"""One pass over many numbers that sums them, and counts them into the bins of a histogram.

A histogram has a unit u, which is a power of 2. Up to u the bins are u/256 wide, and from there 256 to each octave. So
a number is within max(u, |x|) / 256 of its bin's inner edge, and a whole number up to 512 is on it. Negative numbers
mirror the positive, and bin 0 reaches to both sides.
"""

from libc.math cimport fabs, isfinite, isnan, ldexp
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

import numpy as np

cdef enum:
    DROPPED_BITS = 44  # of the significand's 52, which leaves 256 bins to an octave
    SUM_EXPONENT = 64  # sums are kept in units of 2 to this power, so that those of finite numbers cannot overflow

SUM_UNIT = ldexp(1, SUM_EXPONENT)


cdef inline int64_t bits_of(double x) noexcept nogil:
    cdef int64_t bits
    memcpy(&bits, &x, sizeof(double))
    return bits


cdef inline int64_t bin_of(double x, double unit) noexcept nogil:
    """From the leading bits of u + |x| or of 2|x|, whichever is greater. Branches here would be mispredicted."""
    cdef int64_t near = bits_of(unit + fabs(x)) >> DROPPED_BITS, far = (bits_of(fabs(x)) >> DROPPED_BITS) + 256
    return (max(near, far) - (bits_of(unit) >> DROPPED_BITS)) * (1 - 2 * (bits_of(x) < 0))


@np.errstate(over="ignore")  # spare bins may lie beyond the largest number
def inner_edges(bins, unit):
    """The end of each bin that is nearer to 0."""
    octave, step = np.divmod(np.abs(bins), 256)
    return np.sign(bins) * np.ldexp(unit * ((octave > 0) + step / 256), np.maximum(octave - 1, 0))


cdef struct Row:
    const char* values
    Py_ssize_t size, stride, done
    double total, unit
    int64_t* not_finite


cdef inline int64_t scan(Row* row, int64_t* counts, int64_t first, uint64_t width) noexcept nogil:
    """Go on along the row, to its end or to a number whose bin `counts` lacks, and give that bin."""
    cdef const char* values = row.values
    cdef Py_ssize_t k = row.done, size = row.size, stride = row.stride  # in registers, which no count can overwrite
    cdef double x, total = row.total, unit = row.unit, scale = ldexp(1, -SUM_EXPONENT)
    cdef int64_t place = 0
    while k < size:
        memcpy(&x, values + k * stride, sizeof(double))
        if isfinite(x):
            if counts:
                place = bin_of(x, unit)
                if <uint64_t>(place - first) >= width:
                    break
                counts[place - first] += 1
            total += scale * x
        else:
            row.not_finite[2 if isnan(x) else x > 0] += 1
        k += 1
    row.done, row.total = k, total
    return place


def add_up(const double[:, :] values, int64_t[:, ::1] not_finite, histogram):
    """The sum of each row's finite values, in units of `SUM_UNIT`.

    The row's −inf, inf and NaN are counted into `not_finite`, and the rest into the histogram, if there is one.
    """
    if values.shape[0] != not_finite.shape[0]:
        raise ValueError(f"values must have {not_finite.shape[0]} rows")
    sums = np.empty(values.shape[0])
    cdef double[::1] totals = sums
    cdef int64_t[:, ::1] counts
    cdef int64_t first = 0, place
    cdef bint binned = histogram is not None
    cdef double unit = histogram.unit if binned else 1
    cdef Py_ssize_t i
    cdef Row row
    if binned:
        counts, first = histogram.counts, histogram.first
    with nogil:
        for i in range(values.shape[0]):
            row = Row(<const char*>&values[i, 0], values.shape[1], values.strides[1], 0, 0, unit, &not_finite[i, 0])
            if not binned:
                scan(&row, NULL, 0, 0)
            while row.done < row.size:
                place = scan(&row, &counts[i, 0], first, counts.shape[1])
                if row.done < row.size:
                    with gil:
                        histogram.reach(place)
                        counts, first = histogram.counts, histogram.first
            totals[i] = row.total
    return sums
