# The statistics of one table that is too large for a tile. The lanes share out the cells of each row.

from libc.string cimport memset

from umpbt._kernels.simd.abi cimport BLOCK_SIZE
from umpbt._kernels.simd.block cimport VECTORS
from umpbt._kernels.simd.vector cimport LANES, lane, load, splat, store, vec
from umpbt._kernels.tables.stacks cimport Stack, any_invalid, read_run
from umpbt._kernels.tables.statistics cimport Summary, Sums, add_row, begin_sums, occupied, sum_of, summarise


cdef inline vec across(vec x) noexcept nogil:
    """The sum of the lanes, in every lane."""
    cdef double total = 0
    cdef int k
    for k in range(LANES):
        total += lane(x, k)
    return splat(total)


cdef inline Py_ssize_t read_block(
    const Stack* stack, Py_ssize_t table, Py_ssize_t row, Py_ssize_t block, vec* run
) noexcept nogil:
    cdef Py_ssize_t start = block * BLOCK_SIZE
    return read_run(stack, table, row, start, min(<Py_ssize_t>BLOCK_SIZE, stack.columns - start), <double*>run)


cdef inline Summary summarise_across(Sums* sums, vec df, vec total) noexcept nogil:
    sums.dense, sums.sparse = across(sums.dense), across(sums.sparse)
    return summarise(sums, df, total)


cdef inline Summary wide_contingency(
    const Stack* stack, Py_ssize_t table, int kind, bint correction, double* row_totals, double* column_totals,
    bint* invalid,
) noexcept nogil:
    """Test one table for independence. `column_totals` has room to be padded to whole vectors."""
    cdef vec run[VECTORS]
    cdef Py_ssize_t blocks = (stack.columns + BLOCK_SIZE - 1) // BLOCK_SIZE
    cdef Py_ssize_t vectors = (stack.columns + LANES - 1) // LANES
    cdef Py_ssize_t i, k, block, count
    cdef vec partial
    cdef double total = 0, rows = 0
    cdef double* totals
    memset(column_totals, 0, vectors * sizeof(vec))
    for i in range(stack.rows):
        partial = splat(0)
        for block in range(blocks):
            count, totals = read_block(stack, table, i, block, run), column_totals + block * BLOCK_SIZE
            invalid[0] |= any_invalid(<double*>run, count)
            for k in range(count):
                partial += run[k]
                store(totals + k * LANES, load(totals + k * LANES) + run[k])
        row_totals[i] = lane(across(partial), 0)
        total += row_totals[i]
        rows += row_totals[i] > 0

    cdef vec df = (rows - 1.0) * (across(occupied(column_totals, vectors)) - 1.0)
    cdef Sums sums = begin_sums(kind, correction, splat(total), df)
    for i in range(stack.rows):
        for block in range(blocks):
            count = read_block(stack, table, i, block, run)
            add_row(&sums, <double*>run, column_totals + block * BLOCK_SIZE, count, splat(row_totals[i]))
    return summarise_across(&sums, df, splat(total))


cdef inline Summary wide_goodness_of_fit(
    const Stack* stack, const Stack* weights, Py_ssize_t table, int kind, double* total, bint* invalid
) noexcept nogil:
    """Test one row of counts against its probabilities or expected counts."""
    cdef vec run[VECTORS]
    cdef vec weight_run[VECTORS]
    cdef Py_ssize_t block, count, blocks = (stack.columns + BLOCK_SIZE - 1) // BLOCK_SIZE
    cdef vec n = splat(0), weight = splat(0), categories = splat(0)
    for block in range(blocks):
        count = read_block(stack, table, 0, block, run)
        read_block(weights, table, 0, block, weight_run)
        invalid[0] |= any_invalid(<double*>run, count)
        n += sum_of(<double*>run, count, 1)
        weight += sum_of(<double*>weight_run, count, 1)
        categories += occupied(<double*>weight_run, count)
    n = across(n)
    total[0] = lane(n, 0)

    cdef vec df = across(categories) - 1.0
    cdef Sums sums = begin_sums(kind, False, across(weight), df)
    for block in range(blocks):
        count = read_block(stack, table, 0, block, run)
        read_block(weights, table, 0, block, weight_run)
        add_row(&sums, <double*>run, <double*>weight_run, count, n)
    return summarise_across(&sums, df, n)
