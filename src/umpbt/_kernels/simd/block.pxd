# Reading and writing blocks, and running a kernel on part of one.
#
# A kernel is `routine name(const Block* block)`. Its result for an element may depend on that
# element's inputs alone: not on its neighbours, nor on whether a column is shared.

from umpbt._kernels.simd.abi cimport (
    BLOCK_SIZE, MAX_INPUTS, MAX_OUTPUTS, SHARED, STREAMS, VARYING, Block, Column, Kernel, Lookahead,
)
from umpbt._kernels.simd.vector cimport (
    LANES, any_lane, load, mask, pack, prefetch, routine, splat, store, tally, unpack, vec,
)

cdef enum:
    VECTORS = BLOCK_SIZE // LANES


cdef inline vec read(Column column, Py_ssize_t i) noexcept nogil:
    return load(column.data + (i * LANES & column.wrap))


cdef inline vec get(const Block* block, int k, Py_ssize_t i) noexcept nogil:
    """Vector i of input k."""
    return read(block.arg[k], i)


cdef inline void put(const Block* block, int k, Py_ssize_t i, vec value) noexcept nogil:
    """Set vector i of output k."""
    store(block.out[k] + i * LANES, value)


cdef inline vec written(const Block* block, int k, Py_ssize_t i) noexcept nogil:
    """Vector i of output k."""
    return load(block.out[k] + i * LANES)


cdef inline bint is_shared(const Block* block, int k) noexcept nogil:
    return block.arg[k].wrap == SHARED


cdef inline bint shared_from(const Block* block, int first) noexcept nogil:
    """Whether every input from `first` on is shared."""
    cdef int k
    for k in range(first, block.inputs):
        if not is_shared(block, k):
            return False
    return True


cdef inline Py_ssize_t extent(const Block* block, int k) noexcept nogil:
    """How many vectors input k really holds."""
    return 1 if is_shared(block, k) else block.count


cdef inline Column varying(vec* buffer) noexcept nogil:
    return Column(<double*>buffer, VARYING)


cdef inline Column shared(vec* value) noexcept nogil:
    return Column(<double*>value, SHARED)


cdef inline Column derived(vec* buffer, const Block* block, int k) noexcept nogil:
    """A buffer that holds a function of input k, and so is shared if that is."""
    return Column(<double*>buffer, block.arg[k].wrap)


cdef inline Column output(const Block* block, int k) noexcept nogil:
    """Output k, to be read by another kernel."""
    return Column(block.out[k], VARYING)


cdef inline void look_ahead(const Block* block) noexcept nogil:
    """Ask for one vector of each of the next block's operands.

    A kernel of several loops touches memory only in its first and last, and would wait for it there.
    Called from its slowest loop, this overlaps that wait with the arithmetic.
    """
    cdef Lookahead* ahead = block.ahead
    cdef int k
    if ahead != NULL and ahead.fetched < BLOCK_SIZE * 8:
        for k in range(STREAMS):
            prefetch(ahead.stream[k] + ahead.fetched)
        ahead.fetched += LANES * 8


cdef inline void begin(Block* block, Py_ssize_t count) noexcept nogil:
    block.count = count
    block.inputs = 0
    block.outputs = 0
    block.ahead = NULL


cdef inline void add_input(Block* block, Column column) noexcept nogil:
    block.arg[block.inputs] = column
    block.inputs += 1


cdef inline void add_output(Block* block, void* buffer) noexcept nogil:
    block.out[block.outputs] = <double*>buffer
    block.outputs += 1


cdef inline void bind2(Block* block, Py_ssize_t count, Column a, Column b, void* out) noexcept nogil:
    """Set up a block of two inputs and one output."""
    begin(block, count)
    add_input(block, a)
    add_input(block, b)
    add_output(block, out)


cdef inline void bind3(Block* block, Py_ssize_t count, Column a, Column b, Column c, void* out) noexcept nogil:
    """Set up a block of three inputs and one output."""
    bind2(block, count, a, b, out)
    add_input(block, c)


cdef inline routine run_where(Kernel kernel, const Block* block, const mask* where) noexcept nogil:
    """Run the kernel on the chosen elements, packed into full vectors; leave the other outputs."""
    cdef vec packed[MAX_INPUTS + MAX_OUTPUTS][VECTORS + 1]
    cdef Py_ssize_t source[VECTORS]  # the vectors that hold a chosen element
    cdef Py_ssize_t start[VECTORS]  # and where those go
    cdef Block part
    cdef double* buffer
    cdef Py_ssize_t i, j, sources = 0, chosen = 0
    cdef int k

    for i in range(block.count):
        source[sources], start[sources] = i, chosen
        sources += any_lane(where[i])
        chosen += tally(where[i])
    if chosen == 0:
        return
    if chosen == block.count * LANES:
        kernel(block)
        return

    begin(&part, (chosen + LANES - 1) // LANES)
    part.ahead = block.ahead
    for k in range(block.inputs):
        if is_shared(block, k):
            add_input(&part, block.arg[k])
            continue
        buffer = <double*>packed[k]
        for j in range(sources):
            pack(buffer + start[j], where[source[j]], get(block, k, source[j]))
        store(buffer + chosen, splat(buffer[0]))
        add_input(&part, varying(packed[k]))
    for k in range(block.outputs):
        add_output(&part, packed[block.inputs + k])
    kernel(&part)
    for k in range(block.outputs):
        for j in range(sources):
            i = source[j]
            put(block, k, i, unpack(part.out[k] + start[j], where[i], written(block, k, i)))


cdef inline void run_either(Kernel if_true, Kernel if_false, const Block* block, const mask* where) noexcept nogil:
    """Sort the block's elements between two kernels."""
    run_sorted(if_true, if_false, block, where, 0)


cdef inline void run_sorted(
    Kernel if_true, Kernel if_false, const Block* block, const mask* where, Py_ssize_t strays
) noexcept nogil:
    """The same, but a kernel that owns all except `strays` elements runs on the whole block, unpacked.

    The other then overwrites the strays, so both must come to no harm outside their own regions.
    """
    cdef mask elsewhere[VECTORS]
    cdef Py_ssize_t i, chosen = 0, size = block.count * LANES
    for i in range(block.count):
        elsewhere[i] = ~where[i]
        chosen += tally(where[i])
    if chosen <= strays:
        if_false(block)
    elif chosen >= size - strays:
        if_true(block)
    if 0 < chosen < size - strays:
        run_where(if_true, block, where)
    if strays < chosen < size:
        run_where(if_false, block, elsewhere)
