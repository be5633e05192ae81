# The chi-squared UMPBT. At the minimum of r, theta is the maximum-likelihood estimate at the critical
# value y, and gamma is the likelihood ratio there. In terms of z = sqrt(theta y), with b = df / 2,
#
#     y - df = z I_{b+1}(z) / I_b(z),       log gamma = G(z) = L(z) - theta / 2.
#
# Both rise with z, so either threshold fixes the design through one root.

from libc.math cimport M_SQRT2, NAN

from umpbt._kernels.chi2.factor cimport chi2_log_bf, least_argument
from umpbt._kernels.chi2.tail cimport chi2_ilogsf, half_df
from umpbt._kernels.roots.brent cimport find_root, widen_down, widen_up
from umpbt._kernels.simd.abi cimport Block, Kernel
from umpbt._kernels.simd.block cimport (
    arguments, at, bind, call, inputs, masks, outputs, result, run_either, run_where, scratch, varying,
)
from umpbt._kernels.simd.elementary cimport is_number, is_positive, log
from umpbt._kernels.simd.vector cimport (
    at_least, fabs, fma, greater, less, mask, maximum, routine, select, splat, sqrt, vec,
)
from umpbt._kernels.special.bessel cimport iv_ratio, log_0f1
from umpbt._kernels.special.normal cimport normal_ilogsf

cdef enum:
    RAYLEIGH_TERMS = 12  # enough for rho < 0.01, where each is at most 0.04 of the last


cdef inline routine critical_excess(const Block* block) noexcept nogil:
    """(z, b) -> y - df."""
    z, b = arguments(block)[:2]
    excess = result(block, 0)
    cdef Py_ssize_t i
    call(iv_ratio, block, inputs(b, z), outputs(excess))
    for i in range(block.count):
        excess[i] *= at(z, i)


cdef inline vec noncentrality(vec z, vec b, vec excess) noexcept nogil:
    """theta = z^2 / y."""
    return z * (0.5 * z / fma(0.5, excess, b))


cdef inline routine direct_evidence(const Block* block) noexcept nogil:
    z, b = arguments(block)[:2]
    log_gamma = result(block, 0)
    excess = scratch(block)
    cdef Py_ssize_t i
    call(critical_excess, block, inputs(z, b), outputs(excess))
    call(log_0f1, block, inputs(b, z, z), outputs(log_gamma))
    for i in range(block.count):
        log_gamma[i] = fma(-0.5, noncentrality(at(z, i), at(b, i), excess[i]), log_gamma[i])


cdef inline vec rayleigh_ratio(vec z, vec b) noexcept nogil:
    """rho = z^2 / (4 b (b + 1)). G is about rho L / 2, so L - theta / 2 cancels where rho is small."""
    return (0.5 * z / b) * (0.5 * z / (b + 1.0))


cdef inline vec rayleigh_series(vec z, vec b) noexcept nogil:
    """G = (z^2 / 4b) sum_{n >= 2} (1 - 1/n) c_n (-rho)^(n - 2) rho.

    The c_n are scaled Rayleigh sums of the Bessel zeros. L's Riccati equation gives c_1 = 1 and
    c_n = (b + 1) / (b + n - 1) sum_k c_k c_{n-k}.
    """
    cdef vec c[RAYLEIGH_TERMS + 1]
    cdef vec total, rho = rayleigh_ratio(z, b)
    cdef int n, k
    c[1] = splat(1)
    for n in range(2, RAYLEIGH_TERMS + 1):
        total = splat(0)
        for k in range(1, n):
            total = fma(c[k], c[n - k], total)
        c[n] = total * ((b + 1.0) / (b + <double>(n - 1)))
    total = splat(0)
    for n in range(RAYLEIGH_TERMS, 1, -1):
        total = fma(total, -rho, c[n] * (1 - 1.0 / n))
    return total * rho * (0.25 * z / b * z)


cdef inline routine series_evidence(const Block* block) noexcept nogil:
    z, b = arguments(block)[:2]
    log_gamma = result(block, 0)
    cdef Py_ssize_t i
    for i in range(block.count):
        log_gamma[i] = rayleigh_series(at(z, i), at(b, i))


cdef inline routine evidence(const Block* block) noexcept nogil:
    """(z, b) -> G(z), by the series where the direct form would lose over two digits."""
    z, b = arguments(block)[:2]
    cancels = masks(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        cancels[i] = less(rayleigh_ratio(at(z, i), at(b, i)), 0.01)
    run_either(series_evidence, direct_evidence, block, cancels)


cdef inline void relative_residual(Kernel function, const Block* block) noexcept nogil:
    """(z, b, target) -> function(z, b) / target - 1."""
    z, b, target = arguments(block)[:3]
    error = result(block, 0)
    cdef Py_ssize_t i
    call(function, block, inputs(z, b), outputs(error))
    for i in range(block.count):
        error[i] = error[i] / at(target, i) - 1.0


cdef inline routine excess_residual(const Block* block) noexcept nogil:
    relative_residual(critical_excess, block)


cdef inline routine evidence_residual(const Block* block) noexcept nogil:
    relative_residual(evidence, block)


cdef inline vec argument_bound(vec excess, vec order) noexcept nogil:
    """The z with z^2 = excess (excess + 2 order).

    By Amos's bounds on the Bessel ratio (Math. Comp. 28, 1974), the z that gives this y - df lies
    between the values for order = b + 1/2 and order = b + 1.
    """
    return M_SQRT2 * sqrt(excess) * sqrt(fma(0.5, excess, order))


cdef inline routine maximum_at_excess(const Block* block) noexcept nogil:
    """(y - df, df) -> the theta that maximises g(y, theta), and log g there. Both are 0 for y <= df."""
    excess, df = arguments(block)[:2]
    theta, log_bf = result(block, 0), result(block, 1)
    lower, upper, z = scratch(block), scratch(block), scratch(block)
    cdef vec limit
    cdef mask interior
    cdef Py_ssize_t i
    b = half_df(block, df)
    for i in range(block.count):
        lower[i] = widen_down(argument_bound(at(excess, i), at(b, i) + 0.5))
        upper[i] = widen_up(argument_bound(at(excess, i), at(b, i) + 1.0))
    find_root(excess_residual, block, varying(lower), varying(upper), inputs(b, excess), z)
    call(evidence, block, inputs(varying(z), b), outputs(log_bf))
    for i in range(block.count):
        interior = is_number(at(b, i)) & is_positive(at(excess, i))
        limit = select(is_number(at(b, i)) & at_least(at(excess, i), -at(df, i)), maximum(at(excess, i), 0), NAN)
        theta[i] = select(interior, noncentrality(z[i], at(b, i), at(excess, i)), limit)
        log_bf[i] = select(interior, log_bf[i], limit)


cdef inline routine chi2_maximum(const Block* block) noexcept nogil:
    """(y, df) -> the same."""
    y, df = arguments(block)[:2]
    theta, log_bf = result(block, 0), result(block, 1)
    excess = scratch(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        excess[i] = select(at_least(at(y, i), 0), at(y, i) - at(df, i), NAN)
    call(maximum_at_excess, block, inputs(varying(excess), df), outputs(theta, log_bf))


cdef inline vec least_optimal_argument(vec b, vec log_gamma) noexcept nogil:
    """A z with G(z) <= log gamma, from G <= z^4 / (32 b^2 (b + 1)) and G <= L."""
    cdef vec quartic = 2.0 * sqrt(b) * sqrt(sqrt(log_gamma) * sqrt(b + 1.0) * M_SQRT2)
    return maximum(quartic, least_argument(b, log_gamma))


cdef inline vec greatest_optimal_argument(vec b, vec log_gamma) noexcept nogil:
    """A z with G(z) >= log gamma, from G >= (y - df)^2 / 4y."""
    cdef vec excess = 2.0 * fma(sqrt(log_gamma), M_SQRT2 * sqrt(fma(0.5, log_gamma, b)), log_gamma)
    return argument_bound(excess, b + 1.0)


cdef inline routine chi2_optimum(const Block* block) noexcept nogil:
    """(log gamma, df) -> the theta that minimises r, and r there. For log gamma > 0."""
    log_gamma, df = arguments(block)[:2]
    theta, critical = result(block, 0), result(block, 1)
    lower, upper, z, excess = scratch(block), scratch(block), scratch(block), scratch(block)
    cdef vec checked
    cdef Py_ssize_t i
    b = half_df(block, df)
    for i in range(block.count):
        checked = select(is_positive(at(log_gamma, i)), at(log_gamma, i), NAN)
        lower[i] = widen_down(least_optimal_argument(at(b, i), checked))
        upper[i] = widen_up(greatest_optimal_argument(at(b, i), checked))
    find_root(evidence_residual, block, varying(lower), varying(upper), inputs(b, log_gamma), z)
    call(critical_excess, block, inputs(varying(z), b), outputs(excess))
    for i in range(block.count):
        theta[i], critical[i] = noncentrality(z[i], at(b, i), excess[i]), at(df, i) + excess[i]


cdef inline vec cornish_fisher(vec z, vec df) noexcept nogil:
    """y - df at the normal quantile z, to order 1 / df."""
    cdef vec z2 = z * z, spread = M_SQRT2 * sqrt(df)
    cdef vec rest = z * (z2 - 7.0) / (9.0 * spread) - fma(fma(6, z2, 14), z2, -32) / (405.0 * df)
    return fma(z, spread, fma(2.0 / 3, z2 - 1.0, rest))


cdef inline routine vast_quantile_excess(const Block* block) noexcept nogil:
    """(log alpha, df) -> y - df, where y itself has too few digits to give it."""
    log_alpha, df = arguments(block)[:2]
    excess = result(block, 0)
    cdef Py_ssize_t i
    call(normal_ilogsf, block, inputs(log_alpha), outputs(excess))
    for i in range(block.count):
        excess[i] = cornish_fisher(excess[i], at(df, i))


cdef inline routine chi2_match(const Block* block) noexcept nogil:
    """(alpha, df) -> theta, log gamma and the critical value of the UMPBT of that size. theta is 0 if none exists."""
    alpha, df = arguments(block)[:2]
    theta, log_gamma, critical = result(block, 0), result(block, 1), result(block, 2)
    log_alpha, excess, log_bf = scratch(block), scratch(block), scratch(block)
    vast = masks(block)
    cdef Block expansion
    cdef Py_ssize_t i
    for i in range(block.count):
        log_alpha[i] = log(at(alpha, i))
    call(chi2_ilogsf, block, inputs(varying(log_alpha), df), outputs(critical))
    for i in range(block.count):
        excess[i] = critical[i] - at(df, i)
        vast[i] = greater(at(df, i), 1e9)  # that difference has lost four digits, and the expansion none
    bind(&expansion, block, inputs(varying(log_alpha), df), outputs(excess))
    run_where(vast_quantile_excess, &expansion, vast)
    call(maximum_at_excess, block, inputs(varying(excess), df), outputs(theta, log_gamma))
    # A p-value of exactly alpha must not reject by rounding, so gamma is the Bayes factor as computed
    # at the critical value, unless cancellation has left that under 11 digits.
    call(chi2_log_bf, block, inputs(varying(critical), df, varying(theta)), outputs(log_bf))
    for i in range(block.count):
        log_gamma[i] = select(less(fabs(log_bf[i] - log_gamma[i]), 1e-11 * log_gamma[i]), log_bf[i], log_gamma[i])
