# The F model. With a = dfn / 2, c = dfd / 2, u = a F / (a F + c) and x = theta u / 2,
#
#     log g(F, theta) = (log 1F1(a + c; a; x) - x) - theta (1 - u) / 2.
#
# At the UMPBT, theta is the maximum-likelihood estimate at the critical value. That makes F - 1 equal to
# Kummer's excess at x, and theta (1 - u) / 2 = x c / (a F). So one root in x fixes the design.

from libc.math cimport INFINITY, NAN

from umpbt._kernels.chi2.factor cimport greatest_argument
from umpbt._kernels.chi2.tail cimport half_df
from umpbt._kernels.roots.bracket cimport find_positive_root
from umpbt._kernels.roots.secant cimport find_near_root
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport arguments, at, call, inputs, outputs, result, scratch, varying
from umpbt._kernels.simd.elementary cimport is_finite, is_positive, log, zero_if_finite
from umpbt._kernels.simd.vector cimport (
    at_least, at_most, equal, fabs, fma, less, mask, maximum, minimum, routine, select, sqrt, vec,
)
from umpbt._kernels.special.kummer cimport kummer, log_kummer
from umpbt._kernels.t_and_f.tail cimport Shares, f_quantile, odds_per_f, odds_scale, shares


cdef inline routine kummer_of_df(const Block* block) noexcept nogil:
    """(x, dfn, dfd) -> log 1F1(a + c; a; x) - x, and Kummer's excess."""
    x, dfn, dfd = arguments(block)[:3]
    log_value, excess = result(block, 0), result(block, 1)
    a, c = half_df(block, dfn), half_df(block, dfd)
    call(kummer, block, inputs(a, c, x), outputs(log_value, excess))


cdef inline routine f_log_bf(const Block* block) noexcept nogil:
    """(f, dfn, dfd, theta) -> log g."""
    f, dfn, dfd, theta = arguments(block)[:4]
    log_bf = result(block, 0)
    x, rest = scratch(block), scratch(block)
    cdef vec mean
    cdef mask valid
    cdef Shares share
    cdef Py_ssize_t i
    a, c, scale = half_df(block, dfn), half_df(block, dfd), odds_scale(block, dfn, dfd)
    for i in range(block.count):
        valid = at_least(at(f, i), 0) & at_least(at(theta, i), 0) & is_finite(at(theta, i))
        mean, share = select(valid, 0.5 * at(theta, i), NAN), shares(at(f, i) * at(scale, i))
        x[i], rest[i] = mean * share.part, mean * share.rest
    call(log_kummer, block, inputs(a, c, varying(x)), outputs(log_bf))
    for i in range(block.count):
        log_bf[i] -= rest[i]


cdef inline vec boundary_error(vec log_bf, vec log_gamma, vec size) noexcept nogil:
    """log g - log gamma, in units of its rounding noise; `size` is that of log g where theta is small.

    The 1e-300 and the bounds keep it finite, as Brent's interpolation needs.
    """
    cdef vec error = (log_bf - log_gamma) / (fabs(log_gamma) + minimum(size, 1) + 1e-300)
    return minimum(maximum(error, -1e100), 1e100)


cdef inline routine f_boundary_residual(const Block* block) noexcept nogil:
    f, dfn, dfd, theta, log_gamma = arguments(block)[:5]
    error = result(block, 0)
    cdef Py_ssize_t i
    call(f_log_bf, block, inputs(f, dfn, dfd, theta), outputs(error))
    for i in range(block.count):
        error[i] = boundary_error(error[i], at(log_gamma, i), at(theta, i))


cdef inline routine f_boundary(const Block* block) noexcept nogil:
    """(theta, dfn, dfd, log gamma) -> r(theta): 0 if g always exceeds gamma, and infinite if it never does.

    The guess is from the chi-squared model's bracket.
    """
    theta, dfn, dfd, log_gamma = arguments(block)[:4]
    boundary = result(block, 0)
    guess = scratch(block)
    cdef vec z
    cdef mask everywhere
    cdef Py_ssize_t i
    for i in range(block.count):
        z = greatest_argument(0.5 * at(dfn, i), fma(0.5, at(theta, i), at(log_gamma, i)))
        guess[i] = select(is_positive(at(theta, i)), 0.5 * z / at(theta, i) * (z / at(dfn, i)), NAN)
    find_positive_root(f_boundary_residual, block, varying(guess), inputs(dfn, dfd, theta, log_gamma), boundary)
    for i in range(block.count):
        everywhere = is_positive(at(theta, i)) & at_most(fma(2, at(log_gamma, i), at(theta, i)), 0)
        boundary[i] = select(everywhere, zero_if_finite(odds_per_f(at(dfn, i), at(dfd, i))), boundary[i])


cdef inline vec missing_mean(vec x, vec f, vec dfn, vec dfd) noexcept nogil:
    """theta (1 - u) / 2."""
    return x / f / odds_per_f(dfn, dfd)


cdef inline routine f_excess_residual(const Block* block) noexcept nogil:
    """(x, dfn, dfd, F - 1) -> Kummer's excess, relative to F - 1, less 1."""
    x, dfn, dfd, target = arguments(block)[:4]
    error = result(block, 0)
    log_value, excess = scratch(block), scratch(block)
    cdef Py_ssize_t i
    call(kummer_of_df, block, inputs(x, dfn, dfd), outputs(log_value, excess))
    for i in range(block.count):
        error[i] = excess[i] / at(target, i) - 1.0


cdef inline routine f_evidence_residual(const Block* block) noexcept nogil:
    x, dfn, dfd, log_gamma = arguments(block)[:4]
    error = result(block, 0)
    log_value, excess = scratch(block), scratch(block)
    cdef vec log_bf
    cdef Py_ssize_t i
    call(kummer_of_df, block, inputs(x, dfn, dfd), outputs(log_value, excess))
    for i in range(block.count):
        log_bf = log_value[i] - missing_mean(at(x, i), excess[i] + 1.0, at(dfn, i), at(dfd, i))
        error[i] = 0.5 * (log_bf / at(log_gamma, i) - 1.0)


cdef inline vec optimum_guess(vec log_gamma, vec dfn, vec dfd) noexcept nogil:
    """x, from log gamma = I theta^2 / 2, with the information I = c / (4 (a + 1) (a + c)) at F = 1."""
    cdef vec mean = fma(sqrt(log_gamma), sqrt((dfn + 2.0) * (dfn / dfd + 1.0)), log_gamma)
    cdef vec guess = mean * shares(fma(2, mean, dfn) / dfd).part
    return select(is_positive(log_gamma) & is_positive(odds_per_f(dfn, dfd)), guess, NAN)


cdef inline routine f_optimum(const Block* block) noexcept nogil:
    """(log gamma, dfn, dfd) -> the theta that minimises r, and r there. For log gamma > 0."""
    log_gamma, dfn, dfd = arguments(block)[:3]
    theta, critical = result(block, 0), result(block, 1)
    guess, x, log_value, excess = scratch(block), scratch(block), scratch(block), scratch(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        guess[i] = optimum_guess(at(log_gamma, i), at(dfn, i), at(dfd, i))
    find_near_root(f_evidence_residual, block, varying(guess), inputs(dfn, dfd, log_gamma), x)
    for i in range(block.count):  # the guess stands where gamma is so near 1 that log g is lost to cancellation
        x[i] = select(less(at(log_gamma, i), 1e-15), guess[i], x[i])
    call(kummer_of_df, block, inputs(varying(x), dfn, dfd), outputs(log_value, excess))
    for i in range(block.count):
        critical[i] = excess[i] + 1.0
        theta[i] = 2.0 * (x[i] + missing_mean(x[i], critical[i], at(dfn, i), at(dfd, i)))


cdef inline routine f_maximum(const Block* block) noexcept nogil:
    """(f, dfn, dfd) -> the theta that maximises g(f, theta), and log g there. Both are 0 for f <= 1.

    Where that theta overflows, log g is given as infinite, which is still a bound.
    """
    f, dfn, dfd = arguments(block)[:3]
    theta, log_bf = result(block, 0), result(block, 1)
    guess, excess, x = scratch(block), scratch(block), scratch(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        excess[i] = select(is_positive(at(f, i) - 1.0), at(f, i) - 1.0, NAN)
        guess[i] = 0.5 * at(dfn, i) * excess[i] * shares(at(f, i) * odds_per_f(at(dfn, i), at(dfd, i))).part
    find_near_root(f_excess_residual, block, varying(guess), inputs(dfn, dfd, varying(excess)), x)
    for i in range(block.count):
        x[i] = select(at_most(at(f, i), 1), 0, x[i])
        theta[i] = 2.0 * (x[i] + missing_mean(x[i], maximum(at(f, i), 1), at(dfn, i), at(dfd, i)))
    call(f_log_bf, block, inputs(f, dfn, dfd, varying(theta)), outputs(log_bf))
    for i in range(block.count):
        log_bf[i] = select(equal(theta[i], INFINITY) | equal(at(f, i), INFINITY), INFINITY, log_bf[i])


cdef inline routine f_match(const Block* block) noexcept nogil:
    """(alpha, dfn, dfd) -> theta, log gamma and the critical value at that size. theta is 0 if no UMPBT exists."""
    alpha, dfn, dfd = arguments(block)[:3]
    theta, log_gamma, critical = result(block, 0), result(block, 1), result(block, 2)
    log_alpha = scratch(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        log_alpha[i] = select(less(at(alpha, i), 1), log(at(alpha, i)), NAN)
    call(f_quantile, block, inputs(varying(log_alpha), dfn, dfd), outputs(critical))
    call(f_maximum, block, inputs(varying(critical), dfn, dfd), outputs(theta, log_gamma))
