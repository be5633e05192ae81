# In an exponential family log g is linear in y (equation 19). A family states that line, and the
# Bayes factor and the boundary follow. Its parameters are a kernel's last inputs, `fixed`.

from libc.float cimport DBL_MAX

from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport Inputs, all_shared, arguments, at, inputs_from, look_ahead, result
from umpbt._kernels.simd.elementary cimport is_finite, is_nan, is_number, zero_if_finite
from umpbt._kernels.simd.vector cimport (
    any_lane, fabs, fma, greater, maximum, minimum, rare_vec, routine, select, splat, vec,
)

cdef enum:
    MAX_FIXED = 3


cdef struct Line:
    # log g = height + slope ((y - origin) / unit - shift), in whichever terms neither cancel nor overflow.
    vec height, slope, origin, unit, shift


ctypedef Line (*LineAt)(vec theta, const vec* fixed) noexcept nogil
ctypedef vec (*Reading)(Line line, vec x) noexcept nogil
ctypedef vec (*Formula)(vec x, const vec* fixed) noexcept nogil


cdef inline Line line_through(vec origin, vec height, vec slope) noexcept nogil:
    return Line(height, slope, origin, splat(1), splat(0))


cdef inline void read_fixed(Inputs parameters, Py_ssize_t i, vec* fixed) noexcept nogil:
    """Vector i of each parameter. The last fills any spare places, so that the loop has a constant length."""
    cdef int k
    for k in range(MAX_FIXED):
        fixed[k] = at(parameters.columns[min(k, parameters.count - 1)], i)


cdef inline vec bounded(vec x) noexcept nogil:
    return minimum(maximum(x, -DBL_MAX), DBL_MAX)


cdef inline rare_vec limiting_height(vec value, vec y, vec height, vec slope, vec step) noexcept nogil:
    """Mend a value that is NaN: a slope of 0 or a step of 0 adds nothing, even if the other is infinite."""
    cdef vec limit = select(greater(fabs(slope * step), DBL_MAX), slope * step, height)
    return select(is_nan(value) & is_number(y) & is_number(slope) & is_number(height), limit, value)


cdef inline vec height_at(Line line, vec y) noexcept nogil:
    """log g(y)."""
    cdef vec step = (y - line.origin) / line.unit - line.shift
    cdef vec value = fma(line.slope, step, line.height)
    if any_lane(is_nan(value)):
        return limiting_height(value, y, line.height, line.slope, step)
    return value


cdef inline vec crossing(Line line, vec log_gamma) noexcept nogil:
    """The y at which log g is log gamma."""
    cdef vec upright = zero_if_finite(bounded(line.slope))
    cdef vec step = select(is_finite(line.slope), (log_gamma - line.height) / line.slope, upright)
    return fma(line.unit, step + line.shift, line.origin)


cdef inline void along_line(const Block* block, LineAt line_at, Reading read_off) noexcept nogil:
    """(x, theta, fixed...) -> what is read off theta's line at x."""
    x, theta = arguments(block)[:2]
    parameters, value = inputs_from(block, 2), result(block, 0)
    cdef vec[MAX_FIXED] fixed
    cdef Line line
    cdef Py_ssize_t i
    read_fixed(parameters, 0, fixed)
    if all_shared(inputs_from(block, 1)):
        line = line_at(at(theta, 0), fixed)
        for i in range(block.count):
            value[i] = read_off(line, at(x, i))
    elif all_shared(parameters):  # a loop of its own, from which the compiler hoists the work on `fixed`
        for i in range(block.count):
            look_ahead(block)
            value[i] = read_off(line_at(at(theta, i), fixed), at(x, i))
    else:
        for i in range(block.count):
            read_fixed(parameters, i, fixed)
            value[i] = read_off(line_at(at(theta, i), fixed), at(x, i))


cdef inline void family_log_bf(const Block* block, LineAt line_at) noexcept nogil:
    """(y, theta, fixed...) -> log g, for any real y."""
    along_line(block, line_at, height_at)


cdef inline void family_boundary(const Block* block, LineAt line_at) noexcept nogil:
    """(log gamma, theta, fixed...) -> r(theta), which may lie outside the support."""
    along_line(block, line_at, crossing)


cdef inline routine line_height(const Block* block) noexcept nogil:
    """(y, origin, height, slope) -> log g, on a line that is already known."""
    y, origin, height, slope = arguments(block)[:4]
    value = result(block, 0)
    cdef Py_ssize_t i
    for i in range(block.count):
        value[i] = height_at(line_through(at(origin, i), at(height, i), at(slope, i)), at(y, i))
