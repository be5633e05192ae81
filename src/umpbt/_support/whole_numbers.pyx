"""The search for the first whole number with some property, for a whole array in step."""

from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, NAN, ceil, fabs, floor, isnan

import numpy as np

from umpbt._kernels.simd.loop cimport raised_flags, restore_flags


cdef struct Hunt:
    double fails, holds  # the number sought is above the first, and at most the second
    double probe, stride


cdef inline double next_probe(Hunt* hunt, double probe) noexcept nogil:
    """This probe if it is inside the bracket, else the bracket's middle, or NaN once nothing is inside."""
    if not hunt.fails < probe < hunt.holds:
        probe = floor(0.5 * hunt.fails + 0.5 * hunt.holds)
    hunt.probe = probe if hunt.fails < probe < hunt.holds else NAN
    return hunt.probe


def first_whole(holds, low, high, guess, double longest_stride=INFINITY):
    """The least whole x above `low` at which `holds(x)`; it must hold from there on, and is taken to at `high`.

    Each element strides away from its guess until it has passed the answer, and then bisects. `holds` gets
    the whole array each time, with NaN for the elements that are settled. A missing guess gives NaN.
    """
    shape = np.broadcast(low, high, guess).shape
    state, probes, verdicts = np.empty((*shape, 4)), np.empty(shape), np.empty(shape, np.uint8)
    state[..., 0], state[..., 1], state[..., 2] = low, high, guess
    cdef double[::1] numbers = state.reshape(-1), probe = probes.reshape(-1)
    cdef unsigned char[::1] held = verdicts.reshape(-1)
    cdef Hunt* hunts = <Hunt*>&numbers[0]
    cdef Hunt* hunt
    cdef Py_ssize_t i, unsettled = 0
    cdef int flags = raised_flags()
    for i in range(len(probe)):
        hunt = &hunts[i]
        if isnan(hunt.probe):
            hunt.holds = NAN
        probe[i] = next_probe(hunt, min(max(ceil(hunt.probe), hunt.fails + 1), hunt.holds - 1))
        hunt.stride = max(1, floor(2 * DBL_EPSILON * fabs(probe[i])))  # beyond 2^53, a step of 1 goes nowhere
        unsettled += not isnan(probe[i])
    while unsettled:
        restore_flags(flags)
        verdicts[...] = holds(probes[()])
        for i in range(len(probe)):
            hunt = &hunts[i]
            if isnan(hunt.probe):
                continue
            if held[i]:
                hunt.holds = hunt.probe
            else:
                hunt.fails = hunt.probe
            probe[i] = next_probe(hunt, hunt.probe + (-hunt.stride if held[i] else hunt.stride))
            hunt.stride = min(2 * hunt.stride, longest_stride)
            unsettled -= isnan(probe[i]) != 0
    restore_flags(flags)
    return state[..., 1].copy()[()]
