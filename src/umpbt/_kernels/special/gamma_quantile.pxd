# The inverse of a gamma tail, by Halley's method on log T against log x.
#
# The density of log x is log-concave, so both log tails are concave there and the steps cannot cycle.
# The smaller tail is the one solved for, since it holds all the digits.

from libc.float cimport DBL_MAX, DBL_MIN
from libc.math cimport INFINITY, M_LN2, NAN

from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport (
    VECTORS, add_input, add_output, begin, bind3, derived, get, put, read, run_where, varying, written,
)
from umpbt._kernels.simd.elementary cimport exp, expm1, is_positive, log1mexp
from umpbt._kernels.simd.vector cimport (
    any_lane, at_most, equal, fabs, fma, greater, less, mask, maximum, minimum, nowhere, routine, select, splat, sqrt,
    vec,
)
from umpbt._kernels.special.gamma cimport log_factorials
from umpbt._kernels.special.gamma_tail cimport gamma_tail
from umpbt._kernels.special.normal cimport normal_ilogsf

cdef enum:
    MAX_STEPS = 100


cdef inline vec first_guess(vec a, vec log_factorial_a, vec log_lower, vec log_upper, vec z) noexcept nogil:
    """Wilson and Hilferty's cube, kept between the roots of P <= x^a / a! and of Chernoff's bound on Q."""
    cdef vec spread = splat(1) / (3.0 * sqrt(a))
    cdef vec cube = fma(z - spread, spread, 1)
    cdef vec least = exp((log_lower + minimum(log_factorial_a, DBL_MAX)) / a)
    least = maximum(least, -log_upper - 1500.0)  # the far tail is exp(-x), however small a is
    cdef vec most = minimum(a - log_upper + sqrt(a) * sqrt(-2.0 * log_upper), DBL_MAX)
    return minimum(maximum(least, a * cube * cube * cube), most)


cdef inline routine gamma_quantile(const Block* block) noexcept nogil:
    """(a, log p, side) -> the x with Q(a, x) = p if side > 0, else P(a, x) = p. NaN if it does not converge."""
    cdef vec target[VECTORS]
    cdef vec side[VECTORS]
    cdef vec x[VECTORS]
    cdef vec log_tail[VECTORS]
    cdef vec elasticity[VECTORS]
    cdef vec factorial[VECTORS]
    cdef mask unsolved[VECTORS]
    cdef mask valid, exact, flipped, upper, swamped, solved, any_unsolved
    cdef Block call
    cdef vec a, log_p, log_rest, step, bend
    cdef Py_ssize_t i

    for i in range(block.count):
        log_p = get(block, 1, i)
        log_rest, flipped = log1mexp(log_p), greater(log_p, -M_LN2)
        side[i] = select(flipped, -get(block, 2, i), get(block, 2, i))
        target[i], log_tail[i] = select(flipped, log_rest, log_p), select(flipped, log_p, log_rest)
    log_factorials(block, factorial)
    begin(&call, block.count)
    add_input(&call, varying(target))
    add_output(&call, x)
    normal_ilogsf(&call)
    for i in range(block.count):
        a, upper = get(block, 0, i), greater(side[i], 0)
        x[i] = first_guess(
            a, read(derived(factorial, block, 0), i),
            select(upper, log_tail[i], target[i]), select(upper, target[i], log_tail[i]), side[i] * x[i],
        )
        x[i] = select(equal(target[i], -INFINITY), select(upper, INFINITY, 0), x[i])
        valid = is_positive(a) & at_most(get(block, 1, i), 0)
        # The guess is exact near the centre of a vast a, where a step could be finer than x's spacing.
        exact = greater(a, 1e20) & less(fabs(x[i] - a), 1e-6 * a)
        unsolved[i] = valid & ~exact & greater(x[i], DBL_MIN) & less(x[i], INFINITY)
        put(block, 0, i, select(valid & ~unsolved[i], x[i], NAN))

    bind3(&call, block.count, block.arg[0], varying(x), varying(side), log_tail)
    add_output(&call, elasticity)
    for _ in range(MAX_STEPS):
        run_where(gamma_tail, &call, unsolved)
        any_unsolved = nowhere()
        for i in range(block.count):
            if not any_lane(unsolved[i]):
                continue
            step = (target[i] - log_tail[i]) / elasticity[i]
            bend = (get(block, 0, i) - x[i] - elasticity[i]) * step  # the slope's relative change over the step
            solved = less(fabs(step) + fabs(bend), 1e-5)
            # At a vast x rounding swamps the bend, which leaves Newton's method.
            swamped = greater(x[i], 1e10)
            bend = select(swamped, 0, bend)
            solved = unsolved[i] & ((solved & ~swamped) | less(fabs(step), 1e-14))
            step = step / minimum(maximum(fma(0.5, bend, 1), 0.5), 2)
            x[i] = fma(x[i], expm1(minimum(maximum(step, -8), 8)), x[i])
            solved |= unsolved[i] & equal(x[i], INFINITY)
            put(block, 0, i, select(solved, x[i], written(block, 0, i)))
            unsolved[i] &= ~solved
            any_unsolved |= unsolved[i]
        if not any_lane(any_unsolved):
            return
