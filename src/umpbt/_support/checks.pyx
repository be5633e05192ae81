"""The quick part of `_validation.Domain`: whether numbers and float64 arrays lie inside one."""

cimport cython
cimport numpy as cnp
from cpython.float cimport PyFloat_Check
from libc.math cimport floor
from libc.stdint cimport uintptr_t

from umpbt._kernels.simd.abi cimport Bounds, Scan
from umpbt._kernels.simd.loop cimport raised_flags, restore_flags

import numpy as np

from umpbt._core import kernels

cnp.import_array()
scan = <Scan><uintptr_t>kernels("simd").ANY_OUTSIDE


@cython.final
@cython.auto_pickle(False)
cdef class Unchecked:
    """A plain array that `evaluate` checks as it goes, which saves a pass over memory. Other code needs `checked`."""


cpdef checked(value):
    """The value, or the array within it once that has passed its check."""
    if type(value) is not Unchecked:
        return value
    cdef Unchecked pending = value
    return pending.domain.view(pending.values, pending.name)


cdef inline Bounds bounds_of(domain):
    return Bounds(domain.low, domain.high, domain.whole, domain.missing)


def admit_plain(value, domain, name):
    """A Python number inside the domain as float64, or a plain array as `Unchecked`. Otherwise None."""
    cdef Unchecked pending
    if not is_plain(value):
        return plainly_inside(value, domain)
    pending = Unchecked.__new__(Unchecked)
    pending.values, pending.domain, pending.name, pending.bounds = value, domain, name, bounds_of(domain)
    return pending


cpdef plainly_inside(value, domain):
    """A Python number as float64, or a plain array as it is, if it lies inside the domain. Otherwise None."""
    cdef double number
    if is_plain(value):
        return None if any_outside(value, domain) else value
    if not (PyFloat_Check(value) or type(value) is int and value.bit_length() < 1000):
        return None
    number = value
    if <double>domain.low <= number <= <double>domain.high and not (floor(number) < number and domain.whole):
        return float64(number)


cpdef bint any_outside(cnp.ndarray values, domain) except -1:
    """Whether any element of a float64 array lies outside the domain."""
    cdef Bounds bounds = bounds_of(domain)
    cdef bint found
    cdef int flags
    if not (cnp.PyArray_ISONESEGMENT(values) and cnp.PyArray_ISALIGNED(values)):
        pieces = np.nditer(values, ["buffered", "external_loop", "zerosize_ok"], ["readonly", "contig", "aligned"])
        for piece in pieces:
            if any_outside(piece, domain):
                return True
        return False
    with nogil:
        flags = raised_flags()
        found = scan(<const double*>cnp.PyArray_DATA(values), cnp.PyArray_SIZE(values), bounds)
        restore_flags(flags)
    return found
