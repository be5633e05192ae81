# The inverse of a gamma tail, by Halley's method on log T against log x, and near the root by Taylor's series.
#
# The density of log x is log-concave, so both log tails are concave there and the steps cannot cycle.
# The smaller tail is the one solved for, since it holds all the digits.

from libc.float cimport DBL_MAX, DBL_MIN
from libc.math cimport INFINITY, M_LN2, NAN

from umpbt._kernels.roots.taylor cimport TAYLOR_REACH, TAYLOR_TERMS, product_term, taylor_step
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport (
    anywhere, arguments, at, bind, call, inputs, like, masks, outputs, result, run_where, scratch, varying,
)
from umpbt._kernels.simd.elementary cimport exp, expm1_normal, is_nan, is_positive, log1mexp
from umpbt._kernels.simd.vector cimport (
    at_most, equal, fabs, fma, greater, less, mask, maximum, minimum, routine, select, splat, sqrt, vec,
)
from umpbt._kernels.special.gamma cimport log_factorials
from umpbt._kernels.special.gamma_tail cimport gamma_tail
from umpbt._kernels.special.normal cimport normal_ilogsf

cdef enum:
    MAX_STEPS = 100


cdef inline vec lower_tail_root(vec a, vec log_factorial_a, vec log_lower) noexcept nogil:
    """The root of P = x^a / a!, which is below the true one."""
    return exp((log_lower + minimum(log_factorial_a, DBL_MAX)) / a)


cdef inline vec first_guess(vec a, vec least, vec log_upper, vec z) noexcept nogil:
    """Wilson and Hilferty's cube, kept between the lower tail's series in `least` and Chernoff's bound on Q."""
    cdef vec root = sqrt(a), spread = splat(1.0 / 3) / root, share = least / (a + 1.0)
    cdef vec cube = fma(z - spread, spread, 1)
    least *= fma(fma(1.25, share, 1), share, 1)
    least = maximum(least, -log_upper - 1500.0)  # the far tail is exp(-x) a / x, and 1500 > log(x / a) in float64
    cdef vec most = minimum(a - log_upper + root * sqrt(-2.0 * log_upper), DBL_MAX)
    return minimum(maximum(least, a * cube * cube * cube), most)


cdef inline void expand_elasticity(vec* r, vec a, vec x, vec elasticity) noexcept nogil:
    """The Taylor coefficients of r(t) = E(x exp t) / E(x), for the elasticity E. They come from E' = E (a - x - E)."""
    cdef vec[TAYLOR_TERMS] rate  # of a - x - E
    cdef int k
    r[0], rate[0] = splat(1), a - x - elasticity
    for k in range(1, TAYLOR_TERMS):
        r[k] = product_term(r, rate, k - 1) * (1.0 / k)
        x *= 1.0 / k
        rate[k] = fma(-elasticity, r[k], -x)


cdef inline vec choose_step(vec a, vec x, vec shortfall, vec elasticity, mask* converged) noexcept nogil:
    """The change in log x that makes up log T's shortfall, and whether it is the last."""
    cdef vec[TAYLOR_TERMS] r
    expand_elasticity(r, a, x, elasticity)
    cdef vec step = shortfall / elasticity
    cdef vec bend = r[1] * step  # the slope's relative change over the step
    cdef mask swamped = greater(x, 1e10)  # rounding swamps the bend, which leaves Newton's method
    cdef vec length = select(swamped, INFINITY, fabs(step) + fabs(bend))
    cdef mask close = less(length, TAYLOR_REACH) & less(fabs(shortfall), 1)  # errors in r grow as exp(shortfall)
    # Halley's step cubes an error of 1e-5. Newton's must itself be at the size of rounding.
    converged[0] = close | less(length, 1e-5) | less(fabs(step), 1e-14)
    # Far from the root, stay within a factor 2 of Newton's step and a factor e^8 of x.
    cdef vec halley = step / minimum(maximum(fma(0.5, select(swamped, 0, bend), 1), 0.5), 2)
    return select(close, taylor_step(r, step), minimum(maximum(halley, -8), 8))


cdef inline routine improve_quantile(const Block* block) noexcept nogil:
    """(a, x, side, log p) -> a better x, and the same again if it has converged, else NaN."""
    a, x, side, target = arguments(block)[:4]
    better, quantile = result(block, 0), result(block, 1)
    log_tail, elasticity, step = scratch(block), scratch(block), scratch(block)
    converged = masks(block)
    cdef Py_ssize_t i
    call(gamma_tail, block, inputs(a, x, side), outputs(log_tail, elasticity))
    for i in range(block.count):
        step[i] = choose_step(at(a, i), at(x, i), at(target, i) - log_tail[i], elasticity[i], &converged[i])
    for i in range(block.count):
        better[i] = fma(at(x, i), expm1_normal(step[i]), at(x, i))
        quantile[i] = select(converged[i] | equal(better[i], INFINITY), better[i], NAN)


cdef inline routine gamma_quantile(const Block* block) noexcept nogil:
    """(a, log p, side) -> the x with Q(a, x) = p if side > 0, else P(a, x) = p. NaN if it does not converge."""
    a, log_p, given_side = arguments(block)[:3]
    quantile = result(block, 0)
    target, side, x = scratch(block), scratch(block), scratch(block)
    log_rest, least, better, factorial = scratch(block), scratch(block), scratch(block), scratch(block)
    unsolved = masks(block)
    cdef mask valid, exact, flipped, upper
    cdef vec log_lower, log_upper
    cdef Block trial
    cdef Py_ssize_t i

    log_factorials(block, a, factorial)
    for i in range(block.count):
        log_rest[i] = log1mexp(at(log_p, i))
    for i in range(block.count):
        flipped = greater(at(log_p, i), -M_LN2)
        side[i] = select(flipped, -at(given_side, i), at(given_side, i))
        target[i] = select(flipped, log_rest[i], at(log_p, i))
        log_lower = select(greater(at(given_side, i), 0), log_rest[i], at(log_p, i))
        least[i] = lower_tail_root(at(a, i), at(like(factorial, a), i), log_lower)
    call(normal_ilogsf, block, inputs(varying(target)), outputs(x))
    for i in range(block.count):
        log_upper = select(greater(at(given_side, i), 0), at(log_p, i), log_rest[i])
        x[i] = first_guess(at(a, i), least[i], log_upper, side[i] * x[i])
        upper = greater(side[i], 0)
        x[i] = select(equal(target[i], -INFINITY), select(upper, INFINITY, 0), x[i])
        valid = is_positive(at(a, i)) & at_most(at(log_p, i), 0)
        # The guess is exact near the centre of a vast a, where a step could be finer than x's spacing.
        exact = greater(at(a, i), 1e20) & less(fabs(x[i] - at(a, i)), 1e-6 * at(a, i))
        unsolved[i] = valid & ~exact & greater(x[i], DBL_MIN) & less(x[i], INFINITY)
        quantile[i] = select(valid & ~unsolved[i], x[i], NAN)

    bind(&trial, block, inputs(a, varying(x), varying(side), varying(target)), outputs(better, quantile))
    for _ in range(MAX_STEPS):
        run_where(improve_quantile, &trial, unsolved)
        for i in range(block.count):
            x[i] = better[i]
            unsolved[i] &= is_nan(quantile[i])
        if not anywhere(block, unsolved):
            return
