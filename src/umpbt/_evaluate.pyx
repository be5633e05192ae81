"""Calling kernels from Python at the least cost."""

cimport numpy as cnp
from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_Check
from libc.math cimport floor
from libc.stdint cimport uintptr_t

from umpbt._loop cimport MAX_OPERANDS, Loop, raised_flags, restore_flags, run_once, run_strided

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


cdef inline bint is_plain(value):
    """Whether this is an ndarray of float64 in one aligned piece, with at least one axis."""
    return (
        cnp.PyArray_CheckExact(value) and cnp.PyArray_TYPE(value) == cnp.NPY_DOUBLE
        and cnp.PyArray_ISCARRAY_RO(value) and cnp.PyArray_NDIM(value) > 0
    )


cdef object run_on_arrays(const Loop* loop, cnp.ndarray like, char** data, Py_ssize_t* steps):
    cdef Py_ssize_t size = cnp.PyArray_SIZE(like)
    cdef list outputs = []
    cdef int k
    for k in range(loop.inputs, loop.inputs + loop.outputs):
        output = cnp.PyArray_EMPTY(cnp.PyArray_NDIM(like), cnp.PyArray_DIMS(like), cnp.NPY_DOUBLE, 0)
        data[k], steps[k] = cnp.PyArray_BYTES(output), sizeof(double)
        outputs.append(output)
    with nogil:
        run_strided(loop, data, steps, size)
    return output if loop.outputs == 1 else tuple(outputs)


def evaluate(cnp.ufunc ufunc, tuple arguments, workers=1):
    """`ufunc(*arguments)` for one of `_core`'s ufuncs, on threads if asked.

    Floats and plain arrays of one shape skip NumPy's dispatch, which costs more than hundreds of elements.
    """
    cdef const Loop* loop = <const Loop*>ufunc.data[0]
    cdef double[MAX_OPERANDS] numbers
    cdef (char*)[MAX_OPERANDS] data
    cdef Py_ssize_t[MAX_OPERANDS] steps
    cdef cnp.ndarray like = None
    cdef int k
    if type(workers) is not int or workers != 1:
        workers = check_workers(workers)
    if len(arguments) != loop.inputs:
        raise TypeError(f"{ufunc.__name__} takes {loop.inputs} arguments, not {len(arguments)}")
    for k in range(loop.inputs):
        argument = arguments[k]
        if PyFloat_Check(argument):
            numbers[k] = PyFloat_AS_DOUBLE(argument)
            data[k], steps[k] = <char*>&numbers[k], 0
        elif workers != 1:
            return run_threaded(ufunc, arguments, workers)
        elif is_plain(argument) and (like is None or cnp.PyArray_SAMESHAPE(like, argument)):
            like = argument
            data[k], steps[k] = cnp.PyArray_BYTES(like), sizeof(double)
        else:
            return ufunc(*arguments)
    if like is not None:
        return run_on_arrays(loop, like, data, steps)
    run_once(loop, numbers, numbers + loop.inputs)
    if loop.outputs == 1:
        return float64(numbers[loop.inputs])
    return tuple([float64(numbers[loop.inputs + k]) for k in range(loop.outputs)])


def plainly_inside(value, double low, double high, bint whole, bint missing):
    """A Python number as float64, or a plain array as it is, if `any_outside` finds no fault. Otherwise None."""
    cdef double number
    if is_plain(value):
        return None if any_outside(value, low, high, whole, missing) else value
    if not (PyFloat_Check(value) or type(value) is int and value.bit_length() < 1000):
        return None
    number = value
    return float64(number) if low <= number <= high and not (whole and floor(number) < number) else None


cpdef bint any_outside(cnp.ndarray values, double low, double high, bint whole, bint missing) except -1:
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
