# The terms of Gunel and Dickey's Bayes factors for a two-way table.
#
# Add the concentration a to each count y. The cells z then have row sums R, column sums C and the total N. Each
# log Gamma is split into x log x - x, with x one of those four, and a small rest. The large parts add up to
#
#     sum of z log(z N / (R C)) = sum of D(z, R C / N),
#
# where D is the Poisson divergence, so nothing cancels as the counts grow. nu is as in dirichlet.pxd.

from libc.math cimport M_LN2, NAN

from umpbt._kernels.priors.dirichlet cimport nu
from umpbt._kernels.simd.abi cimport PATIENCE, Block
from umpbt._kernels.simd.block cimport arguments, at, interrupted, result
from umpbt._kernels.simd.elementary cimport divergence, is_positive, log, logaddexp
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, at_most, equal, exponent, fma, greater, ldexp, mask, minimum, routine, select, splat, vec,
)

cdef enum:
    MOST_STEPS = 1000000  # from one 2x2 table to the others with its margins


cdef inline vec leading_half(vec x) noexcept nogil:
    """x to 26 bits, by Veltkamp's split with 2^27 + 1. The product of two such numbers is exact."""
    cdef vec spread = 134217729.0 * x
    return spread - (spread - x)


cdef inline routine gunel_dickey_cell(const Block* block) noexcept nogil:
    """(y, a, R / N, C) -> D(z, R C / N) + nu(z).

    The sum of D is stationary in R / N and C, so their rounding is harmless. That of their product would not be.
    """
    y, a, share, column = arguments(block)[:4]
    term = result(block, 0)
    cdef vec u, v, u_high, v_high, gap
    cdef Py_ssize_t i
    for i in range(block.count):
        u, v = at(share, i), at(column, i)
        u_high, v_high = leading_half(u), leading_half(v)
        gap = ((u_high * v_high - at(y, i)) - at(a, i)) + fma(u_high, v - v_high, (u - u_high) * v)
        term[i] = divergence(at(y, i) + at(a, i), u * v, gap)
    for i in range(block.count):
        term[i] += nu(at(y, i) + at(a, i))


cdef inline routine gunel_dickey_margin(const Block* block) noexcept nogil:
    """(s, k) -> log Gamma(s) - (x log x - x), where x = s + k is the margin of z."""
    s, k = arguments(block)[:2]
    term = result(block, 0)
    cdef vec x
    cdef Py_ssize_t i
    for i in range(block.count):
        x = at(s, i) + at(k, i)
        term[i] = divergence(at(s, i), x, at(k, i)) - at(k, i) * log(x)
    for i in range(block.count):
        term[i] += nu(at(s, i))


cdef inline vec pair_growth(vec excess, vec y1, vec y2) noexcept nogil:
    """By what share the weight grows as two counts reach y1 and y2: (1 + excess / y1) (1 + excess / y2) - 1."""
    return excess * ((y1 + y2) + excess) / (y1 * y2)


cdef inline vec log_weight_onward(vec rising1, vec rising2, vec falling1, vec falling2, vec excess) noexcept nogil:
    """The log of the weights, relative to this table's, of those reached by moving counts to one diagonal."""
    cdef vec weight = splat(1), total = splat(0), halvings = splat(0), gain, loss, shift
    cdef mask moving = at_least(minimum(falling1, falling2), 1)
    while any_lane(moving):
        rising1, rising2 = rising1 + 1.0, rising2 + 1.0
        gain, loss = pair_growth(excess, rising1, rising2), pair_growth(excess, falling1, falling2)
        weight = select(moving, fma(weight, (gain - loss) / (loss + 1.0), weight), 0)
        total += weight
        if any_lane(greater(total, 1e200)):
            shift = select(greater(total, 1e200), exponent(total), 0)
            weight, total, halvings = ldexp(weight, -shift), ldexp(total, -shift), halvings + shift
        falling1, falling2 = falling1 - 1.0, falling2 - 1.0
        moving &= at_least(minimum(falling1, falling2), 1) & greater(weight, 1e-200)  # so low, it never recovers
    return fma(halvings, M_LN2, log(total))


cdef inline routine log_table_weights(const Block* block) noexcept nogil:
    """(y11, y12, y21, y22, a) -> the log of the weight of all 2x2 tables with these margins, relative to this one's.

    A table's weight is the product of Gamma(y + a) / y! over its cells. With a = 1 they need only be counted.
    """
    y11, y12, y21, y22, a = arguments(block)[:5]
    value = result(block, 0)
    cdef vec steps, excess, up, down
    cdef mask walks
    cdef Py_ssize_t i
    for i in range(block.count):
        up, down, excess = minimum(at(y12, i), at(y21, i)), minimum(at(y11, i), at(y22, i)), at(a, i) - 1.0
        steps = up + down
        walks = at_least(minimum(up, down), 0) & at_most(steps, <double>MOST_STEPS) & is_positive(at(a, i))
        walks &= ~equal(excess, 0)
        value[i] = select(equal(excess, 0), log(steps + 1.0), NAN)
        if any_lane(walks):
            if any_lane(greater(steps, 1000)) and interrupted(block, PATIENCE):
                return
            up = log_weight_onward(at(y11, i), at(y22, i), select(walks, at(y12, i), 0), at(y21, i), excess)
            down = log_weight_onward(at(y12, i), at(y21, i), select(walks, at(y11, i), 0), at(y22, i), excess)
            value[i] = select(walks, logaddexp(logaddexp(splat(0), up), down), value[i])
