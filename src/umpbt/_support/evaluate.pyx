"""Calling kernels from Python at the least cost."""

cimport cython
cimport numpy as cnp
from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_Check

from umpbt._kernels.simd.abi cimport MAX_INPUTS
from umpbt._kernels.simd.loop cimport MAX_OPERANDS, Guard, Loop, run_once, run_strided
from umpbt._support.checks cimport Unchecked, checked, float64, is_plain, scan

import numpy as np

from umpbt import _core
from umpbt._support.arrays import as_floats, is_container, is_lazy
from umpbt._support.threads import LEAST_PER_THREAD, WORKERS, map_slices

cnp.import_array()


@cython.final
@cython.auto_pickle(False)
cdef class ArrayCall:
    """A kernel bound to floats and to plain arrays of one shape."""

    cdef const Loop* loop
    cdef cnp.ndarray like
    cdef double[MAX_INPUTS] numbers
    cdef (char*)[MAX_OPERANDS] data
    cdef Py_ssize_t[MAX_OPERANDS] steps
    cdef Guard guard

    cdef bint bind(self, int k, argument):
        """Take operand k, if it suits."""
        if PyFloat_Check(argument):
            self.numbers[k] = PyFloat_AS_DOUBLE(argument)
            self.data[k] = <char*>&self.numbers[k]
            return True
        if type(argument) is Unchecked:
            self.guard.scan, self.guard.bounds[k] = scan, &(<Unchecked>argument).bounds
            argument = (<Unchecked>argument).values
        if not is_plain(argument) or self.like is not None and not cnp.PyArray_SAMESHAPE(self.like, argument):
            return False
        self.like = argument
        self.data[k] = cnp.PyArray_BYTES(self.like)
        self.steps[k] = cnp.PyArray_STRIDE(self.like, 0) if cnp.PyArray_NDIM(self.like) == 1 else sizeof(double)
        return True

    cdef list new_outputs(self):
        cdef list outputs = []
        cdef int k
        for k in range(self.loop.inputs, self.loop.inputs + self.loop.outputs):
            output = cnp.PyArray_EMPTY(cnp.PyArray_NDIM(self.like), cnp.PyArray_DIMS(self.like), cnp.NPY_DOUBLE, 0)
            self.bind(k, output)
            outputs.append(output)
        return outputs

    cdef bint run(self, Py_ssize_t start, Py_ssize_t stop):
        """Compute these elements, unless one fails its check."""
        cdef (char*)[MAX_OPERANDS] first
        cdef int k
        for k in range(self.loop.inputs + self.loop.outputs):
            first[k] = self.data[k] + start * self.steps[k]
        with nogil:
            return run_strided(self.loop, first, self.steps, stop - start, &self.guard)

    def run_slice(self, part):
        return self.run(part.start, part.stop)


def run_threaded(ufunc, arguments, workers):
    """`ufunc(*arguments)`, split along the longest axis."""
    containers = [argument for argument in arguments if is_container(argument)]
    if len(containers) > 1 or any(map(is_lazy, containers)):
        return ufunc(*arguments)  # the containers align and schedule themselves
    inputs = np.broadcast_arrays(*(as_floats(argument, ufunc.__name__) for argument in arguments))
    shape, size = inputs[0].shape, inputs[0].size
    if size < 2 * LEAST_PER_THREAD or (containers and ufunc.nout > 1):
        return ufunc(*arguments)
    axis = 0 if shape[0] >= 8 * workers else int(np.argmax(shape))
    outputs = tuple(np.empty(shape) for _ in range(ufunc.nout))

    def task(part):
        index = (slice(None),) * axis + (part,)
        ufunc(*(array[index] for array in (*inputs, *outputs)))

    map_slices(task, shape[axis], size)
    if containers:
        return _core.second(containers[0], outputs[0])
    return outputs if ufunc.nout > 1 else outputs[0]


cdef object on_arrays(cnp.ufunc ufunc, tuple arguments):
    workers = WORKERS.get()
    cdef ArrayCall call = ArrayCall.__new__(ArrayCall)
    cdef Py_ssize_t size
    cdef int k
    call.loop = <const Loop*>ufunc.data[0]
    for k in range(call.loop.inputs):
        if not call.bind(k, arguments[k]):
            break
    else:
        outputs, size = call.new_outputs(), cnp.PyArray_SIZE(call.like)
        if call.run(0, size) if workers == 1 else all(map_slices(call.run_slice, size, size)):
            return outputs[0] if call.loop.outputs == 1 else tuple(outputs)
    arguments = tuple([checked(argument) for argument in arguments])  # this raises if a check stopped the run
    return ufunc(*arguments) if workers == 1 else run_threaded(ufunc, arguments, workers)


def evaluate(cnp.ufunc ufunc, tuple arguments):
    """`ufunc(*arguments)` for one of `_core`'s ufuncs, on threads if asked.

    Floats and plain arrays of one shape skip NumPy's dispatch, which costs more than hundreds of elements.
    """
    cdef const Loop* loop = <const Loop*>ufunc.data[0]
    cdef double[MAX_OPERANDS] numbers
    cdef int k
    if len(arguments) != loop.inputs:
        raise TypeError(f"{ufunc.__name__} takes {loop.inputs} arguments, not {len(arguments)}")
    for k in range(loop.inputs):
        if not PyFloat_Check(arguments[k]):
            return on_arrays(ufunc, arguments)
        numbers[k] = PyFloat_AS_DOUBLE(arguments[k])
    run_once(loop, numbers, numbers + loop.inputs)
    if loop.outputs == 1:
        return float64(numbers[loop.inputs])
    return tuple([float64(numbers[loop.inputs + k]) for k in range(loop.outputs)])
