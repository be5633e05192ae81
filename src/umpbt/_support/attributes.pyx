"""Setting the attributes of immutable objects, which is much of the cost of a test of one number."""

cimport numpy as cnp
from cpython.object cimport PyObject_GenericSetAttr

from umpbt._support.threads import on_threads

cnp.import_array()


cpdef frozen(value):
    """The value, made read-only in place if it is an array or a tuple of them."""
    if cnp.PyArray_Check(value):
        cnp.PyArray_CLEARFLAGS(value, cnp.NPY_ARRAY_WRITEABLE)
    elif isinstance(value, tuple):
        for part in value:
            frozen(part)
    return value


cpdef set_attribute(instance, name, value):
    """Give an object this attribute, frozen, whatever its `__setattr__` says. Going through `__dict__` is slower."""
    PyObject_GenericSetAttr(instance, name, frozen(value))
    return value


def set_attributes(instance, /, **attributes):
    """The same for several."""
    for name, value in attributes.items():
        set_attribute(instance, name, value)


cdef class lazy:
    """An attribute computed when first read. Unlike `cached_property` in Python 3.11, it takes no lock."""

    cdef dict __dict__  # for each attribute's own docstring
    cdef object compute, name

    def __init__(self, compute):
        self.compute, self.name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, instance, owner):
        if instance is None:
            return self
        workers = instance._workers
        value = self.compute(instance) if workers == 1 else on_threads(workers, self.compute, instance)
        return set_attribute(instance, self.name, value)
