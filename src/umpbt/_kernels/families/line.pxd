# In an exponential family log g is linear in y (equation 19). A family states that line, and the
# Bayes factor and the boundary follow. Its parameters are a kernel's last inputs, `fixed`.

from libc.float cimport DBL_MAX

from umpbt._kernels.simd.abi cimport Block
from umpbt._kernels.simd.block cimport get, look_ahead, put, shared_from
from umpbt._kernels.simd.elementary cimport is_finite
from umpbt._kernels.simd.vector cimport any_lane, equal, fabs, fma, greater, maximum, minimum, select, splat, vec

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


cdef inline void get_fixed(const Block* block, int first, Py_ssize_t i, vec* fixed) noexcept nogil:
    """Vector i of each input from `first` on."""
    cdef int k
    for k in range(MAX_FIXED):
        fixed[k] = get(block, min(first + k, block.inputs - 1), i)


cdef inline vec bounded(vec x) noexcept nogil:
    return minimum(maximum(x, -DBL_MAX), DBL_MAX)


cdef inline vec height_at(Line line, vec y) noexcept nogil:
    """log g(y). A slope of 0 or a step of 0 adds nothing, even if the other is infinite."""
    cdef vec step = (y - line.origin) / line.unit - line.shift
    cdef vec value = fma(line.slope, step, line.height)
    if not any_lane(~equal(value, value)):
        return value
    cdef vec limit = select(greater(fabs(line.slope * step), DBL_MAX), line.slope * step, line.height)
    limit = select(equal(y, y) & equal(line.slope, line.slope) & equal(line.height, line.height), limit, value)
    return select(equal(value, value), value, limit)


cdef inline vec crossing(Line line, vec log_gamma) noexcept nogil:
    """The y at which log g is log gamma."""
    cdef vec step = select(is_finite(line.slope), (log_gamma - line.height) / line.slope, 0.0 * bounded(line.slope))
    return fma(line.unit, step + line.shift, line.origin)


cdef inline void along_line(const Block* block, LineAt line_at, Reading read_off) noexcept nogil:
    cdef vec fixed[MAX_FIXED]
    cdef Line line
    cdef Py_ssize_t i
    get_fixed(block, 2, 0, fixed)
    if shared_from(block, 1):
        line = line_at(get(block, 1, 0), fixed)
        for i in range(block.count):
            put(block, 0, i, read_off(line, get(block, 0, i)))
    elif shared_from(block, 2):  # a loop of its own, from which the compiler hoists the work on `fixed`
        for i in range(block.count):
            look_ahead(block)
            put(block, 0, i, read_off(line_at(get(block, 1, i), fixed), get(block, 0, i)))
    else:
        for i in range(block.count):
            get_fixed(block, 2, i, fixed)
            put(block, 0, i, read_off(line_at(get(block, 1, i), fixed), get(block, 0, i)))


cdef inline void family_log_bf(const Block* block, LineAt line_at) noexcept nogil:
    """(y, theta, fixed...) -> log g, for any real y."""
    along_line(block, line_at, height_at)


cdef inline void family_boundary(const Block* block, LineAt line_at) noexcept nogil:
    """(log gamma, theta, fixed...) -> r(theta), which may lie outside the support."""
    along_line(block, line_at, crossing)
