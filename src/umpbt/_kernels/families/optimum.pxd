# The UMPBT of an exponential family (equation 22). At the minimum of r, the Kullback-Leibler divergence
# of the alternative from the null is log gamma. A family states its divergence and a bracket.

from umpbt._kernels.families.line cimport MAX_FIXED, Formula, get_fixed
from umpbt._kernels.roots.brent cimport find_root
from umpbt._kernels.simd.abi cimport Block, Kernel
from umpbt._kernels.simd.block cimport VECTORS, get, inputs_from, put, result, varying, written
from umpbt._kernels.simd.vector cimport greater, less, maximum, select, sqrt, vec


cdef struct Bracket:
    # `far` is past the root, or else is the end of the parameter's range.
    vec near, far


ctypedef Bracket (*BracketFor)(vec log_gamma, vec side, const vec* fixed) noexcept nogil


cdef inline void family_residual(const Block* block, Formula divergence) noexcept nogil:
    """(theta, log gamma, side, fixed...) -> the residual. The root of a divergence is nearly linear in theta."""
    cdef vec fixed[MAX_FIXED]
    cdef Py_ssize_t i
    for i in range(block.count):
        get_fixed(block, 3, i, fixed)
        put(block, 0, i, sqrt(maximum(divergence(get(block, 0, i), fixed), 0) / get(block, 1, i)) - 1.0)


cdef inline void family_optimum(const Block* block, Kernel residual, BracketFor bracket_for) noexcept nogil:
    """(log gamma, side, fixed...) -> theta*, or the end of its range where the divergence stays below log gamma."""
    cdef vec near[VECTORS]
    cdef vec far[VECTORS]
    cdef vec fixed[MAX_FIXED]
    cdef Bracket bracket
    cdef vec root
    cdef Py_ssize_t i
    for i in range(block.count):
        get_fixed(block, 2, i, fixed)
        bracket = bracket_for(get(block, 0, i), get(block, 1, i), fixed)
        near[i], far[i] = bracket.near, bracket.far
    find_root(residual, block, varying(near), varying(far), inputs_from(block, 0), result(block, 0))
    for i in range(block.count):
        root = written(block, 0, i)
        put(block, 0, i, select(less(root, near[i]) | greater(root, near[i]), root, far[i]))
