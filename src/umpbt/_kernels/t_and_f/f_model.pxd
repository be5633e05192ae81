# The F model. With a = dfn / 2, c = dfd / 2, u = a F / (a F + c) and x = theta u / 2,
#
#     log g(F, theta) = (log 1F1(a + c; a; x) - x) - theta (1 - u) / 2.
#
# At the UMPBT, theta is the maximum-likelihood estimate at the critical value. That makes F - 1 equal to
# Kummer's excess at x, and theta (1 - u) / 2 = x c / (a F). So one root in x fixes the design.

from libc.math cimport INFINITY, NAN

from umpbt._kernels.chi2.factor cimport greatest_argument
from umpbt._kernels.chi2.tail cimport shape_of
from umpbt._kernels.roots.bracket cimport find_positive_root
from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport VECTORS, add_input, add_output, bind3, get, output, put, varying, written
from umpbt._kernels.simd.elementary cimport is_finite, is_positive, log
from umpbt._kernels.simd.vector cimport (
    at_least, at_most, equal, fabs, fma, less, mask, maximum, minimum, routine, select, sqrt, vec,
)
from umpbt._kernels.special.kummer cimport kummer
from umpbt._kernels.t_and_f.tail cimport Shares, f_quantile, odds_per_f, shares


cdef inline void kummer_of_df(const Block* block, Column x, void* log_value, void* excess) noexcept nogil:
    """Kummer's function for the degrees of freedom in inputs 1 and 2."""
    cdef vec a[VECTORS]
    cdef vec c[VECTORS]
    cdef Block call
    bind3(&call, block.count, shape_of(a, block, 1), shape_of(c, block, 2), x, log_value)
    add_output(&call, excess)
    kummer(&call)


cdef inline routine f_log_bf(const Block* block) noexcept nogil:
    """(f, dfn, dfd, theta) -> log g."""
    cdef vec x[VECTORS]
    cdef vec rest[VECTORS]
    cdef vec excess[VECTORS]
    cdef vec f, mean
    cdef Shares share
    cdef Py_ssize_t i
    for i in range(block.count):
        f, mean = get(block, 0, i), get(block, 3, i)
        mean = select(at_least(f, 0) & at_least(mean, 0) & is_finite(mean), 0.5 * mean, NAN)
        share = shares(f * odds_per_f(get(block, 1, i), get(block, 2, i)))
        x[i], rest[i] = mean * share.part, mean * share.rest
    kummer_of_df(block, varying(x), block.out[0], excess)
    for i in range(block.count):
        put(block, 0, i, written(block, 0, i) - rest[i])


cdef inline vec boundary_error(vec log_bf, vec log_gamma, vec size) noexcept nogil:
    """log g - log gamma, in units of its rounding noise; `size` is that of log g where theta is small."""
    cdef vec error = (log_bf - log_gamma) / (fabs(log_gamma) + minimum(size, 1) + 1e-300)
    return minimum(maximum(error, -1e100), 1e100)


cdef inline routine f_boundary_residual(const Block* block) noexcept nogil:
    """(f, dfn, dfd, theta, log gamma)."""
    cdef Py_ssize_t i
    f_log_bf(block)
    for i in range(block.count):
        put(block, 0, i, boundary_error(written(block, 0, i), get(block, 4, i), get(block, 3, i)))


cdef inline routine f_boundary(const Block* block) noexcept nogil:
    """(theta, dfn, dfd, log gamma) -> r(theta): 0 if g always exceeds gamma, and infinite if it never does."""
    cdef vec guess[VECTORS]
    cdef Block call
    cdef vec theta, dfn, z, nought
    cdef mask everywhere
    cdef Py_ssize_t i
    for i in range(block.count):
        theta, dfn = get(block, 0, i), get(block, 1, i)
        z = greatest_argument(0.5 * dfn, fma(0.5, theta, get(block, 3, i)))
        guess[i] = select(is_positive(theta), 0.5 * z / theta * (z / dfn), NAN)
    bind3(&call, block.count, varying(guess), block.arg[1], block.arg[2], block.out[0])
    add_input(&call, block.arg[0])
    add_input(&call, block.arg[3])
    find_positive_root(f_boundary_residual, &call)
    for i in range(block.count):
        theta, nought = get(block, 0, i), 0.0 * odds_per_f(get(block, 1, i), get(block, 2, i))  # NaN for a bad df
        everywhere = is_positive(theta) & at_most(fma(2, get(block, 3, i), theta), 0)
        put(block, 0, i, select(everywhere, nought, written(block, 0, i)))


cdef inline vec missing_mean(const Block* block, Py_ssize_t i, vec x, vec f) noexcept nogil:
    """theta (1 - u) / 2, for the degrees of freedom in inputs 1 and 2."""
    return x / f / odds_per_f(get(block, 1, i), get(block, 2, i))


cdef inline routine f_excess_residual(const Block* block) noexcept nogil:
    """(x, dfn, dfd, F - 1)."""
    cdef vec log_value[VECTORS]
    cdef Py_ssize_t i
    kummer_of_df(block, block.arg[0], log_value, block.out[0])
    for i in range(block.count):
        put(block, 0, i, written(block, 0, i) / get(block, 3, i) - 1.0)


cdef inline routine f_evidence_residual(const Block* block) noexcept nogil:
    """(x, dfn, dfd, log gamma)."""
    cdef vec excess[VECTORS]
    cdef vec log_bf
    cdef Py_ssize_t i
    kummer_of_df(block, block.arg[0], block.out[0], excess)
    for i in range(block.count):
        log_bf = written(block, 0, i) - missing_mean(block, i, get(block, 0, i), excess[i] + 1.0)
        put(block, 0, i, 0.5 * (log_bf / get(block, 3, i) - 1.0))


cdef inline routine f_optimum(const Block* block) noexcept nogil:
    """(log gamma, dfn, dfd) -> the theta that minimises r, and r there. For log gamma > 0.

    The guess is from log gamma = I theta^2 / 2, with the information I = c / (4 (a + 1) (a + c)) at F = 1.
    It stands where gamma is so near 1 that log g is lost to cancellation.
    """
    cdef vec guess[VECTORS]
    cdef vec x[VECTORS]
    cdef Block call
    cdef vec level, dfn, dfd, mean
    cdef Py_ssize_t i
    for i in range(block.count):
        level, dfn, dfd = get(block, 0, i), get(block, 1, i), get(block, 2, i)
        mean = fma(sqrt(level), sqrt((dfn + 2.0) * (dfn / dfd + 1.0)), level)
        guess[i] = mean * shares(fma(2, mean, dfn) / dfd).part
        guess[i] = select(is_positive(level) & is_positive(odds_per_f(dfn, dfd)), guess[i], NAN)
    bind3(&call, block.count, varying(guess), block.arg[1], block.arg[2], x)
    add_input(&call, block.arg[0])
    find_positive_root(f_evidence_residual, &call)
    for i in range(block.count):
        x[i] = select(less(get(block, 0, i), 1e-15), guess[i], x[i])
    kummer_of_df(block, varying(x), block.out[0], block.out[1])
    for i in range(block.count):
        put(block, 1, i, written(block, 1, i) + 1.0)
        put(block, 0, i, 2.0 * (x[i] + missing_mean(block, i, x[i], written(block, 1, i))))


cdef inline routine f_maximum(const Block* block) noexcept nogil:
    """(f, dfn, dfd) -> the theta that maximises g(f, theta), and log g there. Both are 0 for f <= 1.

    Where that theta overflows, log g is given as infinite, which is still a bound.
    """
    cdef vec guess[VECTORS]
    cdef vec excess[VECTORS]
    cdef vec x[VECTORS]
    cdef Block call
    cdef vec f, dfn
    cdef mask vast
    cdef Py_ssize_t i
    for i in range(block.count):
        f, dfn = get(block, 0, i), get(block, 1, i)
        excess[i] = select(is_positive(f - 1.0), f - 1.0, NAN)
        guess[i] = 0.5 * dfn * excess[i] * shares(f * odds_per_f(dfn, get(block, 2, i))).part
    bind3(&call, block.count, varying(guess), block.arg[1], block.arg[2], x)
    add_input(&call, varying(excess))
    find_positive_root(f_excess_residual, &call)
    for i in range(block.count):
        f = get(block, 0, i)
        x[i] = select(at_most(f, 1), 0, x[i])
        put(block, 0, i, 2.0 * (x[i] + missing_mean(block, i, x[i], maximum(f, 1))))
    bind3(&call, block.count, block.arg[0], block.arg[1], block.arg[2], block.out[1])
    add_input(&call, output(block, 0))
    f_log_bf(&call)
    for i in range(block.count):
        vast = equal(written(block, 0, i), INFINITY) | equal(get(block, 0, i), INFINITY)
        put(block, 1, i, select(vast, INFINITY, written(block, 1, i)))


cdef inline routine f_match(const Block* block) noexcept nogil:
    """(alpha, dfn, dfd) -> theta, log gamma and the critical value at that size. theta is 0 if no UMPBT exists."""
    cdef vec log_alpha[VECTORS]
    cdef Block call
    cdef Py_ssize_t i
    for i in range(block.count):
        log_alpha[i] = select(less(get(block, 0, i), 1), log(get(block, 0, i)), NAN)
    bind3(&call, block.count, varying(log_alpha), block.arg[1], block.arg[2], block.out[2])
    f_quantile(&call)
    bind3(&call, block.count, output(block, 2), block.arg[1], block.arg[2], block.out[0])
    add_output(&call, block.out[1])
    f_maximum(&call)
