"""Calling kernels from Python at the least cost."""

cimport cython
cimport numpy as cnp
from cpython.float cimport PyFloat_Check

from umpbt._kernels.simd.abi cimport MAX_INPUTS, Scan, Workspace
from umpbt._kernels.simd.loop cimport MAX_OPERANDS, Loop, run_once, run_strided
from umpbt._kernels.simd.workspace cimport begin_call, end_call, raise_pending
from umpbt._support.checks cimport float64, is_plain, scan

from contextvars import ContextVar

import numpy as np

from umpbt._kernels import cancel
from umpbt._support.threads import LEAST_PER_THREAD, WORKERS, map_slices

cnp.import_array()
cdef object check_cancelled = cancel.check_cancelled

NOTES = ContextVar("notes", default=None)  # under `noting_nan`: for each kernel's run, whether it may have given NaN


@cython.final
@cython.auto_pickle(False)
cdef class ArrayCall:
    """A kernel bound to floats and to plain arrays of one shape."""

    cdef const Loop* loop
    cdef cnp.ndarray like
    cdef double[MAX_INPUTS] numbers
    cdef (char*)[MAX_OPERANDS] data
    cdef Py_ssize_t[MAX_OPERANDS] steps
    cdef bint watched

    cdef bint bind(self, int k, argument):
        """Take operand k, if it suits."""
        if PyFloat_Check(argument):
            self.numbers[k] = argument
            self.data[k] = <char*>&self.numbers[k]
            return True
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
        """Compute these elements. If the call is watched, tell whether any is NaN."""
        cdef (char*)[MAX_OPERANDS] first
        cdef int k
        for k in range(self.loop.inputs + self.loop.outputs):
            first[k] = self.data[k] + start * self.steps[k]
        cdef Workspace* workspace = begin_call(<void*>check_cancelled)
        cdef Scan nan_scan = scan if self.watched else NULL
        with nogil:
            gave_nan = run_strided(self.loop, first, self.steps, stop - start, nan_scan, workspace)
        end_call(workspace)
        return gave_nan

    def run_slice(self, part):
        return self.run(part.start, part.stop)


def broadcast_on_threads(ufunc, arguments):
    """`ufunc(*arguments)`, split along the longest axis."""
    inputs = np.broadcast_arrays(*arguments)
    shape, size = inputs[0].shape, inputs[0].size
    if size < 2 * LEAST_PER_THREAD:
        return ufunc(*arguments)
    axis = 0 if shape[0] >= 8 * WORKERS.get() else int(np.argmax(shape))
    outputs = tuple(np.empty(shape) for _ in range(ufunc.nout))

    def task(part):
        index = (slice(None),) * axis + (part,)
        ufunc(*(array[index] for array in (*inputs, *outputs)))

    map_slices(task, shape[axis], size)
    return outputs if ufunc.nout > 1 else outputs[0]


cdef object on_arrays(cnp.ufunc ufunc, tuple arguments):
    cdef ArrayCall call = ArrayCall.__new__(ArrayCall)
    cdef bint alone = WORKERS.get() == 1
    cdef Py_ssize_t size
    cdef int k
    notes = NOTES.get()
    call.loop, call.watched = <const Loop*>ufunc.data[0], notes is not None
    for k in range(call.loop.inputs):
        if not call.bind(k, arguments[k]):
            if call.watched:
                notes.append(True)
            return ufunc(*arguments) if alone else broadcast_on_threads(ufunc, arguments)
    outputs, size = call.new_outputs(), cnp.PyArray_SIZE(call.like)
    gave_nan = call.run(0, size) if alone else any(map_slices(call.run_slice, size, size))
    if call.watched:
        notes.append(gave_nan or size == 0)
    return outputs[0] if call.loop.outputs == 1 else tuple(outputs)


def evaluate(cnp.ufunc ufunc, tuple arguments):
    """`ufunc(*arguments)` for one of `_core`'s ufuncs, on the threads that the public call was given.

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
        numbers[k] = arguments[k]
    raise_pending(run_once(loop, numbers, numbers + loop.inputs, <void*>check_cancelled))
    if loop.outputs == 1:
        return float64(numbers[loop.inputs])
    return tuple([float64(numbers[loop.inputs + k]) for k in range(loop.outputs)])


def noting_nan(function, arguments):
    """`function(*arguments)`, and whether its kernels may have given NaN. They look while it is in the cache."""
    notes = []
    token = NOTES.set(notes)
    try:
        return function(*arguments), not notes or any(notes)
    finally:
        NOTES.reset(token)
