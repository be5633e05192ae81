"""The probabilities of the undecided counts, carried from look to look."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport ceil

import numpy as np

cdef enum:
    LONG = 200  # NumPy convolves faster with an increment of this many counts
    AT_ONCE = 1024  # counts in one such convolution, which cannot be interrupted


def carry(
    increment_of,
    const double[::1] amounts,
    const double[::1] least,
    const double[::1] most,
    const double[:, ::1] cuts,
    const signed char[:, :, ::1] moves,
    double farthest,
    double[:, ::1] rates,
):
    """Add the probability of each outcome at each look to `rates`.

    `increment_of(amount)` gives the first count that a batch can add, and the probabilities from there on. Totals
    outside `least` to `most` are negligible, and all those beyond `farthest` fare alike. Returns the first count of
    the trials that come to the last look, and their probabilities by state and count; or None if none do.
    """
    cdef Py_ssize_t look, interval, state, i, low, high, start = 0, end = 1, width, states = moves.shape[2]
    cdef double first = 0, added = 0
    cdef const double[::1] increment
    cdef double[:, ::1] arrived = np.zeros((states, 1)), masses = np.zeros((states, 1))
    cdef int fate
    masses[states - 1, 0] = 1
    for look in range(amounts.shape[0]):
        PyErr_CheckSignals()
        if not look or amounts[look] != amounts[look - 1]:
            added, increment = increment_of(amounts[look])
        first, width = first + start + added, end - start + increment.shape[0] - 1
        if width > arrived.shape[1]:
            arrived = np.empty((states, 2 * width))
        for state in range(states):
            convolve(&masses[state, start], end - start, increment, &arrived[state, 0])
        if width > masses.shape[1]:
            masses = np.empty((states, 2 * width))
        masses[:, :width] = 0
        start, end = width, 0
        for interval in range(moves.shape[1]):
            low, high = place(cuts[look, interval], first, width), place(cuts[look, interval + 1], first, width)
            for state in range(states if low < high else 0):
                fate = moves[look, interval, state]
                if fate < 0:
                    rates[~fate, look] += total(&arrived[state, low], high - low)
                    continue
                for i in range(low, high):
                    masses[fate, i] += arrived[state, i]
                start, end = min(start, low), high
        if look == amounts.shape[0] - 1:
            return first, np.asarray(arrived)[:, :width]
        if start < end and max(first + start, least[look]) > farthest:  # one count then stands for them all
            for state in range(states):
                masses[state, 0] = total(&masses[state, 0], width)
            first, start, end = ceil(farthest) + 1, 0, 1
            continue
        start, end = max(start, place(least[look], first, width)), min(end, place(most[look] + 1, first, width))
        if start >= end:
            break
    return None


cdef inline Py_ssize_t place(double count, double first, Py_ssize_t width) noexcept:
    """Where the counts from this one up begin, in a row that starts at `first`."""
    return <Py_ssize_t>min(max(ceil(count) - first, 0.0), <double>width)


cdef inline double total(const double* values, Py_ssize_t count) noexcept:
    cdef double found = 0
    cdef Py_ssize_t i
    for i in range(count):
        found += values[i]
    return found


cdef int convolve(const double* masses, Py_ssize_t count, const double[::1] increment, double* out) except -1:
    """The distribution once the increment is added. A Fourier transform would lose the far tails."""
    cdef Py_ssize_t i, j, length = increment.shape[0]
    cdef const double[::1] part
    cdef double chance
    for i in range(count + length - 1):
        out[i] = 0
    if length < LONG:
        for j in range(length):
            chance = increment[j]
            for i in range(count):
                out[i + j] += chance * masses[i]
        return 0
    for j in range(0, count, AT_ONCE):
        PyErr_CheckSignals()
        part = np.convolve(<double[:min(AT_ONCE, count - j)]><double*>(masses + j), increment)
        for i in range(part.shape[0]):
            out[i + j] += part[i]
    return 0
