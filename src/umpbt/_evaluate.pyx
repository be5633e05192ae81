"""Calling kernels from Python at the least cost."""

cimport numpy as cnp
from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_Check
from libc.stdint cimport uintptr_t

from umpbt._kernels.abi cimport MAX_INPUTS, MAX_OUTPUTS
from umpbt._loop cimport Loop, raised_flags, restore_flags, run_once

import numpy as np

from umpbt._core import kernels
from umpbt._threads import check_workers, run_threaded

cdef extern from "numpy/arrayscalars.h":
    """
    #define new_float64() PyArrayScalar_New(Double)
    """
    object new_float64()
    ctypedef struct PyDoubleScalarObject:
        double obval

ctypedef bint (*Scan)(const double*, Py_ssize_t, double, double, bint, bint) noexcept nogil

cnp.import_array()
cdef Scan scan = <Scan><uintptr_t>kernels("common").ANY_OUTSIDE


cdef inline object float64(double value):
    boxed = new_float64()
    (<PyDoubleScalarObject*>boxed).obval = value
    return boxed


def evaluate(cnp.ufunc ufunc, tuple arguments, workers=1):
    """`ufunc(*arguments)` for one of `_core`'s ufuncs: on threads if asked, and past NumPy if all are floats."""
    cdef const Loop* loop = <const Loop*>ufunc.data[0]
    cdef double[MAX_INPUTS] numbers
    cdef double[MAX_OUTPUTS] results
    cdef int k
    if type(workers) is not int or workers != 1:
        workers = check_workers(workers)
    if len(arguments) != loop.inputs:
        raise TypeError(f"{ufunc.__name__} takes {loop.inputs} arguments, not {len(arguments)}")
    for k in range(loop.inputs):
        if not PyFloat_Check(arguments[k]):
            return ufunc(*arguments) if workers == 1 else run_threaded(ufunc, arguments, workers)
        numbers[k] = PyFloat_AS_DOUBLE(arguments[k])
    run_once(loop, numbers, results)
    if loop.outputs == 1:
        return float64(results[0])
    return tuple([float64(results[k]) for k in range(loop.outputs)])


def any_outside(cnp.ndarray values, double low, double high, bint whole, bint missing):
    """Whether a float64 array has a number outside [low, high], a fraction if `whole`, or NaN unless `missing`."""
    cdef bint found
    cdef int flags
    if not (cnp.PyArray_ISONESEGMENT(values) and cnp.PyArray_ISALIGNED(values)):
        pieces = np.nditer(values, ["buffered", "external_loop", "zerosize_ok"], ["readonly", "contig", "aligned"])
        for piece in pieces:
            if any_outside(piece, low, high, whole, missing):
                return True
        return False
    with nogil:
        flags = raised_flags()
        found = scan(<const double*>cnp.PyArray_DATA(values), cnp.PyArray_SIZE(values), low, high, whole, missing)
        restore_flags(flags)
    return found
