"""One pass over many numbers that sums them, and counts them into the bins of a histogram.

Bin 0 holds |x| < 1/256. From there the bins are 1/256 wide up to 1, and then 256 to each octave, so a number is within
max(1, |x|) / 256 of its bin's inner edge, and a whole number up to 512 is on it. Negative numbers mirror the positive.
"""

from libc.math cimport fabs, isfinite, isnan, ldexp
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

import numpy as np

cdef enum:
    DROPPED_BITS = 44  # of the significand's 52, which leaves 256 bins to an octave
    BIN_OF_ONE = 1023 * 256  # the bits that remain of 1.0

# Sums are kept in units of 2^64, so that those of finite numbers cannot overflow.
SUM_UNIT = ldexp(1, 64)


cdef inline int64_t bits_of(double x) noexcept nogil:
    cdef int64_t bits
    memcpy(&bits, &x, sizeof(double))
    return bits


cdef inline int64_t bin_of(double x) noexcept nogil:
    """From the leading bits of 1 + |x| or of 2|x|, whichever is greater. Branches here would be mispredicted."""
    cdef int64_t near = bits_of(1 + fabs(x)) >> DROPPED_BITS, far = (bits_of(fabs(x)) >> DROPPED_BITS) + 256
    return (max(near, far) - BIN_OF_ONE) * (1 - 2 * (bits_of(x) < 0))


@np.errstate(over="ignore")  # spare bins may lie beyond the largest number
def inner_edges(bins):
    """The end of each bin that is nearer to 0."""
    octave, step = np.divmod(np.abs(bins), 256)
    return np.sign(bins) * np.where(octave == 0, step / 256, np.ldexp(1 + step / 256, np.maximum(octave - 1, 0)))


def add_up(const double[:, :] values, int64_t[:, ::1] not_finite, histogram):
    """The sum of each row's finite values, in units of `SUM_UNIT`.

    The row's −inf, inf and NaN are counted into `not_finite`, and the rest into the histogram, if there is one.
    """
    if values.shape[0] != not_finite.shape[0]:
        raise ValueError(f"values must have {not_finite.shape[0]} rows")
    sums = np.empty(values.shape[0])
    cdef double[::1] row_sums = sums
    cdef int64_t[:, ::1] counts
    cdef int64_t first = 0, place
    cdef uint64_t width = 0
    cdef bint binned = histogram is not None
    cdef double x, total, scale = 1 / SUM_UNIT
    cdef Py_ssize_t row, k
    if binned:
        counts, first = histogram.counts, histogram.first
        width = counts.shape[1]
    with nogil:
        for row in range(values.shape[0]):
            total = 0
            for k in range(values.shape[1]):
                x = values[row, k]
                if not isfinite(x):
                    not_finite[row, 2 if isnan(x) else x > 0] += 1
                    continue
                total += scale * x
                if binned:
                    place = bin_of(x)
                    if <uint64_t>(place - first) >= width:
                        with gil:
                            histogram.reach(place)
                            counts, first = histogram.counts, histogram.first
                            width = counts.shape[1]
                    counts[row, place - first] += 1
            row_sums[row] = total
    return sums
