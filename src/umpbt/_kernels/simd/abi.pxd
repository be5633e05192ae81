# What `_core` hands to a kernel. Nothing here depends on the instruction set.

cdef enum:
    BLOCK_SIZE = 512  # elements: a kernel's buffers should stay in the L1 cache
    MAX_LANES = 8
    MAX_INPUTS = 10
    MAX_OUTPUTS = 6
    STREAMS = 4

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


cdef struct Block:
    # Whole vectors only: spare lanes repeat a real element. Outputs never overlap inputs.
    Py_ssize_t count
    int inputs
    int outputs
    Column arg[MAX_INPUTS]
    double* out[MAX_OUTPUTS]
    Lookahead* ahead  # or NULL


cdef struct Bounds:
    # What `_support.validation.Domain` allows.
    double low, high
    bint whole, missing


ctypedef void (*Kernel)(const Block* block) noexcept nogil
ctypedef bint (*Scan)(const double* data, Py_ssize_t size, Bounds bounds) noexcept nogil  # is anything outside?
