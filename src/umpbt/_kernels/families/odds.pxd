# The odds ratio of a 2 x 2 table given its margins; fixed = (n1, n2, successes).
#
#     log g = y log odds - log E0[odds^Y]
#
# Roots are found in x = log odds. Y is a sum of independent Bernoulli variables, so its variance at x is
# within a factor exp |x| of the null's, and that gives the brackets. The optimum seldom needs one: the sums
# also give the derivatives for Halley's method, which takes one or two steps.

from libc.math cimport NAN

from umpbt._kernels.families.counts cimport clamp_tail, last_below, run_unless_missing
from umpbt._kernels.families.fisher_sums cimport (
    Margins, Polynomial, Walk, gives_up, log_cells, log_null_mass, margins_of, mode, null_kurtosis, null_mean,
    null_skew, null_variance, steps_past, tabulate, value_at, walk,
)
from umpbt._kernels.families.line cimport MAX_FIXED, Line, Reading, crossing, height_at, line_through, read_fixed
from umpbt._kernels.families.optimum cimport Bracket, divergence_residual, family_optimum
from umpbt._kernels.roots.brent cimport find_root
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport (
    all_shared, arguments, at, bind, inputs, inputs_from, masks, outputs, result, run_where, scratch, varies, varying,
)
from umpbt._kernels.simd.elementary cimport exp, is_finite, is_number, log, log1mexp, log1p, log_normal, zero_if_finite
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, copysign, equal, fabs, fma, greater, less, mask, maximum, minimum, nowhere, routine, select,
    splat, sqrt, vec,
)

cdef enum:
    MAX_LOG_ODDS = 100  # here all but 1e-19 of the mass is on the extreme count
    MAX_HALLEY_STEPS = 5


cdef struct Tilted:
    # The distribution at some odds: its mode, and the sums above and below that.
    vec mode
    Walk above, below


cdef inline Tilted tilt(Margins margins, vec odds) noexcept nogil:
    cdef Tilted tilted
    tilted.mode = mode(margins, odds)
    tilted.above = walk(margins, odds, tilted.mode, ~nowhere())
    tilted.below = walk(margins, odds, tilted.mode, nowhere())
    return tilted


cdef inline vec mean_above_mode(Tilted tilted) noexcept nogil:
    return (tilted.above.first - tilted.below.first) / (tilted.above.mass + tilted.below.mass + 1.0)


cdef inline vec log_bf_at_mode(Margins margins, Tilted tilted) noexcept nogil:
    return 0.0 - log_null_mass(margins, tilted.mode) - log1p(tilted.above.mass + tilted.below.mass)


cdef inline Line odds_line(vec odds, const vec* fixed) noexcept nogil:
    cdef Margins margins = margins_of(fixed)
    cdef Tilted tilted = tilt(margins, select(at_least(odds, 0) & is_finite(odds), odds, NAN))
    cdef vec height = select(equal(odds, 1), zero_if_finite(margins.n1), log_bf_at_mode(margins, tilted))
    return line_through(tilted.mode, height, log(odds))


cdef inline vec odds_divergence(vec x, const vec* fixed) noexcept nogil:
    cdef Margins margins = margins_of(fixed)
    cdef Tilted tilted = tilt(margins, exp(x))
    return fma(x, mean_above_mode(tilted), log_bf_at_mode(margins, tilted))


cdef inline Bracket odds_bracket(vec log_gamma, vec side, const vec* fixed) noexcept nogil:
    cdef vec x = sqrt(2.0 * log_gamma / null_variance(margins_of(fixed)))  # the root if the variance were constant
    # A variance that falls as exp(-x) leaves the root below x + x^2 up to x = 1.2. Under 1e-15, exp x is too near 1.
    cdef vec far = select(greater(x, 1.2), MAX_LOG_ODDS, maximum(fma(x, x, x), 1e-15))
    return Bracket(side * minimum(log1p(x), 1), side * far)


cdef inline vec log_tail_at(vec y, vec odds, vec tail, const vec* fixed) noexcept nogil:
    """Sum the tail that does not hold the mode, and take the other as its complement."""
    cdef Margins margins = margins_of(fixed)
    cdef vec split = last_below(y, tail)
    cdef mask upwards = at_least(split, mode(margins, odds))
    cdef mask other = upwards ^ greater(tail, 0)
    cdef vec start = minimum(maximum(select(upwards, split + 1.0, split), margins.low), margins.high)
    cdef vec value = log_null_mass(margins, start) + log1p(walk(margins, odds, start, upwards).mass)
    if any_lane(~equal(odds, 1)):
        value = value + height_at(odds_line(odds, fixed), start)
    if any_lane(other):
        value = select(other, log1mexp(value), value)
    return clamp_tail(value, split, tail, margins.low, margins.high)


cdef inline routine log_tail(const Block* block) noexcept nogil:
    """(y, odds, tail, fixed...) -> the log probability beyond y."""
    y, odds, tail = arguments(block)[:3]
    parameters, log_p = inputs_from(block, 3), result(block, 0)
    cdef vec[MAX_FIXED] fixed
    cdef Py_ssize_t i
    for i in range(block.count):
        read_fixed(parameters, i, fixed)
        if gives_up(block, fixed):
            return
        log_p[i] = log_tail_at(at(y, i), select(at_least(at(odds, i), 0), at(odds, i), NAN), at(tail, i), fixed)


cdef inline routine log_mass(const Block* block) noexcept nogil:
    y = arguments(block)[0]
    parameters, value = inputs_from(block, 1), result(block, 0)
    cdef vec[MAX_FIXED] fixed
    cdef Py_ssize_t i
    for i in range(block.count):
        read_fixed(parameters, i, fixed)
        value[i] = log_cells(margins_of(fixed), at(y, i))


cdef inline routine mean_residual(const Block* block) noexcept nogil:
    """(x, y, fixed...) -> the mean at x less y, relative to y's distance from the null's mean."""
    x, y = arguments(block)[:2]
    parameters, error = inputs_from(block, 2), result(block, 0)
    cdef vec[MAX_FIXED] fixed
    cdef Margins margins
    cdef Tilted tilted
    cdef Py_ssize_t i
    for i in range(block.count):
        read_fixed(parameters, i, fixed)
        if gives_up(block, fixed):
            return
        margins = margins_of(fixed)
        tilted = tilt(margins, exp(at(x, i)))
        error[i] = (tilted.mode - at(y, i) + mean_above_mode(tilted)) / (at(y, i) - null_mean(margins))


cdef inline routine odds_estimate(const Block* block) noexcept nogil:
    """(y, fixed...) -> the odds ratio under which the mean is y.

    With s = |y - mean| / variance under the null, |x| is between log(1 + s) and -log(1 - s). Each is widened by 0.1%.
    """
    y = arguments(block)[0]
    parameters, odds = inputs_from(block, 1), result(block, 0)
    near, far, x = scratch(block), scratch(block), scratch(block)
    cdef vec[MAX_FIXED] fixed
    cdef Margins margins
    cdef vec gap, s
    cdef Py_ssize_t i
    for i in range(block.count):
        read_fixed(parameters, i, fixed)
        margins = margins_of(fixed)
        gap = at(y, i) - null_mean(margins)
        s = select(equal(gap, 0), 0, fabs(gap) / null_variance(margins))
        near[i] = copysign(0.999 * log1p(s), gap)
        far[i] = copysign(select(at_least(s, 0.999), MAX_LOG_ODDS, -1.001 * log1p(-s)), gap)
    find_root(mean_residual, block, varying(near), varying(far), inputs_from(block, 0), x)
    for i in range(block.count):
        odds[i] = exp(select(is_number(x[i]), x[i], far[i]))


cdef inline routine odds_draw(const Block* block) noexcept nogil:
    """(u, odds, fixed...) -> a draw, for uniform u: the counts above the mode take the least u, then those below."""
    u, given_odds = arguments(block)[:2]
    parameters, count = inputs_from(block, 2), result(block, 0)
    cdef bint one_distribution = all_shared(parameters) and not varies(given_odds)
    cdef vec[MAX_FIXED] fixed
    cdef Margins margins
    cdef Tilted tilted
    cdef vec odds, share, steps
    cdef mask upwards
    cdef Py_ssize_t i
    for i in range(block.count):
        if i == 0 or not one_distribution:
            read_fixed(parameters, i, fixed)
            margins, odds = margins_of(fixed), select(at_least(at(given_odds, i), 0), at(given_odds, i), NAN)
            tilted = tilt(margins, odds)
        if gives_up(block, fixed):
            return
        share = at(u, i) * (tilted.above.mass + tilted.below.mass + 1.0)
        upwards = less(share, tilted.above.mass)
        share = select(upwards, share, share - tilted.above.mass)
        share = select(upwards | less(share, tilted.below.mass), share, -1)
        steps = steps_past(margins, odds, tilted.mode, upwards, share)
        count[i] = tilted.mode + select(upwards, steps, -steps)


cdef inline Line tabulated_line(const Polynomial* masses, vec odds, const vec* fixed) noexcept nogil:
    """`odds_line`, by the polynomial wherever its logarithm is small enough not to cancel."""
    cdef vec ratio = masses.at_one / value_at(masses, odds)
    cdef mask moderate = greater(ratio, 1e-100) & less(ratio, 1e100) & at_least(odds, 0)
    cdef Line line = line_through(margins_of(fixed).low, log_normal(ratio), log(odds)), general
    if any_lane(~moderate):
        general = odds_line(odds, fixed)
        line.origin = select(moderate, line.origin, general.origin)
        line.height = select(moderate, line.height, general.height)
    return line


cdef inline void along_odds_line(const Block* block, Reading read_off) noexcept nogil:
    """`along_line`, with each table's masses tabulated once."""
    x, odds = arguments(block)[:2]
    parameters, value = inputs_from(block, 2), result(block, 0)
    cdef vec[MAX_FIXED] fixed
    cdef Polynomial masses
    cdef Line line
    cdef bint one_table = all_shared(parameters), one_line = all_shared(inputs_from(block, 1))
    cdef Py_ssize_t i
    for i in range(block.count):
        if i == 0 or not one_table:
            read_fixed(parameters, i, fixed)
            tabulate(&masses, margins_of(fixed))
        if i == 0 or not one_line:
            if gives_up(block, fixed):
                return
            line = tabulated_line(&masses, at(odds, i), fixed)
        value[i] = read_off(line, at(x, i))


cdef inline routine odds_log_bf(const Block* block) noexcept nogil:
    along_odds_line(block, height_at)


cdef inline routine odds_boundary(const Block* block) noexcept nogil:
    along_odds_line(block, crossing)


cdef inline routine odds_line_terms(const Block* block) noexcept nogil:
    """(odds, fixed...) -> the origin, height and slope of the line, for `line_height` to read at many counts."""
    odds = arguments(block)[0]
    parameters, origin, height, slope = inputs_from(block, 1), result(block, 0), result(block, 1), result(block, 2)
    cdef vec[MAX_FIXED] fixed
    cdef Polynomial masses
    cdef Line line
    cdef Py_ssize_t i
    for i in range(block.count):
        read_fixed(parameters, i, fixed)
        if gives_up(block, fixed):
            return
        tabulate(&masses, margins_of(fixed))
        line = tabulated_line(&masses, at(odds, i), fixed)
        origin[i], height[i], slope[i] = line.origin, line.height, line.slope


cdef inline routine odds_residual(const Block* block) noexcept nogil:
    """`family_residual`, but open to interruption."""
    x, log_gamma = arguments(block)[:2]
    parameters, error = inputs_from(block, 3), result(block, 0)
    cdef vec[MAX_FIXED] fixed
    cdef Py_ssize_t i
    for i in range(block.count):
        read_fixed(parameters, i, fixed)
        if gives_up(block, fixed):
            return
        error[i] = divergence_residual(odds_divergence(at(x, i), fixed), at(log_gamma, i))


cdef inline routine bracketed_optimum(const Block* block) noexcept nogil:
    family_optimum(block, odds_residual, odds_bracket)


cdef inline vec optimum_guess(Margins margins, vec log_gamma, vec side) noexcept nogil:
    """From the divergence's series in x, as far as the null's fourth cumulant."""
    cdef vec x = side * sqrt(2.0 * log_gamma / null_variance(margins)), skew = null_skew(margins)
    cdef vec correction = x * fma(x, (5.0 / 18) * skew * skew - 0.125 * null_kurtosis(margins), skew * (-1.0 / 3))
    return x * (minimum(maximum(correction, -0.4), 0.4) + 1.0)


cdef inline routine halley_step(const Block* block) noexcept nogil:
    """(x, log gamma, fixed...) -> the step in x, on root = sqrt(2 divergence), whose slope is x variance / root."""
    x, log_gamma = arguments(block)[:2]
    parameters, step = inputs_from(block, 2), result(block, 0)
    cdef vec[MAX_FIXED] fixed
    cdef Margins margins
    cdef Tilted tilted
    cdef vec total, mean, square, variance, third, root, slope, bend, newton
    cdef Py_ssize_t i
    for i in range(block.count):
        read_fixed(parameters, i, fixed)
        if gives_up(block, fixed):
            return
        margins = margins_of(fixed)
        tilted = tilt(margins, exp(at(x, i)))
        total, mean = tilted.above.mass + tilted.below.mass + 1.0, mean_above_mode(tilted)
        square = (tilted.above.second + tilted.below.second) / total
        variance = square - mean * mean
        third = (tilted.above.third - tilted.below.third) / total - mean * fma(2, variance, square)
        root = sqrt(2.0 * fma(at(x, i), mean, log_bf_at_mode(margins, tilted)))
        slope = at(x, i) * variance / root
        bend = splat(1) / at(x, i) + third / variance - slope / root  # the second derivative over the first
        newton = (sqrt(2.0 * at(log_gamma, i)) - root) / slope
        step[i] = newton / minimum(maximum(fma(0.5 * newton, bend, 1), 0.5), 2)


cdef inline routine odds_optimum(const Block* block) noexcept nogil:
    """(log gamma, side, fixed...) -> theta*. Halley's method leaves an error of about the cube of its last step."""
    log_gamma, side, n1, n2, successes = arguments(block)[:5]
    x, step = result(block, 0), scratch(block)
    going, unsolved = masks(block), masks(block)
    cdef vec[MAX_FIXED] fixed
    cdef Block trial
    cdef Py_ssize_t i
    for i in range(block.count):
        read_fixed(inputs_from(block, 2), i, fixed)
        x[i], step[i] = optimum_guess(margins_of(fixed), at(log_gamma, i), at(side, i)), splat(0)
        going[i] = unsolved[i] = ~nowhere()
    bind(&trial, block, inputs(varying(x), log_gamma, n1, n2, successes), outputs(step))
    for _ in range(MAX_HALLEY_STEPS):
        for i in range(block.count):
            going[i] &= unsolved[i] & greater(at(side, i) * x[i], 0) & less(fabs(x[i]), 20)
        run_where(halley_step, &trial, going)
        for i in range(block.count):
            x[i] = select(going[i], x[i] + step[i], x[i])
            unsolved[i] &= ~(going[i] & less(fabs(step[i]), minimum(1e-3 * fabs(x[i]), 3e-6)))
    run_where(bracketed_optimum, block, unsolved)
    for i in range(block.count):
        x[i] = exp(x[i])


cdef inline routine odds_tail(const Block* block) noexcept nogil:
    run_unless_missing(log_tail, block)


cdef inline routine odds_mass(const Block* block) noexcept nogil:
    run_unless_missing(log_mass, block)
