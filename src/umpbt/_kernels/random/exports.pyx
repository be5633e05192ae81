"""Two exact multinomial samplers.

Independent Poisson cells are multinomial given their total, and an alias table draws a Poisson count
in a few instructions. The samplers differ in how they bring the total to n.
"""

cimport cython
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport ldexp
from libc.stdint cimport int64_t, uint64_t
from numpy.random cimport bitgen_t

from umpbt._kernels.random.alias cimport Alias, alias_draw, alias_fill, mask_for, poisson_weights, poisson_window

import numpy as np


cdef inline uint64_t next_word(bitgen_t* bits) noexcept nogil:
    return bits.next_uint64(bits.state)


@cython.auto_pickle(False)
cdef class PoissonCells:
    """An alias table for each cell's Poisson count, then a spare one with a slot for each cell."""

    cdef Alias* tables
    cdef Py_ssize_t cells
    cdef int64_t n
    cdef double[::1] weights
    cdef Py_ssize_t[::1] queue
    cdef object storage

    cdef prepare(self, const double[::1] probabilities, double mean_total, int64_t n):
        cdef Py_ssize_t k, used = 0, longest = 0
        self.n, self.cells = n, len(probabilities)
        cdef unsigned char[::1] headers = np.empty((self.cells + 1) * sizeof(Alias), np.uint8)
        self.tables = <Alias*>&headers[0]
        for k in range(self.cells):
            self.tables[k] = poisson_window(mean_total * probabilities[k])
        self.tables[self.cells] = Alias(NULL, mask_for(self.cells), 0)
        for k in range(self.cells + 1):
            used += self.tables[k].mask + 1
            longest = max(longest, <Py_ssize_t>self.tables[k].mask + 1)
        cdef uint64_t[::1] slots = np.empty(used, np.uint64)
        self.storage, self.weights, self.queue = (headers, slots), np.empty(longest), np.empty(longest, np.intp)
        with nogil:
            for k in range(self.cells + 1):
                used -= self.tables[k].mask + 1
                self.tables[k].slots = &slots[used]
            for k in range(self.cells):
                poisson_weights(&self.tables[k], mean_total * probabilities[k], &self.weights[0])
                alias_fill(&self.tables[k], &self.weights[0], &self.queue[0])

    cdef void sample(self, bitgen_t* bits, double[:, :] out) noexcept nogil:
        pass

    def fill(self, generator, double[:, :] out):
        """Draw one vector of counts into each row of `out`."""
        cdef bitgen_t* bits = <bitgen_t*>PyCapsule_GetPointer(generator.bit_generator.capsule, "BitGenerator")
        if out.shape[1] != self.cells:
            raise ValueError(f"out must have {self.cells} columns")
        with generator.bit_generator.lock, nogil:
            self.sample(bits, out)


@cython.auto_pickle(False)
cdef class Balancing(PoissonCells):
    """The likeliest cell takes what the others leave of n, and the draw is kept with that count's Poisson weight.

    About sqrt(max p) of the draws are kept, whatever n is (Arratia and DeSalvo's deterministic second half).
    """

    cdef Py_ssize_t pivot

    def __init__(self, const double[::1] probabilities, int64_t n):
        cdef Py_ssize_t k
        self.prepare(probabilities, n, n)
        for k in range(self.cells):
            if probabilities[k] > probabilities[self.pivot]:
                self.pivot = k
        cdef Alias* chances = &self.tables[self.pivot]
        poisson_weights(chances, n * probabilities[self.pivot], &self.weights[0])
        for k in range(<Py_ssize_t>chances.mask + 1):
            chances.slots[k] = <uint64_t>(self.weights[k] * ldexp(1, 63))

    cdef void sample(self, bitgen_t* bits, double[:, :] out) noexcept nogil:
        cdef const Alias* chances = &self.tables[self.pivot]
        cdef Py_ssize_t k, row = 0
        cdef int64_t count, rest
        cdef uint64_t index
        while row < out.shape[0]:
            rest = self.n
            for k in range(self.cells):
                if k != self.pivot:
                    count = alias_draw(&self.tables[k], next_word(bits))
                    out[row, k] = count
                    rest -= count
            out[row, self.pivot] = rest
            index = rest - chances.first
            row += (index <= chances.mask) & (next_word(bits) >> 1 < chances.slots[index & chances.mask])


@cython.auto_pickle(False)
cdef class ToppingUp(PoissonCells):
    """The cells aim at a total below n, are redrawn if they pass n, and get the rest one observation at a time."""

    def __init__(self, const double[::1] probabilities, int64_t n, double mean_total):
        self.prepare(probabilities, mean_total, n)
        self.weights[:] = 0
        self.weights[:self.cells] = probabilities
        alias_fill(&self.tables[self.cells], &self.weights[0], &self.queue[0])

    cdef void sample(self, bitgen_t* bits, double[:, :] out) noexcept nogil:
        cdef Py_ssize_t k, row = 0
        cdef int64_t count, rest
        while row < out.shape[0]:
            rest = self.n
            for k in range(self.cells):
                count = alias_draw(&self.tables[k], next_word(bits))
                out[row, k] = count
                rest -= count
            for _ in range(rest):
                out[row, alias_draw(&self.tables[self.cells], next_word(bits))] += 1
            row += rest >= 0
