# The chi-squared UMPBT. At the minimum of r, theta is the maximum-likelihood estimate at the critical
# value y, and gamma is the likelihood ratio there. In terms of z = sqrt(theta y), with b = df / 2,
#
#     y - df = z I_{b+1}(z) / I_b(z),       log gamma = G(z) = L(z) - theta / 2.
#
# Both rise with z, so either threshold fixes the design through one root.

from libc.math cimport M_SQRT2, NAN

from umpbt._kernels.chi2.factor cimport chi2_log_bf, least_argument
from umpbt._kernels.chi2.tail cimport chi2_ilogsf, shape_of
from umpbt._kernels.roots.brent cimport find_root, widen_down, widen_up
from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport (
    VECTORS, add_input, add_output, bind2, bind3, get, output, put, read, run_either, run_where, varying, written,
)
from umpbt._kernels.simd.elementary cimport is_positive, log
from umpbt._kernels.simd.vector cimport (
    at_least, fabs, fma, greater, less, mask, maximum, routine, select, splat, sqrt, vec,
)
from umpbt._kernels.special.bessel cimport iv_ratio, log_0f1
from umpbt._kernels.special.normal cimport normal_ilogsf

cdef enum:
    RAYLEIGH_TERMS = 12


cdef inline routine critical_excess(const Block* block) noexcept nogil:
    """(z, b) -> y - df."""
    cdef Block call
    cdef Py_ssize_t i
    bind2(&call, block.count, block.arg[1], block.arg[0], block.out[0])
    iv_ratio(&call)
    for i in range(block.count):
        put(block, 0, i, get(block, 0, i) * written(block, 0, i))


cdef inline vec noncentrality(vec z, vec b, vec excess) noexcept nogil:
    """theta = z^2 / y."""
    return z * (0.5 * z / fma(0.5, excess, b))


cdef inline routine direct_evidence(const Block* block) noexcept nogil:
    cdef vec excess[VECTORS]
    cdef Block call
    cdef Py_ssize_t i
    bind2(&call, block.count, block.arg[0], block.arg[1], excess)
    critical_excess(&call)
    bind3(&call, block.count, block.arg[1], block.arg[0], block.arg[0], block.out[0])
    log_0f1(&call)
    for i in range(block.count):
        put(block, 0, i, fma(-0.5, noncentrality(get(block, 0, i), get(block, 1, i), excess[i]), written(block, 0, i)))


cdef inline vec rayleigh_ratio(vec z, vec b) noexcept nogil:
    """rho = z^2 / (4 b (b + 1)). G is about rho L / 2, so L - theta / 2 cancels where rho is small."""
    return (0.5 * z / b) * (0.5 * z / (b + 1.0))


cdef inline routine series_evidence(const Block* block) noexcept nogil:
    """G = (z^2 / 4b) sum_{n >= 2} (1 - 1/n) c_n (-rho)^(n - 2) rho.

    The c_n are scaled Rayleigh sums of the Bessel zeros. L's Riccati equation gives c_1 = 1 and
    c_n = (b + 1) / (b + n - 1) sum_k c_k c_{n-k}.
    """
    cdef vec c[RAYLEIGH_TERMS + 1]
    cdef vec z, b, rho, total
    cdef Py_ssize_t i
    cdef int n, k
    for i in range(block.count):
        z, b = get(block, 0, i), get(block, 1, i)
        c[1] = splat(1)
        for n in range(2, RAYLEIGH_TERMS + 1):
            total = splat(0)
            for k in range(1, n):
                total = fma(c[k], c[n - k], total)
            c[n] = total * ((b + 1.0) / (b + <double>(n - 1)))
        rho, total = rayleigh_ratio(z, b), splat(0)
        for n in range(RAYLEIGH_TERMS, 1, -1):
            total = fma(total, -rho, c[n] * (1 - 1.0 / n))
        put(block, 0, i, total * rho * (0.25 * z / b * z))


cdef inline routine evidence(const Block* block) noexcept nogil:
    """(z, b) -> G(z)."""
    cdef mask cancels[VECTORS]
    cdef Py_ssize_t i
    for i in range(block.count):
        cancels[i] = less(rayleigh_ratio(get(block, 0, i), get(block, 1, i)), 0.01)
    run_either(series_evidence, direct_evidence, block, cancels)


cdef inline void relative_to_target(const Block* block) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, written(block, 0, i) / get(block, 2, i) - 1.0)


cdef inline routine excess_residual(const Block* block) noexcept nogil:
    critical_excess(block)
    relative_to_target(block)


cdef inline routine evidence_residual(const Block* block) noexcept nogil:
    evidence(block)
    relative_to_target(block)


cdef inline vec argument_bound(vec excess, vec order) noexcept nogil:
    """The z with z^2 = excess (excess + 2 order).

    By Amos's bounds on the Bessel ratio (Math. Comp. 28, 1974), the z that gives this y - df lies
    between the values for order = b + 1/2 and order = b + 1.
    """
    return M_SQRT2 * sqrt(excess) * sqrt(fma(0.5, excess, order))


cdef inline routine maximum_at_excess(const Block* block) noexcept nogil:
    """(y - df, df) -> the theta that maximises g(y, theta), and log g there. Both are 0 for y <= df."""
    cdef vec b[VECTORS]
    cdef vec lower[VECTORS]
    cdef vec upper[VECTORS]
    cdef vec z[VECTORS]
    cdef Column shape = shape_of(b, block, 1)
    cdef Block call
    cdef vec excess, df, limit
    cdef mask interior
    cdef Py_ssize_t i
    for i in range(block.count):
        lower[i] = widen_down(argument_bound(get(block, 0, i), read(shape, i) + 0.5))
        upper[i] = widen_up(argument_bound(get(block, 0, i), read(shape, i) + 1.0))
    bind3(&call, block.count, varying(lower), varying(upper), shape, z)
    add_input(&call, block.arg[0])
    find_root(excess_residual, &call)
    bind2(&call, block.count, varying(z), shape, block.out[1])
    evidence(&call)
    for i in range(block.count):
        excess, df = get(block, 0, i), get(block, 1, i)
        interior = is_positive(df) & is_positive(excess)
        limit = select(is_positive(df) & at_least(excess, -df), maximum(excess, 0), NAN)
        put(block, 0, i, select(interior, noncentrality(z[i], read(shape, i), excess), limit))
        put(block, 1, i, select(interior, written(block, 1, i), limit))


cdef inline routine chi2_maximum(const Block* block) noexcept nogil:
    """(y, df) -> the same."""
    cdef vec excess[VECTORS]
    cdef Block call = block[0]
    cdef Py_ssize_t i
    for i in range(block.count):
        excess[i] = select(at_least(get(block, 0, i), 0), get(block, 0, i) - get(block, 1, i), NAN)
    call.arg[0] = varying(excess)
    maximum_at_excess(&call)


cdef inline routine chi2_optimum(const Block* block) noexcept nogil:
    """(log gamma, df) -> the theta that minimises r, and r there. For log gamma > 0.

    The bracket follows from G <= z^4 / (32 b^2 (b + 1)), G <= L, and G >= (y - df)^2 / 4y.
    """
    cdef vec b[VECTORS]
    cdef vec lower[VECTORS]
    cdef vec upper[VECTORS]
    cdef vec z[VECTORS]
    cdef Column shape = shape_of(b, block, 1)
    cdef Block call
    cdef vec level, order, root
    cdef Py_ssize_t i
    for i in range(block.count):
        level, order = select(is_positive(get(block, 0, i)), get(block, 0, i), NAN), read(shape, i)
        root = 2.0 * sqrt(order) * sqrt(sqrt(level) * sqrt(order + 1.0) * M_SQRT2)
        lower[i] = widen_down(maximum(root, least_argument(order, level)))
        root = 2.0 * fma(sqrt(level), M_SQRT2 * sqrt(fma(0.5, level, order)), level)
        upper[i] = widen_up(argument_bound(root, order + 1.0))
    bind3(&call, block.count, varying(lower), varying(upper), shape, z)
    add_input(&call, block.arg[0])
    find_root(evidence_residual, &call)
    bind2(&call, block.count, varying(z), shape, block.out[1])
    critical_excess(&call)
    for i in range(block.count):
        put(block, 0, i, noncentrality(z[i], read(shape, i), written(block, 1, i)))
        put(block, 1, i, get(block, 1, i) + written(block, 1, i))


cdef inline routine vast_quantile_excess(const Block* block) noexcept nogil:
    """(log alpha, df) -> y - df by Cornish and Fisher's expansion, where y itself has too few digits to give it."""
    cdef vec z, z2, spread, rest
    cdef Py_ssize_t i
    normal_ilogsf(block)
    for i in range(block.count):
        z, spread = written(block, 0, i), M_SQRT2 * sqrt(get(block, 1, i))
        z2 = z * z
        rest = z * (z2 - 7.0) / (9.0 * spread) - fma(fma(6, z2, 14), z2, -32) / (405.0 * get(block, 1, i))
        put(block, 0, i, fma(z, spread, fma(2.0 / 3, z2 - 1.0, rest)))


cdef inline routine chi2_match(const Block* block) noexcept nogil:
    """(alpha, df) -> theta, log gamma and the critical value of the UMPBT of that size. theta is 0 if none exists."""
    cdef vec scratch[VECTORS]
    cdef vec excess[VECTORS]
    cdef mask vast[VECTORS]
    cdef Column critical = output(block, 2)
    cdef Block call
    cdef vec log_gamma
    cdef Py_ssize_t i
    for i in range(block.count):
        scratch[i] = log(get(block, 0, i))
    bind2(&call, block.count, varying(scratch), block.arg[1], block.out[2])
    chi2_ilogsf(&call)
    for i in range(block.count):
        excess[i], vast[i] = read(critical, i) - get(block, 1, i), greater(get(block, 1, i), 1e9)
    call.out[0] = <double*>excess
    run_where(vast_quantile_excess, &call, vast)
    bind2(&call, block.count, varying(excess), block.arg[1], block.out[0])
    add_output(&call, block.out[1])
    maximum_at_excess(&call)
    # A p-value of exactly alpha must not reject by rounding, so gamma is the Bayes factor as computed
    # at the critical value, unless cancellation has spoilt that.
    bind3(&call, block.count, critical, block.arg[1], output(block, 0), scratch)
    chi2_log_bf(&call)
    for i in range(block.count):
        log_gamma = written(block, 1, i)
        put(block, 1, i, select(less(fabs(scratch[i] - log_gamma), 1e-11 * log_gamma), scratch[i], log_gamma))
