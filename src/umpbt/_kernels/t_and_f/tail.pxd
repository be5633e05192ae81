# The central F and t tails, and the F quantile. With a = dfn / 2 and c = dfd / 2, the share
# u = a F / (a F + c) has the beta distribution of shapes a and c; and t^2 is F on 1 and df.

from libc.math cimport M_LN2, NAN

from umpbt._kernels.chi2.tail cimport shape_of
from umpbt._kernels.roots.bracket cimport find_positive_root
from umpbt._kernels.simd.abi cimport Block, Column
from umpbt._kernels.simd.block cimport VECTORS, add_input, add_output, bind3, get, put, shared, varying, written
from umpbt._kernels.simd.elementary cimport log, log1mexp
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, at_most, fabs, fma, greater, less, mask, minimum, routine, select, splat, sqrt, vec,
)
from umpbt._kernels.special.beta_tail cimport beta_tail


cdef struct Shares:
    vec part, rest  # u and 1 - u, each with a small relative error


cdef inline mask is_numerator_df(vec df) noexcept nogil:
    """Beyond these limits a tail near 1, or log g, would lose too many digits to cancellation."""
    return at_least(df, 0.1) & at_most(df, 1e12)


cdef inline mask is_denominator_df(vec df) noexcept nogil:
    return at_least(df, 0.1) & at_most(df, 1e100)


cdef inline Shares shares(vec odds) noexcept nogil:
    cdef vec rest = splat(1) / (odds + 1.0)
    return Shares(select(greater(odds, 1), 1.0 - rest, odds * rest), rest)


cdef inline vec odds_per_f(vec dfn, vec dfd) noexcept nogil:
    """a / c, or NaN outside the domain."""
    return select(is_numerator_df(dfn) & is_denominator_df(dfd), dfn / dfd, NAN)


cdef inline vec t_tangent(vec t, vec df) noexcept nogil:
    """|t| / sqrt df, whose square is the odds; NaN outside the domain."""
    return select(is_denominator_df(df), fabs(t) / sqrt(df), NAN)


cdef inline routine upper_beta_tail(const Block* block) noexcept nogil:
    """(a, c, p, q) -> the log tail above the odds p q, and its elasticity. Beyond float64 the tail is odds^-c."""
    cdef vec part[VECTORS]
    cdef vec rest[VECTORS]
    cdef vec upper = splat(1), p, q, beyond
    cdef double far = 1e290
    cdef Shares share
    cdef Block call
    cdef Py_ssize_t i
    for i in range(block.count):
        share = shares(minimum(get(block, 2, i) * get(block, 3, i), far))
        part[i], rest[i] = share.part, share.rest
    bind3(&call, block.count, block.arg[0], block.arg[1], varying(part), block.out[0])
    add_input(&call, varying(rest))
    add_input(&call, shared(&upper))
    add_output(&call, block.out[1])
    beta_tail(&call)
    for i in range(block.count):
        p, q = get(block, 2, i), get(block, 3, i)
        if any_lane(greater(p * q, far)):
            beyond = select(greater(p * q, far), log(p * (1 / far)) + log(q), 0)
            put(block, 0, i, fma(-beyond, get(block, 1, i), written(block, 0, i)))


cdef inline void tail_at_odds(Py_ssize_t count, Column a, Column c, Column p, Column q, void* out) noexcept nogil:
    cdef vec elasticity[VECTORS]
    cdef Block call
    bind3(&call, count, a, c, p, out)
    add_input(&call, q)
    add_output(&call, elasticity)
    upper_beta_tail(&call)


cdef inline routine f_logsf(const Block* block) noexcept nogil:
    """(f, dfn, dfd) -> log P(F > f)."""
    cdef vec a[VECTORS]
    cdef vec c[VECTORS]
    cdef vec scale[VECTORS]
    cdef Py_ssize_t i
    for i in range(block.count):
        scale[i] = select(at_least(get(block, 0, i), 0), odds_per_f(get(block, 1, i), get(block, 2, i)), NAN)
    tail_at_odds(block.count, shape_of(a, block, 1), shape_of(c, block, 2), block.arg[0], varying(scale), block.out[0])


cdef inline routine t_logsf(const Block* block) noexcept nogil:
    """(t, df, side) -> log P(T > t) if side is 1, log P(T < t) if -1, and log P(|T| > |t|) if 0."""
    cdef vec c[VECTORS]
    cdef vec tangent[VECTORS]
    cdef vec a = splat(0.5), t, side, halvings, value
    cdef mask inward
    cdef Py_ssize_t i
    for i in range(block.count):
        t = get(block, 0, i)
        tangent[i] = t_tangent(select(greater(fabs(t), 1e307), 0.25 * t, t), get(block, 1, i))  # so as not to overflow
    tail_at_odds(block.count, shared(&a), shape_of(c, block, 1), varying(tangent), varying(tangent), block.out[0])
    for i in range(block.count):
        t, side = get(block, 0, i), get(block, 2, i)
        halvings = fabs(side) + select(greater(fabs(t), 1e307), 2.0 * get(block, 1, i), 0)
        value, inward = fma(halvings, -M_LN2, written(block, 0, i)), less(side * t, 0)
        put(block, 0, i, select(inward, log1mexp(value), value) if any_lane(inward) else value)


cdef inline routine quantile_residual(const Block* block) noexcept nogil:
    """(f, dfn, dfd, log p) -> log P(F > f) / log p - 1, damped since the tail's last digit is noise."""
    cdef Py_ssize_t i
    f_logsf(block)
    for i in range(block.count):
        put(block, 0, i, 0.5 * (written(block, 0, i) / get(block, 3, i) - 1.0))


cdef inline routine f_quantile(const Block* block) noexcept nogil:
    """(log p, dfn, dfd) -> the f with P(F > f) = p, for 0 < p < 1."""
    cdef vec guess[VECTORS]
    cdef Block call
    cdef vec level
    cdef Py_ssize_t i
    for i in range(block.count):
        level = -get(block, 0, i) * (splat(2) / get(block, 1, i) + splat(2) / get(block, 2, i))
        guess[i] = fma(0.5, level, sqrt(level) + 1.0)
    bind3(&call, block.count, varying(guess), block.arg[1], block.arg[2], block.out[0])
    add_input(&call, block.arg[0])
    find_positive_root(quantile_residual, &call)
