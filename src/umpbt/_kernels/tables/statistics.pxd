# The chi-squared statistics of tables of counts, one table to a lane:
#
#     Pearson  sum (O - E)^2 / E,      likelihood ratio  2 sum (O log(O / E) - O + E),      Neyman  sum (O - E)^2 / O.
#
# A *tile* holds LANES tables: cell k of all of them, in row order, is the vector at `cells + k * LANES`.
# Counts are whole numbers from 0 to 1e290, or NaN. Cells with O = E = 0 are left out.

from libc.math cimport NAN

from umpbt._kernels.simd.elementary cimport poisson_divergence
from umpbt._kernels.simd.vector cimport (
    LANES, any_lane, copysign, equal, exponent, fabs, greater, ldexp, less, load, mask, maximum, minimum, select, splat,
    store, vec,
)

cdef enum:
    PEARSON
    LIKELIHOOD_RATIO
    NEYMAN


cdef struct Summary:
    vec statistic  # NaN where df is, or where Neyman's statistic meets an empty cell
    vec df  # after dropping empty lines; NaN if none is left or a count is missing
    mask sparse  # cells with E < 1 supply most of a Pearson statistic, which is then no evidence for H1


cdef struct Sums:
    # A statistic under way, where E = R C / n for row total R and column total C.
    int kind
    vec yates  # how far O may move towards E
    vec scale  # a power of two that keeps products in range
    vec n  # scaled
    vec inverse  # of that
    vec dense  # the terms so far
    vec sparse  # but those of Pearson's with E < 1


cdef inline Sums begin_sums(int kind, bint correction, vec n, vec df) noexcept nogil:
    cdef vec scale = ldexp(1.0, -exponent(maximum(n, 1)))
    cdef vec yates = select(equal(df, 1), 0.5 * correction, 0)
    return Sums(kind, yates, scale, n * scale, splat(1) / (n * scale), splat(0), splat(0))


cdef inline void add_row(
    Sums* sums, const double* cells, const double* column_totals, Py_ssize_t count, vec row_total
) noexcept nogil:
    """Add the terms of `count` vectors of cells. O - E = (O n - R C) / n has no cancellation while O n is exact."""
    cdef vec observed, expected, excess, shift, term, row = row_total * sums.scale
    cdef vec dense = sums.dense, sparse = sums.sparse
    cdef bint corrected = any_lane(greater(sums.yates, 0))
    cdef mask empty, live
    cdef Py_ssize_t j
    for j in range(count):
        observed, expected = load(cells + j * LANES), row * load(column_totals + j * LANES)
        excess, expected = (observed * sums.n - expected) * sums.inverse, expected * sums.inverse
        empty, live = equal(observed, 0), greater(observed + expected, 0)
        if corrected:
            shift = copysign(minimum(fabs(excess), sums.yates), excess)
            observed, excess = observed - shift, excess - shift
        if sums.kind == PEARSON:
            term = select(live, excess * (excess / expected), 0)
            sparse += select(less(expected, 1), term, 0)
            dense += select(less(expected, 1), 0, term)
        elif sums.kind == NEYMAN:
            dense += select(live, select(empty, NAN, excess * (excess / observed)), 0)
        else:
            dense += 2.0 * select(greater(observed, 0), poisson_divergence(observed, expected), expected)
    sums.dense, sums.sparse = dense, sparse


cdef inline Summary summarise(const Sums* sums, vec df, vec total) noexcept nogil:
    cdef mask testable = greater(df, 0) & greater(total, 0)
    cdef Summary summary
    summary.statistic = select(testable, sums.dense + sums.sparse, NAN)
    summary.df = select(testable, df, NAN)
    summary.sparse = testable & greater(sums.sparse, sums.dense)
    return summary


cdef inline vec sum_of(const double* first, Py_ssize_t count, Py_ssize_t step) noexcept nogil:
    """The sum of `count` vectors that lie `step` vectors apart."""
    cdef vec total = splat(0)
    cdef Py_ssize_t k
    for k in range(count):
        total += load(first + k * step * LANES)
    return total


cdef inline vec occupied(const double* first, Py_ssize_t count) noexcept nogil:
    """How many of `count` vectors are above 0."""
    cdef vec found = splat(0)
    cdef Py_ssize_t k
    for k in range(count):
        found += select(greater(load(first + k * LANES), 0), 1, 0)
    return found


cdef inline Summary contingency(
    const double* cells, Py_ssize_t rows, Py_ssize_t columns, int kind, bint correction, double* margins
) noexcept nogil:
    """Test a tile for independence. `margins` receives rows + columns vectors: the totals of each."""
    cdef double* column_totals = margins + rows * LANES
    cdef Py_ssize_t i, j
    for i in range(rows):
        store(margins + i * LANES, sum_of(cells + i * columns * LANES, columns, 1))
    for j in range(columns):
        store(column_totals + j * LANES, sum_of(cells + j * LANES, rows, columns))
    cdef vec total = sum_of(margins, rows, 1)
    cdef vec df = (occupied(margins, rows) - 1.0) * (occupied(column_totals, columns) - 1.0)
    cdef Sums sums = begin_sums(kind, correction, total, df)
    for i in range(rows):
        add_row(&sums, cells + i * columns * LANES, column_totals, columns, load(margins + i * LANES))
    return summarise(&sums, df, total)


cdef inline Summary goodness_of_fit(
    const double* cells, const double* weights, Py_ssize_t categories, int kind, double* total
) noexcept nogil:
    """Test a tile against a tile of probabilities or expected counts. `total` receives one vector."""
    cdef vec df = occupied(weights, categories) - 1.0
    cdef Sums sums = begin_sums(kind, False, sum_of(weights, categories, 1), df)
    store(total, sum_of(cells, categories, 1))
    add_row(&sums, cells, weights, categories, load(total))
    return summarise(&sums, df, load(total))
