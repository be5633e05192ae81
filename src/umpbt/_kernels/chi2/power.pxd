# The upper tail Q of the non-central chi-squared distribution. With a = df / 2, m = theta / 2, x = y / 2
# and S = sqrt(a^2 + 4 m x), the curvature at the saddle point of the inversion integral:
#
#     S >= CONTOUR_FROM       the midpoint rule on that integral, with the same nodes for any S
#     x < a + m - 1           the Poisson mixture of gamma tails, summed for 1 - Q
#     otherwise               the same mixture, summed for Q
#
# Against mpmath the relative error is under 1e-14 (1 - log Q).

from libc.float cimport DBL_EPSILON
from libc.math cimport M_1_PI, M_PI, NAN

from umpbt._kernels.chi2.tail cimport halved
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport VECTORS, add_output, bind3, get, put, run_where, shared, varying, written
from umpbt._kernels.simd.elementary cimport exp, hypot, is_finite, is_positive, log1p, log_shortfall, nearest
from umpbt._kernels.simd.polynomial cimport circular_series
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, equal, fabs, fma, greater, less, mask, maximum, minimum, routine, select, splat, sqrt, vec,
)
from umpbt._kernels.special.gamma cimport log_poisson
from umpbt._kernels.special.gamma_tail cimport gamma_tail

cdef enum:
    CONTOUR_FROM = 64
    NODES = 16
    MIXTURE_STRIDE = 4  # terms between tests of convergence
    MIXTURE_STRIDES = 40  # S < CONTOUR_FROM needs about 100 terms at most


cdef inline vec mixture_sum(vec u, vec v, vec p, vec p_start, vec q, vec q_start) noexcept nogil:
    """The sum of u_k, where u_{k+1} = (u_k + v_k) P, v_{k+1} = v_k P Q, P = p / (p_start + k), and Q likewise."""
    cdef vec total = u, product = p * q, inverse
    for _ in range(MIXTURE_STRIDES):
        for _ in range(MIXTURE_STRIDE):
            inverse = splat(1) / (p_start * q_start)
            u = (u + v) * (p * q_start * inverse)
            v = v * (product * inverse)
            total = total + u
            p_start, q_start = p_start + 1.0, q_start + 1.0
        # Later terms are under half a unit in the last place, so neighbours cannot change the bits.
        if not any_lane(greater(u + v, (DBL_EPSILON / 32) * total)):
            break
    return total


cdef inline routine upper_mixture(const Block* block) noexcept nogil:
    """Q = sum_k poisson(k; m) Q(a + k, x), where Q(a + k + 1, x) = Q(a + k, x) + poisson(a + k; x)."""
    cdef vec elasticity[VECTORS]
    cdef vec upper = splat(1), x, a, m, log_step, scale, total
    cdef Block central
    cdef Py_ssize_t i
    bind3(&central, block.count, block.arg[1], block.arg[0], shared(&upper), block.out[0])
    add_output(&central, elasticity)
    gamma_tail(&central)
    for i in range(block.count):
        x, a, m = get(block, 0, i), get(block, 1, i), get(block, 2, i)
        log_step = log_poisson(a, x)
        scale = maximum(written(block, 0, i), log_step)
        total = mixture_sum(exp(written(block, 0, i) - scale), exp(log_step - scale), m, splat(1), x, a + 1.0)
        scale = exp(0.5 * (scale - m))  # in two factors, as the whole may underflow before Q does
        put(block, 0, i, minimum(total * scale * scale, 1))


cdef inline routine lower_mixture(const Block* block) noexcept nogil:
    """1 - Q = sum_k poisson(a + k; x) P(N <= k), where N is Poisson with mean m."""
    cdef vec x, a, m
    cdef Py_ssize_t i
    for i in range(block.count):
        put(block, 0, i, exp(log_poisson(get(block, 1, i), get(block, 0, i)) - get(block, 2, i)))
    for i in range(block.count):
        x, a = get(block, 0, i), get(block, 1, i)
        m = minimum(get(block, 2, i), 1000)  # beyond this the factor above is 0, and the sum must stay finite
        put(block, 0, i, 1.0 - written(block, 0, i) * mixture_sum(splat(1), m, x, a + 1.0, m, splat(2)))


cdef inline vec contour_node(double t, vec width, vec share, vec e) noexcept nogil:
    """The integrand's real part at phi = t width, times width. Here width = S^(-1/2) and share = a / S."""
    cdef vec square = (t * width) * (t * width)
    cdef vec versine = (t * t) * circular_series(square, 2, 8)  # S (1 - cos phi)
    cdef vec lag = circular_series(square, 3, 8)
    cdef vec sine = t * fma(-square, lag, 1)  # sin phi / width
    cdef vec phase = (t * t * t) * (share * width) * lag  # a (phi - sin phi)
    cdef vec turns = nearest(phase * M_1_PI)
    cdef vec sign = select(equal(nearest(0.5 * turns), 0.5 * turns), 1, -1)
    cdef vec rho = e + 1.0, distance = e / width
    phase = fma(turns, -M_PI, phase)
    cdef vec in_phase = circular_series(phase * phase, 0, 11) * fma(-rho * width, versine, distance)
    cdef vec numerator = fma(phase * circular_series(phase * phase, 1, 11), rho * sine, in_phase)
    return sign * exp(-versine) * numerator / fma(distance, distance, 2.0 * rho * versine)


cdef inline vec quarter_curvature(vec x, vec a, vec m) noexcept nogil:
    """S / 4, which cannot overflow."""
    return hypot(maximum(0.25 * a, 1e-300), 0.5 * sqrt(m) * sqrt(x))


cdef inline routine contour_tail(const Block* block) noexcept nogil:
    """Invert the Laplace transform on the circle through its saddle point. With m rho^2 + a rho = x and e = rho - 1,

        Q = exp(-E) / (2 pi) int exp(-S (1 - cos phi) - i a (phi - sin phi)) / (rho exp(-i phi) - 1) dphi

    plus 1 if e < 0, where E = m e^2 + a (e - log rho). The pole near the path costs the midpoint rule of
    step h exactly 1 / (1 + exp(2 pi log rho / h)) (Trefethen and Weideman, SIAM Review 56, 2014). With
    that restored, h = 0.6 / sqrt S leaves an error of exp(-40).
    """
    cdef double step = 0.6
    cdef vec x, a, m, quarter, e, width, share, total, log_rho, rate, pole
    cdef Py_ssize_t i
    cdef int k
    for i in range(block.count):
        x, a, m = get(block, 0, i), get(block, 1, i), get(block, 2, i)
        quarter = quarter_curvature(x, a, m)
        e = 0.25 * ((x - maximum(a, m)) - minimum(a, m)) / (0.25 * m + 0.125 * a + 0.5 * quarter)
        e = maximum(e, DBL_EPSILON - 1)
        width, share, total = splat(0.5) / sqrt(quarter), 0.25 * a / quarter, splat(0)
        for k in range(NODES):
            total = total + contour_node((k + 0.5) * step, width, share, e)
        log_rho = log1p(e)
        rate = fma(m * e, e, a * select(less(fabs(e), 0.29), log_shortfall(e), e - log_rho))
        # A distant pole lies outside the strip that bounds the rule's error.
        pole = select(less(log_rho, 7.5 * width), splat(1) / (1.0 + exp((2 * M_PI / step) * log_rho / width)), 0)
        put(block, 0, i, pole + select(less(rate, 750), exp(-rate) * (total * (step * M_1_PI)), 0))


cdef inline routine ncx2_sf(const Block* block) noexcept nogil:
    """(y, df, theta) -> P(Y > y)."""
    cdef vec halves[3][VECTORS]
    cdef mask contour[VECTORS]
    cdef mask lower[VECTORS]
    cdef mask upper[VECTORS]
    cdef mask valid, interior
    cdef Block call
    cdef vec x, a, m
    cdef Py_ssize_t i
    for i in range(block.count):
        x = halves[0][i] = halved(get(block, 0, i))
        a = halves[1][i] = halved(get(block, 1, i))
        m = halves[2][i] = 0.5 * get(block, 2, i)
        valid = at_least(get(block, 0, i), 0) & is_positive(a) & at_least(get(block, 2, i), 0) & is_finite(m)
        interior = valid & is_positive(x)
        contour[i] = interior & at_least(fma(a, a, 4.0 * (m * x)), CONTOUR_FROM * CONTOUR_FROM)
        lower[i] = interior & ~contour[i] & less(x, a + m - 1.0)
        upper[i] = interior & ~contour[i] & ~lower[i]
        put(block, 0, i, select(valid, select(equal(x, 0), 1, 0), NAN))
    bind3(&call, block.count, varying(halves[0]), varying(halves[1]), varying(halves[2]), block.out[0])
    run_where(contour_tail, &call, contour)
    run_where(lower_mixture, &call, lower)
    run_where(upper_mixture, &call, upper)
