"""The quick part of `validation.Domain`: whether numbers and float64 arrays lie inside one."""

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


def plainly_inside(value, domain):
    """A Python number as float64, or a float64 array as it is, if a quick look finds it inside. Otherwise None."""
    cdef double number
    low, high = domain.low, domain.high
    if cnp.PyArray_Check(low) or cnp.PyArray_Check(high):
        return None
    if PyFloat_Check(value) or type(value) is int and value.bit_length() < 1000:
        number = value
        if <double>low <= number <= <double>high and not (floor(number) < number and domain.whole):
            return float64(number)
    elif cnp.PyArray_CheckExact(value) and cnp.PyArray_NDIM(value) and value.dtype == np.float64:
        return None if any_outside(value, domain) else value


cpdef bint any_outside(cnp.ndarray values, domain) except -1:
    """Whether any element of a float64 array lies outside a domain whose ends are numbers."""
    cdef Bounds bounds = Bounds(domain.low, domain.high, domain.whole, domain.missing)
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
