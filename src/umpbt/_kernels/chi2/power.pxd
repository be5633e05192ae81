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

from umpbt._kernels.chi2.tail cimport half_df, halved
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport (
    arguments, at, bind, call, inputs, masks, outputs, result, run_where, scratch, shared, varying,
)
from umpbt._kernels.simd.elementary cimport exp, hypot, is_finite, is_number, is_positive, log1p, log_shortfall, nearest
from umpbt._kernels.simd.polynomial cimport circular_series
from umpbt._kernels.simd.vector cimport (
    any_lane, at_least, equal, fabs, fma, greater, less, mask, maximum, minimum, routine, select, splat, sqrt, vec,
)
from umpbt._kernels.special.gamma cimport log_poisson
from umpbt._kernels.special.gamma_tail cimport gamma_tail

cdef enum:
    CONTOUR_FROM = 64
    NODES = 16  # they reach phi = 9.3 / sqrt S, where the integrand is below exp(-38)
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
    x, a, m = arguments(block)[:3]
    tail = result(block, 0)
    log_central, elasticity = scratch(block), scratch(block)
    cdef vec upper = splat(1), log_step, scale, total
    cdef Py_ssize_t i
    call(gamma_tail, block, inputs(a, x, shared(&upper)), outputs(log_central, elasticity))
    for i in range(block.count):
        log_step = log_poisson(at(a, i), at(x, i))
        scale = maximum(log_central[i], log_step)
        total = mixture_sum(
            exp(log_central[i] - scale), exp(log_step - scale), at(m, i), splat(1), at(x, i), at(a, i) + 1.0
        )
        scale = exp(0.5 * (scale - at(m, i)))  # in two factors, as the whole may underflow before Q does
        tail[i] = minimum(total * scale * scale, 1)


cdef inline routine lower_mixture(const Block* block) noexcept nogil:
    """1 - Q = sum_k poisson(a + k; x) P(N <= k), where N is Poisson with mean m."""
    x, a, m = arguments(block)[:3]
    tail = result(block, 0)
    first_term = scratch(block)
    cdef vec capped
    cdef Py_ssize_t i
    for i in range(block.count):
        first_term[i] = exp(log_poisson(at(a, i), at(x, i)) - at(m, i))
    for i in range(block.count):
        capped = minimum(at(m, i), 1000)  # beyond this the first term is 0, and the sum must stay finite
        tail[i] = 1.0 - first_term[i] * mixture_sum(splat(1), capped, at(x, i), at(a, i) + 1.0, capped, splat(2))


cdef inline vec contour_node(double t, vec width, vec share, vec e) noexcept nogil:
    """The integrand's real part at phi = t width, times width. Here width = S^(-1/2) and share = a / S.

    8 terms of a circular series serve for |phi| < 1.2, and 11 for a phase reduced to pi / 2.
    """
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
    return hypot(0.25 * a, 0.5 * sqrt(m) * sqrt(x))


cdef inline vec contour_integral(vec x, vec a, vec m) noexcept nogil:
    """Invert the Laplace transform on the circle through its saddle point. With m rho^2 + a rho = x and e = rho - 1,

        Q = exp(-E) / (2 pi) int exp(-S (1 - cos phi) - i a (phi - sin phi)) / (rho exp(-i phi) - 1) dphi

    plus 1 if e < 0, where E = m e^2 + a (e - log rho). The pole near the path costs the midpoint rule of
    step h exactly 1 / (1 + exp(2 pi log rho / h)) (Trefethen and Weideman, SIAM Review 56, 2014). With
    that restored, h = 0.6 / sqrt S leaves an error of exp(-40).
    """
    cdef double step = 0.6
    cdef vec quarter = quarter_curvature(x, a, m)
    cdef vec e = 0.25 * ((x - maximum(a, m)) - minimum(a, m)) / (0.25 * m + 0.125 * a + 0.5 * quarter)
    cdef vec width = splat(0.5) / sqrt(quarter), share = 0.25 * a / quarter, total = splat(0)
    cdef int k
    e = maximum(e, DBL_EPSILON - 1)
    for k in range(NODES):
        total = total + contour_node((k + 0.5) * step, width, share, e)
    cdef vec log_rho = log1p(e)
    cdef vec rate = fma(m * e, e, a * select(less(fabs(e), 0.29), log_shortfall(e), e - log_rho))  # 0.29: its reach
    # A pole over 7.5 widths away lies outside the strip that bounds the rule's error; and exp(-750) is 0.
    cdef vec pole = select(less(log_rho, 7.5 * width), splat(1) / (1.0 + exp((2 * M_PI / step) * log_rho / width)), 0)
    return pole + select(less(rate, 750), exp(-rate) * (total * (step * M_1_PI)), 0)


cdef inline routine contour_tail(const Block* block) noexcept nogil:
    x, a, m = arguments(block)[:3]
    tail = result(block, 0)
    cdef Py_ssize_t i
    for i in range(block.count):
        tail[i] = contour_integral(at(x, i), at(a, i), at(m, i))


cdef inline routine ncx2_sf(const Block* block) noexcept nogil:
    """(y, df, theta) -> P(Y > y)."""
    y, df, theta = arguments(block)[:3]
    tail = result(block, 0)
    x, m = scratch(block), scratch(block)
    contour, lower, upper = masks(block), masks(block), masks(block)
    cdef mask valid, interior
    cdef Block prepared
    cdef Py_ssize_t i
    a = half_df(block, df)
    for i in range(block.count):
        x[i], m[i] = halved(at(y, i)), 0.5 * at(theta, i)
        valid = at_least(at(y, i), 0) & is_number(at(a, i)) & at_least(at(theta, i), 0) & is_finite(m[i])
        interior = valid & is_positive(x[i])
        contour[i] = interior & at_least(fma(at(a, i), at(a, i), 4.0 * (m[i] * x[i])), CONTOUR_FROM * CONTOUR_FROM)
        lower[i] = interior & ~contour[i] & less(x[i], at(a, i) + m[i] - 1.0)
        upper[i] = interior & ~contour[i] & ~lower[i]
        tail[i] = select(valid, select(equal(x[i], 0), 1, 0), NAN)
    bind(&prepared, block, inputs(varying(x), a, varying(m)), outputs(tail))
    run_where(contour_tail, &prepared, contour)
    run_where(lower_mixture, &prepared, lower)
    run_where(upper_mixture, &prepared, upper)
