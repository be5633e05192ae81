# What `_core` hands to a kernel. Nothing here depends on the instruction set.

cdef extern from "Python.h" nogil:
    void Py_FatalError(const char* message)

cdef enum:
    BLOCK_SIZE = 512  # elements: a kernel's buffers should stay in the L1 cache
    MAX_LANES = 8
    MAX_INPUTS = 10
    MAX_OUTPUTS = 6
    MAX_ARRAYS = 256  # in a workspace, each as long as the block
    STREAMS = 4
    CACHE_LINE = 64  # bytes, and those of the longest vector
    PATIENCE = 16 * BLOCK_SIZE  # elements' worth of work between readings of the clock

cdef enum:
    SHARED = 0
    VARYING = -1


cdef struct Column "Column":
    # Vector i starts at element i * LANES & wrap. A SHARED column is one vector, all lanes equal.
    double* data
    Py_ssize_t wrap


cdef struct Lookahead:
    # Where the next block's operands lie, and how many bytes of each have been asked for.
    const char* stream[STREAMS]
    Py_ssize_t fetched


cdef struct Watch:
    # Whether to stop early; workspace.pxd has the rest.
    Py_ssize_t patience  # what is left of PATIENCE
    bint stopped  # if so, an exception is pending
    double checked_at
    void* check  # a Python function that raises to stop the call, or NULL
    void (*look_up)(Watch* watch) noexcept nogil


cdef struct Workspace:
    # Scratch memory is a stack: what lies from `top` to `end` is free.
    char* top
    char* end
    Watch watch


cdef struct Block:
    # Whole vectors only: spare lanes repeat a real element. Outputs never overlap inputs.
    Py_ssize_t count
    int inputs
    int outputs
    Column arg[MAX_INPUTS]
    double* out[MAX_OUTPUTS]
    Lookahead* ahead  # or NULL
    Workspace* workspace


cdef struct Bounds:
    # What `_support.validation.Domain` allows.
    double low, high
    bint whole, missing


ctypedef void (*Kernel)(const Block* block) noexcept nogil
ctypedef bint (*Scan)(const double* data, Py_ssize_t size, Bounds bounds) noexcept nogil  # is anything outside?


cdef inline void* reserve(Workspace* workspace, Py_ssize_t size) noexcept nogil:
    """So many bytes, aligned for vectors. The need is set by how the kernels nest, so to run out is a bug."""
    cdef char* start = workspace.top
    workspace.top += (size + CACHE_LINE - 1) & -<Py_ssize_t>CACHE_LINE
    if workspace.top > workspace.end:
        Py_FatalError("umpbt: a kernel needs more than MAX_ARRAYS of scratch")
    return start


cdef inline bint must_stop(Watch* watch, Py_ssize_t elements) noexcept nogil:
    """Count some work, and tell whether the call has been interrupted. Its results are then thrown away."""
    watch.patience -= elements
    if watch.patience > 0:
        return False
    watch.look_up(watch)
    return watch.stopped
