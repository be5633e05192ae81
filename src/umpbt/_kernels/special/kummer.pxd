# Kummer's function in log space, as the sum of its positive terms:
#
#     1F1(a + c; a; x) = sum_k T_k,      T_k = (a + c)_k x^k / ((a)_k k!).        (DLMF 13.2.2)
#
#     the largest term has k <= SERIES_PEAK     every term, with a common denominator for each stride
#     beyond                                    the trapezoidal rule on T as a smooth function of k
#
# So time is bounded for any input. Each method also gives the excess 1F1(a + c; a; x) / 1F1(a + c; a + 1; x) - 1,
# which is sum T_k k / (a + k) over sum T_k a / (a + k) and so does not cancel.
#
# Where no excess is wanted, Kummer's transformation (DLMF 13.2.39) gives a series with a third fewer terms:
#
#     exp(-x) 1F1(a + c; a; x) = sum_k c (c - 1) ... (c - k + 1) x^k / ((a)_k k!).
#
# Beyond k = c its terms alternate. If x <= 4 c + a they also shrink, so that nothing cancels, and the first
# that is left out bounds the error.

from libc.float cimport DBL_EPSILON

from umpbt._kernels.simd.abi cimport Block, reserve
from umpbt._kernels.simd.block cimport (
    arguments, at, call, inputs, look_ahead, masks, outputs, reserve, result, run_either, run_where, scratch, varies,
    varying,
)
from umpbt._kernels.simd.elementary cimport divergence, exp, log1p_normal, log_normal
from umpbt._kernels.simd.polynomial cimport row_polynomial
from umpbt._kernels.simd.vector cimport (
    Output, any_lane, fabs, fma, greater, mask, maximum, minimum, routine, select, splat, sqrt, vec,
)
from umpbt._kernels.special.gamma cimport log_stirling_factor
from umpbt._kernels.special.gamma_ratio cimport log_rising

cdef enum:
    SERIES_PEAK = 128
    TERMS_PER_STRIDE = 8
    MOST_STRIDES = 64  # 1F1 needs 31
    TAYLOR_TERMS = 24  # of log T about its peak
    NODES_BELOW = 12  # the nodes span about nine standard deviations each way; the upper tail is the longer
    NODES_ABOVE = 13


cdef struct Sums:
    # Over k >= 1, of V_k = T_k a / (a + k) and of k V_k.
    vec plain, weighted


cdef inline Sums positive_series(vec a, vec c, vec x, vec w) noexcept nogil:
    """The sums for T_{k+1} / T_k = (a + c + k) (x + k w) / ((a + k) (k + 1)): 1F1 if w = 0, else 2F1."""
    cdef vec h = splat(1) / (a + 1.0)
    cdef vec upper = (a + c) * h, term = splat(1), below, denominator, plain, weighted
    cdef Sums sums = Sums(splat(0), splat(0))
    cdef double k = 0
    for _ in range(MOST_STRIDES):
        denominator, plain, weighted = splat(1), splat(0), splat(0)
        for _ in range(TERMS_PER_STRIDE):
            term = term * (fma(h, k, upper) * fma(w, k, x))
            below = fma(h, k * (k + 1), k + 1)
            k += 1
            plain, weighted = fma(plain, below, term), fma(weighted, below, term * k)
            denominator = denominator * below
        denominator = splat(1) / denominator
        term = term * denominator
        sums.plain, sums.weighted = fma(plain, denominator, sums.plain), fma(weighted, denominator, sums.weighted)
        # Later strides add under half a unit in the last place, so neighbours cannot change the bits.
        if not any_lane(greater(term * k, (DBL_EPSILON / 64) * sums.plain)):
            break
    return sums


cdef inline routine series_kummer(const Block* block) noexcept nogil:
    a, c, x = arguments(block)[:3]
    log_value, excess = result(block, 0), result(block, 1)
    cdef Sums* sums = <Sums*>reserve(block.workspace, block.count * sizeof(Sums))
    cdef vec weighted
    cdef Py_ssize_t i
    for i in range(block.count):
        sums[i] = positive_series(at(a, i), at(c, i), at(x, i), splat(0))
    for i in range(block.count):
        weighted = sums[i].weighted / at(a, i)
        excess[i] = weighted / (sums[i].plain + 1.0)
        log_value[i] = log1p_normal(sums[i].plain + weighted) - at(x, i)


cdef inline vec peak_offset(vec a, vec c, vec x) noexcept nogil:
    """k - x at the largest term, where k (a + k) = x (a + c + k)."""
    cdef vec half = 0.5 * a + 0.5 * x
    cdef vec share = x / half
    return c * share / (sqrt(fma(c / half, share, 1)) + 1.0)


cdef inline void add_log_gamma(vec* taylor, double sign, vec k, vec step, double shift) noexcept nogil:
    """Add the coefficients of n, n^2, ... in sign (log Gamma(k + shift + n step) - n step log k); shift is 0 or 1.

    They are those of Stirling's series, as far as 1 / 12k - 1 / 360k^3.
    """
    cdef vec inverse = splat(1) / k, power = splat(sign)
    cdef vec ratio = -step * inverse, cube = inverse * inverse * inverse, coefficient
    cdef int j
    for j in range(1, TAYLOR_TERMS + 1):
        power = power * ratio
        coefficient = fma(cube, -(j + 1) * (j + 2) / 720.0, fma(inverse, 1.0 / 12, (0.5 - shift) / j))
        if j > 1:
            coefficient = fma(k, 1.0 / (j * (j - 1)), coefficient)
        taylor[j - 1] = fma(power, coefficient, taylor[j - 1])


cdef inline vec log_kummer_term(vec a, vec c, vec x, vec offset) noexcept nogil:
    """log T_k - x at k = x + offset. The gamma functions are symmetric in c and k: pair the nearer ones."""
    cdef vec k = x + offset
    cdef vec lesser = minimum(c, k)
    cdef vec rising = log_rising(a + maximum(c, k), lesser) - log_rising(a, lesser)
    return rising - divergence(k, x, -offset) - log_stirling_factor(k)


cdef inline vec sampled_kummer(vec a, vec c, vec x, Output excess) noexcept nogil:
    """A step of 0.72 standard deviations of the bell that the terms form leaves an error of exp(-36)."""
    cdef vec[TAYLOR_TERMS] taylor
    cdef vec offset = peak_offset(a, c, x)
    cdef vec k = x + offset
    cdef vec step = 0.72 * sqrt(k / fma(k / (a + k), c / (a + c + k), 1))
    cdef vec relative = step / k, shifted = step / (a + k)
    cdef vec total = splat(0), plain = splat(0), weighted = splat(0), term
    cdef int n
    for n in range(TAYLOR_TERMS):
        taylor[n] = splat(0)
    add_log_gamma(taylor, 1, a + c + k, step, 0)
    add_log_gamma(taylor, -1, a + k, step, 0)
    add_log_gamma(taylor, -1, k, step, 1)
    for n in range(-NODES_BELOW, NODES_ABOVE + 1):
        term = exp(row_polynomial(splat(n), taylor, TAYLOR_TERMS) * <double>n)
        total = total + term
        term = term / fma(shifted, <double>n, 1)
        plain, weighted = plain + term, fma(term, fma(relative, <double>n, 1), weighted)
    excess[0] = k / a * (weighted / plain)
    return log_kummer_term(a, c, x, offset) + log_normal(total * step)


cdef inline routine peaked_kummer(const Block* block) noexcept nogil:
    a, c, x = arguments(block)[:3]
    log_value, excess = result(block, 0), result(block, 1)
    cdef Py_ssize_t i
    for i in range(block.count):
        log_value[i] = sampled_kummer(at(a, i), at(c, i), at(x, i), &excess[i])


cdef inline mask peaks_late(vec a, vec c, vec x) noexcept nogil:
    return greater(x * ((a + <double>SERIES_PEAK) + c), (a + <double>SERIES_PEAK) * <double>SERIES_PEAK)


cdef inline routine kummer(const Block* block) noexcept nogil:
    """(a, c, x) -> log 1F1(a + c; a; x) - x, and the excess. For a > 0, a + c > 0, and finite x >= 0 or NaN."""
    a, c, x = arguments(block)[:3]
    late = masks(block)
    cdef Py_ssize_t i
    for i in range(block.count):
        late[i] = peaks_late(at(a, i), at(c, i), at(x, i))
    run_either(peaked_kummer, series_kummer, block, late)


cdef inline vec stride_divisors(vec* divisor, vec a, const vec* count, const vec* pairs) noexcept nogil:
    """Fill in (a + k) (k + 1) for a stride, from each k + 1 and k (k + 1), and give 1 over their product."""
    cdef vec product
    cdef int j
    for j in range(TERMS_PER_STRIDE):
        divisor[j] = fma(a, count[j], pairs[j])
        product = product * divisor[j] if j else divisor[j]
    return splat(1) / product


cdef inline void sum_strides(const Block* block, bint one_a) noexcept nogil:
    """Each pass adds a stride to the vectors that are still open. A list of those spares the CPU a branch."""
    a, start, step = arguments(block)[:3]
    total = result(block, 0)
    last = scratch(block)  # the latest term, or 0 once that is negligible
    cdef Py_ssize_t* open_vectors = <Py_ssize_t*>scratch(block)
    cdef vec[TERMS_PER_STRIDE] count, pairs, divisor
    cdef vec inverse, factor, term, terms, scale
    cdef mask needed
    cdef double first = 0
    cdef Py_ssize_t i, place, kept, remaining = block.count
    cdef int j
    for i in range(block.count):
        open_vectors[i], total[i], last[i] = i, splat(0), splat(1)
    while remaining and first < MOST_STRIDES * TERMS_PER_STRIDE:
        kept = 0
        for j in range(TERMS_PER_STRIDE):
            count[j], pairs[j] = splat(first + j + 1), splat((first + j) * (first + j + 1))
        if one_a:
            inverse = stride_divisors(divisor, at(a, 0), count, pairs)
        for place in range(remaining):
            i = open_vectors[place]
            look_ahead(block)
            if not one_a:
                inverse = stride_divisors(divisor, at(a, i), count, pairs)
            term = terms = factor = fma(at(step, i), first, at(start, i))
            for j in range(1, TERMS_PER_STRIDE):
                factor = factor + at(step, i)
                term = term * factor
                terms = fma(terms, divisor[j], term)
            scale = last[i] * inverse
            term, terms = term * scale, fma(terms, scale, total[i])
            needed = greater(fabs(term), DBL_EPSILON * terms)
            total[i], last[i], open_vectors[kept] = terms, select(needed, term, 0), i
            kept += any_lane(needed)
        first, remaining = first + TERMS_PER_STRIDE, kept


cdef inline routine either_series(const Block* block) noexcept nogil:
    """(a, start, step) -> the sum of T_k over k >= 1, for T_{k+1} / T_k = (start + k step) / ((a + k) (k + 1)).

    Each call below is compiled apart, with its branches gone.
    """
    a = arguments(block)[0]
    if varies(a):
        sum_strides(block, False)
    else:
        sum_strides(block, True)


cdef inline routine late_log_kummer(const Block* block) noexcept nogil:
    a, c, x = arguments(block)[:3]
    excess = scratch(block)
    call(peaked_kummer, block, inputs(a, c, x), outputs(result(block, 0), excess))


cdef inline routine log_kummer(const Block* block) noexcept nogil:
    """The first result of `kummer` alone, for c > 0 and a <= 1e12. Both series share a loop, and need no sorting."""
    a, c, x = arguments(block)[:3]
    log_value = result(block, 0)
    start, step = scratch(block), scratch(block)
    late = masks(block)
    cdef vec early
    cdef mask plain
    cdef Py_ssize_t i
    for i in range(block.count):
        late[i] = peaks_late(at(a, i), at(c, i), at(x, i))
        plain = greater(at(x, i), fma(4, at(c, i), 0.5 * at(a, i)))  # near x = a the terms would shrink too slowly
        early = select(late[i], 0, at(x, i))
        start[i], step[i] = early * select(plain, at(a, i) + at(c, i), at(c, i)), select(plain, early, -early)
    call(either_series, block, inputs(a, varying(start), varying(step)), outputs(log_value))
    for i in range(block.count):
        log_value[i] = log1p_normal(log_value[i]) - maximum(step[i], 0)
    run_where(late_log_kummer, block, late)
