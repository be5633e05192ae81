# The z at which L(z) = log 0F1(; b; z^2 / 4) reaches a target, as a rule from one value of L and of its slope.
#
# With x = z I_{b+1}(z) / I_b(z), the slope against log z is A = z^2 / (2b + x). At z (1 + e), the slope against e is
# A r(e), where r(0) = 1 and Riccati's equation holds:
#
#     r' = 2b + x - A r^2 - (2b - 1) r / (1 + e).
#
# That gives r's Taylor series. Its poles are at the zeros of the Bessel function, on the imaginary axis of z, so no
# coefficient exceeds 1.

from libc.math cimport NAN

from umpbt._kernels.roots.taylor cimport TAYLOR_REACH, TAYLOR_TERMS, product_term, taylor_step
from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport (
    anywhere, arguments, at, bind, call, inputs, masks, outputs, result, run_where, scratch, varying,
)
from umpbt._kernels.simd.elementary cimport is_positive, log1p_normal
from umpbt._kernels.simd.vector cimport fabs, fma, greater, less, mask, routine, select, splat, sqrt, vec
from umpbt._kernels.special.bessel cimport iv_ratio, log_0f1

cdef enum:
    MAX_STEPS = 3


cdef inline routine rough_argument(const Block* block) noexcept nogil:
    """(b, target) -> z to a few per cent, and far better for a large b.

    Amos's bound on the Bessel ratio makes L about 2b u - (b - 1/2) log(1 + u), where z^2 = 2b u (2b u + 2b + 1).
    With 2u / (2 + u) for the logarithm, u solves a quadratic. One step of Newton's method follows.
    """
    b, target = arguments(block)[:2]
    z = result(block, 0)
    u = scratch(block)
    cdef vec middle, total, error, rise
    cdef mask small
    cdef Py_ssize_t i
    for i in range(block.count):
        middle = fma(-0.5, at(target, i), at(b, i) + 0.5)
        total = fabs(middle) + sqrt(fma(middle, middle, 4.0 * at(b, i) * at(target, i)))
        small = greater(middle, 0)
        u[i] = select(small, 2.0 * at(target, i), total) / select(small, total, 2.0 * at(b, i))
    for i in range(block.count):
        z[i] = log1p_normal(u[i])
    for i in range(block.count):
        rise = 2.0 * at(b, i) * u[i]
        error = fma(0.5 - at(b, i), z[i], rise - at(target, i))
        rise -= error * (rise + 2.0 * at(b, i)) / (rise + at(b, i) + 0.5)
        z[i] = sqrt(rise * (rise + fma(2, at(b, i), 1)))


cdef inline void expand_slope(vec* r, vec b, vec x, vec slope) noexcept nogil:
    """The Taylor coefficients of r."""
    cdef vec damped = splat(1)  # term k of r / (1 + e)
    cdef int k
    r[0], r[1] = splat(1), (x - slope) + 1.0
    for k in range(1, TAYLOR_TERMS - 1):
        damped = r[k] - damped
        r[k + 1] = fma(slope, product_term(r, r, k), fma(2, b, -1) * damped) * (-1.0 / (k + 1))


cdef inline routine improve_argument(const Block* block) noexcept nogil:
    """(z, b, target) -> a better z, and the step's length as a share of the longest that is exact."""
    z, b, target = arguments(block)[:3]
    better, share = result(block, 0), result(block, 1)
    x, slope, newton = scratch(block), scratch(block), scratch(block)
    cdef vec[TAYLOR_TERMS] r
    cdef mask stable
    cdef Py_ssize_t i
    call(log_0f1, block, inputs(b, z, z), outputs(newton))
    call(iv_ratio, block, inputs(b, z), outputs(x))
    for i in range(block.count):
        x[i] *= at(z, i)
        slope[i] = at(z, i) * (at(z, i) / fma(2, at(b, i), x[i]))
        newton[i] = (at(target, i) - newton[i]) / slope[i]
    for i in range(block.count):
        expand_slope(r, at(b, i), x[i], slope[i])
        # Rounding errors grow as exp(2 (A + b) e). Where that matters Newton's step stands, which squares 1e-8.
        stable = less(fabs(newton[i]) * (slope[i] + at(b, i)), 1)
        better[i] = fma(at(z, i), select(stable, taylor_step(r, newton[i]), newton[i]), at(z, i))
        share[i] = fabs(newton[i]) * select(stable, 1 / TAYLOR_REACH, 1e8)


cdef inline routine quick_argument(const Block* block) noexcept nogil:
    """(b, target) -> z, or NaN if a few steps do not settle it, as at the ends of float64's range."""
    b, target = arguments(block)[:2]
    root = result(block, 0)
    z, better, share = scratch(block), scratch(block), scratch(block)
    unsolved = masks(block)
    cdef mask solved
    cdef Block trial
    cdef Py_ssize_t i
    call(rough_argument, block, inputs(b, target), outputs(z))
    for i in range(block.count):
        root[i], unsolved[i] = splat(NAN), is_positive(z[i])
    bind(&trial, block, inputs(varying(z), b, target), outputs(better, share))
    for _ in range(MAX_STEPS):
        run_where(improve_argument, &trial, unsolved)
        for i in range(block.count):
            solved = unsolved[i] & less(share[i], 1)
            root[i], z[i] = select(solved, better[i], root[i]), better[i]
            unsolved[i] &= ~solved & is_positive(z[i])
        if not anywhere(block, unsolved):
            return
