# M(z) = E exp(z R), where R has the chi distribution on n = df + 1 degrees of freedom. It is a parabolic
# cylinder function (DLMF 12.5.1), and the t model's Bayes factor.
#
#     df >= EXPANSION_FROM      Olver's uniform expansion, for any z           (DLMF 12.10(v))
#     otherwise, z >= 0         the even and odd parts, two Kummer functions   (DLMF 12.7.12, 12.7.13)
#     otherwise                 recurrence in n down from the expansion, in which every term is positive
#
# Each method maps (df, z) to log M - max(z, 0)^2 / 2, and to the derivative of that unless it recurs.

from libc.math cimport M_SQRT2

from umpbt._kernels.generated.expansions cimport (
    CHI_LOG, CHI_LOG_ROWS, CHI_LOG_STARTS, CHI_SLOPE, CHI_SLOPE_ROWS, CHI_SLOPE_STARTS,
)
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport (
    VECTORS, add_output, bind2, bind3, derived, extent, get, put, read, run_where, shared, varying, written,
)
from umpbt._kernels.simd.elementary cimport exp, log1p_normal, log_normal
from umpbt._kernels.simd.parity cimport parity_series
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, copysign, fabs, fma, greater, less, mask, minimum, routine, select, splat, sqrt, vec,
)
from umpbt._kernels.special.gamma_ratio cimport log_rising
from umpbt._kernels.special.kummer cimport kummer

cdef enum:
    EXPANSION_FROM = 28  # even; also the length of the recurrence


cdef inline vec secant(vec tangent) noexcept nogil:
    """sqrt(1 + tangent^2) without overflow, for tangent >= 0."""
    return select(greater(tangent, 1e150), tangent, sqrt(fma(tangent, tangent, 1)))


cdef inline routine expanded_chi_mgf(const Block* block) noexcept nogil:
    """With N = df + 1/2, rho = z / 2 sqrt N, h = sqrt(1 + rho^2) and tau = rho / h, the two results are

        N (rho / (h + |rho|) + asinh rho) - log(h) / 2 + sum_k C_k(tau) / N^k,
        sqrt N (1 / (h + |rho|) + h sum_k q_k(tau) / (N h^2)^k).
    """
    cdef vec spread[VECTORS]  # 1 / sqrt N
    cdef vec rho[VECTORS]
    cdef vec cosine[VECTORS]  # 1 / h
    cdef vec size, h, scale, tau, fall, value
    cdef Py_ssize_t i
    for i in range(extent(block, 0)):
        spread[i] = splat(1) / sqrt(get(block, 0, i) + 0.5)
    for i in range(block.count):
        rho[i] = 0.5 * get(block, 1, i) * read(derived(spread, block, 0), i)
        size = fabs(rho[i])
        h = secant(size)
        cosine[i] = splat(1) / h
        put(block, 0, i, fma(size, size / (h + 1.0), size))  # h + |rho| - 1
    for i in range(block.count):
        fall = splat(1) / (written(block, 0, i) + 1.0)
        value = fma(rho[i], fall, copysign(log1p_normal(minimum(written(block, 0, i), 1e307)), rho[i]))
        put(block, 0, i, fma(get(block, 0, i) + 0.5, value, 0.5 * log_normal(cosine[i] + 1e-307)))
        put(block, 1, i, fall)
    for i in range(block.count):
        scale, tau = read(derived(spread, block, 0), i), rho[i] * cosine[i]
        value = parity_series(scale * scale, tau, CHI_LOG, CHI_LOG_STARTS, CHI_LOG_ROWS)
        put(block, 0, i, fma(value, scale * scale, written(block, 0, i)))
        size = scale * cosine[i]
        value = parity_series(size * size, tau, CHI_SLOPE, CHI_SLOPE_STARTS, CHI_SLOPE_ROWS)
        put(block, 1, i, fma(written(block, 1, i), (get(block, 0, i) + 0.5) * scale, value * size))


cdef inline routine recurrent_chi_mgf(const Block* block) noexcept nogil:
    """J_n = int r^(n-1) exp(z r - r^2 / 2) dr has n J_n = J_{n+2} - z J_{n+1}, and J_{n+1} / J_n = d log M / dz.

    Below z = -1e9 the Bayes factor's own -theta^2 / 2 swamps any further change.
    """
    cdef vec raised[VECTORS]
    cdef Block call
    cdef vec size, order, value, older, at_zero
    cdef Py_ssize_t i
    cdef int k
    for i in range(extent(block, 0)):
        raised[i] = get(block, 0, i) + <double>EXPANSION_FROM
    bind2(&call, block.count, derived(raised, block, 0), block.arg[1], block.out[0])
    add_output(&call, block.out[1])
    expanded_chi_mgf(&call)
    for i in range(block.count):
        size = minimum(-get(block, 1, i), 1e9)
        value, older, at_zero = size + written(block, 1, i), splat(1), splat(1)
        for k in range(EXPANSION_FROM, 1, -1):
            order = get(block, 0, i) + <double>k
            value, older = fma(size, value, order * older), value
            if k % 2 == 0:
                at_zero = at_zero * order
        put(block, 0, i, written(block, 0, i) + log_normal(value / at_zero))


cdef inline void kummer_part(const Block* block, double a, vec* x, vec* log_value, vec* slope) noexcept nogil:
    """log 1F1((df + a + 1/2) / 2; a; x) - x, and its derivative."""
    cdef vec c[VECTORS]
    cdef vec lower = splat(a)
    cdef Block call
    cdef Py_ssize_t i
    for i in range(extent(block, 0)):
        c[i] = 0.5 * (get(block, 0, i) - (a - 0.5))
    bind3(&call, block.count, shared(&lower), derived(c, block, 0), varying(x), log_value)
    add_output(&call, slope)
    kummer(&call)
    for i in range(block.count):
        slope[i] = read(derived(c, block, 0), i) / fma(slope[i], a, a)


cdef inline routine split_chi_mgf(const Block* block) noexcept nogil:
    """M = 1F1(n / 2; 1/2; z^2 / 2) + z E[R] 1F1((n + 1) / 2; 3/2; z^2 / 2). Where z^2 overflows, M ~ z^df e^(z^2/2)."""
    cdef vec mean[VECTORS]
    cdef vec x[VECTORS]
    cdef vec even[VECTORS]
    cdef vec odd[VECTORS]
    cdef vec even_slope[VECTORS]
    cdef vec odd_slope[VECTORS]
    cdef vec z, ratio, value, slope, beyond
    cdef Py_ssize_t i
    for i in range(extent(block, 0)):
        mean[i] = M_SQRT2 * exp(log_rising(fma(0.5, get(block, 0, i), 0.5), splat(0.5)))
    for i in range(block.count):
        z = minimum(get(block, 1, i), 1e150)
        x[i] = 0.5 * z * z
    kummer_part(block, 0.5, x, even, even_slope)
    kummer_part(block, 1.5, x, odd, odd_slope)
    for i in range(block.count):
        z = minimum(get(block, 1, i), 1e150)
        ratio = read(derived(mean, block, 0), i) * exp(odd[i] - even[i])
        value = even[i] + log1p_normal(z * ratio)
        slope = fma(z, even_slope[i], ratio * fma(z * z, odd_slope[i], 1)) / fma(z, ratio, 1)
        if any_lane(greater(get(block, 1, i), z)):
            beyond = select(greater(get(block, 1, i), z), get(block, 1, i) / z, 1)
            value, slope = fma(get(block, 0, i), log_normal(beyond), value), slope / beyond
        put(block, 0, i, value)
        put(block, 1, i, slope)


cdef inline routine chi_mgf(const Block* block) noexcept nogil:
    """(df, z) -> log M - max(z, 0)^2 / 2, and for z >= 0 its derivative. For df > 0, and finite z or NaN."""
    cdef mask expanded[VECTORS]
    cdef mask recurrent[VECTORS]
    cdef mask split[VECTORS]
    cdef Py_ssize_t i
    for i in range(block.count):
        expanded[i] = at_least(get(block, 0, i), <double>EXPANSION_FROM)
        recurrent[i] = ~expanded[i] & less(get(block, 1, i), 0)
        split[i] = ~(expanded[i] | recurrent[i])
    run_where(expanded_chi_mgf, block, expanded)
    run_where(recurrent_chi_mgf, block, recurrent)
    run_where(split_chi_mgf, block, split)
