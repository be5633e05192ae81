"""The quick part of `validation.Domain`: whether numbers and float64 arrays lie inside one."""

cimport numpy as cnp
from cpython.float cimport PyFloat_Check
from cpython.long cimport PyLong_AsDouble
from libc.math cimport floor
from libc.stdint cimport uintptr_t

from umpbt._kernels.simd.abi cimport Bounds, Scan
from umpbt._kernels.simd.loop cimport raised_flags, restore_flags

import numpy as np

from umpbt._core import kernels

cnp.import_array()
scan = <Scan><uintptr_t>kernels("simd").ANY_OUTSIDE
cdef object INT64 = np.int64


cdef inline double as_double(number) except? -1:
    return PyLong_AsDouble(number) if type(number) is int else number  # which makes no float object on the way


cpdef plain_number(value, domain):
    """A single number as float64, if a quick look finds it inside. Otherwise None."""
    if not (PyFloat_Check(value) or type(value) is int and value.bit_length() < 1000 or type(value) is INT64):
        return None
    cdef double number = as_double(value)
    low, high = domain.low, domain.high
    if cnp.PyArray_Check(low) or cnp.PyArray_Check(high):
        return None
    if as_double(low) <= number <= as_double(high) and (number == floor(number) or not domain.whole):
        return float64(number)


def plainly_inside(value, domain):
    """The same, or a float64 array as it is."""
    if not cnp.PyArray_CheckExact(value):
        return plain_number(value, domain)
    if cnp.PyArray_Check(domain.low) or cnp.PyArray_Check(domain.high):
        return None
    if cnp.PyArray_NDIM(value) and value.dtype == np.float64 and not any_outside(value, domain):
        return value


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
