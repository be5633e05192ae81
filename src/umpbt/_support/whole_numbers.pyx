"""Finding the first whole number with some property, for a whole array in step, and numbering distinct ones."""

cimport numpy as cnp
from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, NAN, ceil, fabs, floor, isnan

import numpy as np

from umpbt._kernels.simd.loop cimport raised_flags, restore_flags
from umpbt._support.checks cimport float64

cnp.import_array()


cdef struct Hunt:
    double fails, holds  # the number sought is above the first, and at most the second
    double probe, stride


cdef inline double next_probe(Hunt* hunt, double probe) noexcept nogil:
    """This probe if it is inside the bracket, else the bracket's middle, or NaN once nothing is inside."""
    if not hunt.fails < probe < hunt.holds:
        probe = floor(0.5 * hunt.fails + 0.5 * hunt.holds)
    hunt.probe = probe if hunt.fails < probe < hunt.holds else NAN
    return hunt.probe


cdef inline double first_probe(Hunt* hunt) noexcept nogil:
    """Start from the guess, which `probe` holds."""
    if isnan(hunt.probe):
        hunt.holds = NAN
    next_probe(hunt, min(max(ceil(hunt.probe), hunt.fails + 1), hunt.holds - 1))
    hunt.stride = max(1, floor(2 * DBL_EPSILON * fabs(hunt.probe)))  # beyond 2^53, a step of 1 goes nowhere
    return hunt.probe


cdef inline double advance(Hunt* hunt, bint held, double longest_stride) noexcept nogil:
    """Take in the verdict on the last probe, and give the next."""
    if held:
        hunt.holds = hunt.probe
    else:
        hunt.fails = hunt.probe
    next_probe(hunt, hunt.probe + (-hunt.stride if held else hunt.stride))
    hunt.stride = min(2 * hunt.stride, longest_stride)
    return hunt.probe


cdef first_of_one(holds, Hunt hunt, double longest_stride):
    """`first_whole` of single numbers, which need no arrays."""
    cdef int flags = raised_flags()
    first_probe(&hunt)
    while not isnan(hunt.probe):
        restore_flags(flags)
        advance(&hunt, holds(float64(hunt.probe)), longest_stride)
    restore_flags(flags)
    return float64(hunt.holds)


def first_whole(holds, low, high, guess, double longest_stride=INFINITY):
    """The least whole x above `low` at which `holds(x)`; it must hold from there on, and is taken to at `high`.

    Each element strides away from its guess until it has passed the answer, and then bisects. `holds` gets
    the whole array each time, with NaN for the elements that are settled. A missing guess gives NaN.
    """
    if isinstance(guess, float) and isinstance(low, (float, int)) and isinstance(high, (float, int)):
        return first_of_one(holds, Hunt(low, high, guess, 0), longest_stride)
    shape = np.broadcast(low, high, guess).shape
    state, probes, verdicts = np.empty((*shape, 4)), np.empty(shape), np.empty(shape, np.uint8)
    state[..., 0], state[..., 1], state[..., 2] = low, high, guess
    cdef double[::1] numbers = state.reshape(-1), probe = probes.reshape(-1)
    cdef unsigned char[::1] held = verdicts.reshape(-1)
    cdef Hunt* hunts = <Hunt*>&numbers[0]
    cdef Py_ssize_t i, unsettled = 0
    cdef int flags = raised_flags()
    for i in range(len(probe)):
        probe[i] = first_probe(&hunts[i])
        unsettled += not isnan(probe[i])
    while unsettled:
        restore_flags(flags)
        verdicts[...] = holds(probes[()])
        for i in range(len(probe)):
            if not isnan(hunts[i].probe):
                probe[i] = advance(&hunts[i], held[i], longest_stride)
                unsettled -= isnan(probe[i]) != 0
    restore_flags(flags)
    return state[..., 1].copy()[()]


def number_distinct(const double[::1] values, double least, Py_ssize_t span):
    """Where each distinct value first appears, and each value's number among those.

    The values must be whole, from `least` and below `least + span`.
    """
    firsts, numbers = np.empty(min(span, len(values)), np.intp), np.empty(len(values), np.intp)
    cdef Py_ssize_t[::1] first = firsts, number = numbers, table = np.full(span, -1, np.intp)
    cdef Py_ssize_t i, slot, count = 0
    for i in range(len(values)):
        slot = <Py_ssize_t>(values[i] - least)
        if table[slot] < 0:
            table[slot], first[count] = count, i
            count += 1
        number[i] = table[slot]
    return firsts[:count], numbers
