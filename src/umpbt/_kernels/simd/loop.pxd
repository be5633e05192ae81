# Feeding a kernel: from NumPy's strided arrays, or from one number per argument.

from libc.math cimport INFINITY
from libc.stdint cimport uintptr_t

from umpbt._kernels.simd.abi cimport (
    BLOCK_SIZE, CACHE_LINE, MAX_ARRAYS, MAX_INPUTS, MAX_LANES, MAX_OUTPUTS, SHARED, STREAMS, VARYING, Block, Bounds,
    Column, Kernel, Lookahead, Scan, Workspace, must_stop, reserve,
)
from umpbt._kernels.simd.workspace cimport borrow, give_back, new_watch, prepare

cdef extern from * nogil:
    """
    /* The floating-point flags that NumPy warns of. */
    #if defined(__x86_64__)
    /* From the vector unit alone: MinGW's fenv.h mixes in the x87's flags, which NumPy never clears on Windows. */
    #include <xmmintrin.h>
    #define WARNED_OF (_MM_EXCEPT_DIV_ZERO | _MM_EXCEPT_INVALID | _MM_EXCEPT_OVERFLOW | _MM_EXCEPT_UNDERFLOW)
    #define raised_flags() (_mm_getcsr() & WARNED_OF)
    #define clear_flags(flags) _mm_setcsr(_mm_getcsr() & ~(flags))
    #else
    #include <fenv.h>
    #define raised_flags() fetestexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW)
    #define clear_flags(flags) feclearexcept(flags)
    #endif
    """
    int raised_flags()
    void clear_flags(int flags)

cdef enum:
    MAX_OPERANDS = MAX_INPUTS + MAX_OUTPUTS


cdef struct Loop:
    Kernel kernel
    int inputs
    int outputs
    int lanes


cdef inline void restore_flags(int before) noexcept nogil:
    """Lanes that a kernel discards raise flags, which NumPy would turn into warnings."""
    cdef int added = raised_flags() & ~before
    if added:
        clear_flags(added)


cdef inline Column repeated(double* buffer, double value) noexcept nogil:
    cdef int i
    for i in range(MAX_LANES):
        buffer[i] = value
    return Column(buffer, SHARED)


cdef inline bint run_once(const Loop* loop, const double* arguments, double* results, void* check) noexcept nogil:
    """One element, whose workspace fits on the stack. Tells whether it was interrupted, with an exception pending.

    This leaves the floating-point flags as the kernel left them.
    """
    cdef double memory[MAX_ARRAYS * MAX_LANES]
    cdef Workspace workspace
    cdef Block block
    cdef int k
    workspace.watch = new_watch()
    prepare(&workspace, memory, sizeof(memory), check)
    cdef double* buffers = <double*>reserve(&workspace, MAX_OPERANDS * MAX_LANES * sizeof(double))
    block.count, block.inputs, block.outputs = 1, loop.inputs, loop.outputs
    block.ahead, block.workspace = NULL, &workspace
    for k in range(loop.inputs):
        block.arg[k] = repeated(buffers + k * MAX_LANES, arguments[k])
    for k in range(loop.outputs):
        block.out[k] = buffers + (loop.inputs + k) * MAX_LANES
    loop.kernel(&block)
    for k in range(loop.outputs):
        results[k] = block.out[k][0]
    return workspace.watch.stopped


cdef inline bint overlap(char* a, Py_ssize_t a_step, char* b, Py_ssize_t b_step, Py_ssize_t size) noexcept nogil:
    cdef char* a_last = a + a_step * (size - 1)
    cdef char* b_last = b + b_step * (size - 1)
    return min(a, a_last) <= max(b, b_last) and min(b, b_last) <= max(a, a_last)


cdef inline Lookahead* aim(
    Lookahead* ahead, char** data, const Py_ssize_t* steps, int operands, Py_ssize_t start
) noexcept nogil:
    """Point the streams at the block from `start`. An operand that takes every n-th number needs n of them."""
    cdef Py_ssize_t part, parts
    cdef int k, used = 0
    for k in range(operands):
        parts = steps[k] // <Py_ssize_t>sizeof(double)
        for part in range(parts if used + parts <= STREAMS else 0):
            ahead.stream[used] = data[k] + start * steps[k] + part * BLOCK_SIZE * sizeof(double)
            used += 1
    for k in range(used, STREAMS):
        ahead.stream[k] = ahead.stream[0]
    ahead.fetched = 0
    return ahead if used else NULL


cdef inline Py_ssize_t short_of_a_line(const char* address) noexcept nogil:
    """The number of elements from here to the start of a cache line."""
    return -<uintptr_t>address % CACHE_LINE // sizeof(double)


cdef inline bint run_strided(
    const Loop* loop, char** data, const Py_ssize_t* steps, Py_ssize_t size, Scan scan, Workspace* workspace
) noexcept nogil:
    """Contiguous operands are used where they lie; the others pass through buffers, a block at a time.

    Given a `scan`, this tells whether the first output holds a NaN, by looking while each block is in the cache.
    """
    cdef double* buffers = <double*>reserve(workspace, (loop.inputs + loop.outputs) * BLOCK_SIZE * sizeof(double))
    cdef char* top = workspace.top
    cdef double* buffer
    cdef char* first
    cdef Block block
    cdef Lookahead ahead
    cdef Py_ssize_t i, length, start = 0, most = BLOCK_SIZE
    # After a short first block, no vector of a long output straddles two cache lines. Most inputs lie likewise.
    cdef Py_ssize_t lead = short_of_a_line(data[loop.inputs]) if size > 16 * BLOCK_SIZE else 0
    cdef bint aliased = False, gave_nan = False, direct
    cdef int j, k, flags = raised_flags()

    for k in range(loop.inputs, loop.inputs + loop.outputs):
        for j in range(loop.inputs):
            if overlap(data[j], steps[j], data[k], steps[k], size):
                aliased = True
                # `reduce` and `accumulate` feed each result to the next element.
                if steps[k] == 0 or data[k] - data[j] == steps[k]:
                    most = 1

    block.inputs, block.outputs, block.workspace = loop.inputs, loop.outputs, workspace
    while start < size:
        length = min(most, lead if start < lead else size - start)
        block.count = (length + loop.lanes - 1) // loop.lanes
        direct = length == block.count * loop.lanes
        for k in range(loop.inputs):
            first, buffer = data[k] + start * steps[k], buffers + k * BLOCK_SIZE
            if steps[k] == 0:
                block.arg[k] = repeated(buffer, (<double*>first)[0])
            elif direct and steps[k] == sizeof(double):
                block.arg[k] = Column(<double*>first, VARYING)
            else:
                for i in range(length):
                    buffer[i] = (<double*>(first + i * steps[k]))[0]
                for i in range(length, block.count * loop.lanes):
                    buffer[i] = buffer[0]
                block.arg[k] = Column(buffer, VARYING)
        for k in range(loop.inputs, loop.inputs + loop.outputs):
            if direct and steps[k] == sizeof(double) and not aliased:
                block.out[k - loop.inputs] = <double*>data[k] + start
            else:
                block.out[k - loop.inputs] = buffers + k * BLOCK_SIZE
        block.ahead = NULL
        if start + 2 * BLOCK_SIZE <= size:
            block.ahead = aim(&ahead, data, steps, loop.inputs + loop.outputs, start + length)
        loop.kernel(&block)
        workspace.top = top
        if must_stop(&workspace.watch, BLOCK_SIZE):
            break
        if scan != NULL and not gave_nan:
            gave_nan = scan(block.out[0], length, Bounds(-INFINITY, INFINITY, whole=False, missing=False))
        for k in range(loop.inputs, loop.inputs + loop.outputs):
            first, buffer = data[k] + start * steps[k], block.out[k - loop.inputs]
            if <char*>buffer != first:
                for i in range(length):
                    (<double*>(first + i * steps[k]))[0] = buffer[i]
        start += length
    restore_flags(flags)
    return gave_nan


cdef inline void run_quietly(const Loop* loop, char** data, const Py_ssize_t* steps, Py_ssize_t size) noexcept nogil:
    """`run_strided` for a caller who cannot take an exception. Without memory, it goes an element at a time."""
    cdef Workspace* workspace = borrow(NULL)
    cdef double numbers[MAX_OPERANDS]
    cdef Py_ssize_t i
    cdef int k, flags
    if workspace != NULL:
        run_strided(loop, data, steps, size, NULL, workspace)
        give_back(workspace)
        return
    flags = raised_flags()
    for i in range(size):
        for k in range(loop.inputs):
            numbers[k] = (<double*>(data[k] + i * steps[k]))[0]
        run_once(loop, numbers, numbers + loop.inputs, NULL)
        for k in range(loop.inputs, loop.inputs + loop.outputs):
            (<double*>(data[k] + i * steps[k]))[0] = numbers[k]
    restore_flags(flags)
