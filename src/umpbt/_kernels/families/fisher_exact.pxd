# The two-sided p-value of Fisher's exact test: the null probability of the counts that are no likelier than y.
# They are those from y outwards, and those from an `Opposite` count across the mode. fisher_sums.pxd has the notation.

from libc.math cimport INFINITY, NAN

from umpbt._kernels.families.counts cimport run_unless_missing
from umpbt._kernels.families.fisher_sums cimport (
    Margins, cells_at, gives_up, is_count, log_cells, log_margins, margins_of, mode, null_mean, null_ratio, null_skew,
    null_variance, walk,
)
from umpbt._kernels.families.line cimport MAX_FIXED, read_fixed
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport arguments, at, inputs_from, result
from umpbt._kernels.simd.elementary cimport exp, is_number, log, log_normal
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, at_most, fabs, floor, fma, greater, less, mask, maximum, minimum, routine, select, splat, vec,
)

cdef enum:
    MAX_NEWTON_STEPS = 64  # at worst each halves the distance, which is under 1e12


cdef struct Opposite:
    vec count
    vec log_cells  # -inf if even the last count on that side is likelier than y


cdef inline vec mirror_image(Margins margins, vec y) noexcept nogil:
    """Where Edgeworth's series has the same density as at y."""
    cdef vec mean = null_mean(margins), gap = y - mean
    return fma(null_skew(margins), gap * gap / fma(3, null_variance(margins), 1e-3) - 1.0, mean - gap)


cdef inline Opposite first_opposite(Margins margins, vec y, vec limit, vec peak, mask upwards) noexcept nogil:
    """The first count from the mode on whose `log_cells` is within the limit, by Newton's method in whole steps.

    The log mass is concave, so no step ends short of that count. Below, k is the count times its direction.
    """
    cdef vec way = select(upwards, 1, -1), first = way * peak, last = select(upwards, margins.high, -margins.low)
    cdef vec k = minimum(maximum(-floor(-way * mirror_image(margins, y)), first), last), value, fall, moved
    cdef Opposite found = Opposite(splat(NAN), splat(NAN))
    cdef mask likelier
    for _ in range(MAX_NEWTON_STEPS):
        value = log_cells(margins, way * k)
        likelier = greater(value, limit)
        found = Opposite(way * k, select(likelier, -INFINITY, value))
        fall = fabs(log(null_ratio(cells_at(margins, way * k, upwards), select(likelier, 1, 0))))
        moved = k - floor((limit - value) / maximum(fall, 1e-100))
        moved = minimum(maximum(select(likelier, maximum(moved, k + 1.0), moved), first), last)
        if not any_lane(greater(fabs(moved - k), 0)):
            break
        k = select(is_number(moved), moved, k)
    return found


cdef inline vec log_two_tails(Margins margins, vec y) noexcept nogil:
    """As in SciPy's fisher_exact, only rounding makes a tie."""
    cdef vec one = splat(1), peak = mode(margins, one), own = log_cells(margins, y)
    cdef mask upwards = less(y, peak)
    cdef Opposite other = first_opposite(margins, y, fma(own, 1 - 1e-14, 1e-12), peak, upwards)
    cdef vec near = walk(margins, one, y, ~upwards).mass + 1.0
    cdef vec far = walk(margins, one, other.count, upwards).mass + 1.0
    cdef vec value = (own - log_margins(margins)) + log_normal(fma(exp(other.log_cells - own), far, near))
    cdef mask everything = at_most(fabs(other.count - y), 1) & greater(other.log_cells, -INFINITY)
    return select(everything, 0, minimum(value, 0))


cdef inline routine log_pvalue(const Block* block) noexcept nogil:
    y = arguments(block)[0]
    parameters, log_p = inputs_from(block, 1), result(block, 0)
    cdef vec[MAX_FIXED] fixed
    cdef Margins margins
    cdef mask possible
    cdef Py_ssize_t i
    for i in range(block.count):
        read_fixed(parameters, i, fixed)
        if gives_up(block, fixed):
            return
        margins = margins_of(fixed)
        possible = is_count(at(y, i)) & at_least(at(y, i), margins.low) & at_most(at(y, i), margins.high)
        log_p[i] = select(possible, log_two_tails(margins, select(possible, at(y, i), NAN)), NAN)


cdef inline routine odds_pvalue(const Block* block) noexcept nogil:
    """(y, fixed...) -> the log p-value."""
    run_unless_missing(log_pvalue, block)
