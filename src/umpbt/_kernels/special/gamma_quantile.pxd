# The inverse of a gamma tail, by Halley's method on log T against log x.
#
# The density of log x is log-concave, so both log tails are concave there and the steps cannot cycle.
# The smaller tail is the one solved for, since it holds all the digits.

from libc.float cimport DBL_MAX, DBL_MIN
from libc.math cimport INFINITY, M_LN2, NAN

from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport (
    anywhere, arguments, at, bind, call, inputs, like, masks, outputs, result, run_where, scratch, varying,
)
from umpbt._kernels.simd.elementary cimport exp, expm1, is_positive, log1mexp
from umpbt._kernels.simd.vector cimport (
    any_lane, at_most, equal, fabs, fma, greater, less, mask, maximum, minimum, routine, select, splat, sqrt, vec,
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
    least = maximum(least, -log_upper - 1500.0)  # the far tail is exp(-x) a / x, and 1500 > log(x / a) in float64
    cdef vec most = minimum(a - log_upper + sqrt(a) * sqrt(-2.0 * log_upper), DBL_MAX)
    return minimum(maximum(least, a * cube * cube * cube), most)


cdef inline mask halley_step(vec a, vec* x, vec shortfall, vec elasticity) noexcept nogil:
    """Move x to make up log T's shortfall, and tell whether it has converged."""
    cdef vec step = shortfall / elasticity
    cdef vec bend = (a - x[0] - elasticity) * step  # the slope's relative change over the step
    cdef mask swamped = greater(x[0], 1e10)  # rounding swamps the bend, which leaves Newton's method
    # Halley's step cubes an error of 1e-5. Newton's must itself be at the size of rounding.
    cdef mask converged = (less(fabs(step) + fabs(bend), 1e-5) & ~swamped) | less(fabs(step), 1e-14)
    # Far from the root, stay within a factor 2 of Newton's step and a factor e^8 of x.
    step = step / minimum(maximum(fma(0.5, select(swamped, 0, bend), 1), 0.5), 2)
    x[0] = fma(x[0], expm1(minimum(maximum(step, -8), 8)), x[0])
    return converged | equal(x[0], INFINITY)


cdef inline routine gamma_quantile(const Block* block) noexcept nogil:
    """(a, log p, side) -> the x with Q(a, x) = p if side > 0, else P(a, x) = p. NaN if it does not converge."""
    a, log_p, given_side = arguments(block)[:3]
    quantile = result(block, 0)
    target, side, x = scratch(block), scratch(block), scratch(block)
    log_tail, elasticity, factorial = scratch(block), scratch(block), scratch(block)
    unsolved = masks(block)
    cdef mask valid, exact, flipped, upper, solved
    cdef vec log_rest
    cdef Block trial
    cdef Py_ssize_t i

    for i in range(block.count):
        log_rest, flipped = log1mexp(at(log_p, i)), greater(at(log_p, i), -M_LN2)
        side[i] = select(flipped, -at(given_side, i), at(given_side, i))
        target[i], log_tail[i] = select(flipped, log_rest, at(log_p, i)), select(flipped, at(log_p, i), log_rest)
    log_factorials(block, a, factorial)
    call(normal_ilogsf, block, inputs(varying(target)), outputs(x))
    for i in range(block.count):
        upper = greater(side[i], 0)
        x[i] = first_guess(
            at(a, i), at(like(factorial, a), i),
            select(upper, log_tail[i], target[i]), select(upper, target[i], log_tail[i]), side[i] * x[i],
        )
        x[i] = select(equal(target[i], -INFINITY), select(upper, INFINITY, 0), x[i])
        valid = is_positive(at(a, i)) & at_most(at(log_p, i), 0)
        # The guess is exact near the centre of a vast a, where a step could be finer than x's spacing.
        exact = greater(at(a, i), 1e20) & less(fabs(x[i] - at(a, i)), 1e-6 * at(a, i))
        unsolved[i] = valid & ~exact & greater(x[i], DBL_MIN) & less(x[i], INFINITY)
        quantile[i] = select(valid & ~unsolved[i], x[i], NAN)

    bind(&trial, block, inputs(a, varying(x), varying(side)), outputs(log_tail, elasticity))
    for _ in range(MAX_STEPS):
        run_where(gamma_tail, &trial, unsolved)
        for i in range(block.count):
            if any_lane(unsolved[i]):
                solved = unsolved[i] & halley_step(at(a, i), &x[i], target[i] - log_tail[i], elasticity[i])
                quantile[i] = select(solved, x[i], quantile[i])
                unsolved[i] &= ~solved
        if not anywhere(block, unsolved):
            return
