# What `evaluate` shares with `checks`.

cimport numpy as cnp

from umpbt._kernels.simd.abi cimport Scan

cdef extern from "numpy/arrayscalars.h":
    """
    /* PyArrayScalar_New, within the limited API. */
    #define new_float64() ((allocfunc)PyType_GetSlot(&PyDoubleArrType_Type, Py_tp_alloc))(&PyDoubleArrType_Type, 0)
    """
    object new_float64()
    ctypedef struct PyDoubleScalarObject:
        double obval

cdef Scan scan


cdef inline object float64(double value):
    boxed = new_float64()
    (<PyDoubleScalarObject*>boxed).obval = value
    return boxed


cdef inline bint is_plain(value):
    """Whether this is an aligned ndarray of float64 with at least one axis, whose elements are evenly spaced."""
    return (
        cnp.PyArray_CheckExact(value) and cnp.PyArray_TYPE(value) == cnp.NPY_DOUBLE and cnp.PyArray_ISBEHAVED_RO(value)
        and (cnp.PyArray_NDIM(value) == 1 or cnp.PyArray_NDIM(value) > 1 and cnp.PyArray_IS_C_CONTIGUOUS(value))
    )
