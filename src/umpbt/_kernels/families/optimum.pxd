# The UMPBT of an exponential family (equation 22). At the minimum of r, the Kullback-Leibler divergence
# of the alternative from the null is log gamma. A family states its divergence and a bracket.

from umpbt._kernels.families.line cimport MAX_FIXED, Formula, read_fixed
from umpbt._kernels.roots.brent cimport find_root
from umpbt._kernels.simd.abi cimport Block, Kernel
from umpbt._kernels.simd.block cimport arguments, at, inputs_from, result, scratch, varying
from umpbt._kernels.simd.vector cimport greater, less, maximum, select, sqrt, vec


cdef struct Bracket:
    # `far` is past the root, or else is the end of the parameter's range.
    vec near, far


ctypedef Bracket (*BracketFor)(vec log_gamma, vec side, const vec* fixed) noexcept nogil


cdef inline vec divergence_residual(vec divergence, vec log_gamma) noexcept nogil:
    """The root of a divergence is nearly linear in theta."""
    return sqrt(maximum(divergence, 0) / log_gamma) - 1.0


cdef inline void family_residual(const Block* block, Formula divergence) noexcept nogil:
    """(theta, log gamma, side, fixed...) -> the residual."""
    theta, log_gamma = arguments(block)[:2]
    parameters, error = inputs_from(block, 3), result(block, 0)
    cdef vec[MAX_FIXED] fixed
    cdef Py_ssize_t i
    for i in range(block.count):
        read_fixed(parameters, i, fixed)
        error[i] = divergence_residual(divergence(at(theta, i), fixed), at(log_gamma, i))


cdef inline void family_optimum(const Block* block, Kernel residual, BracketFor bracket_for) noexcept nogil:
    """(log gamma, side, fixed...) -> theta*, or the end of its range where the divergence stays below log gamma."""
    log_gamma, side = arguments(block)[:2]
    parameters, theta = inputs_from(block, 2), result(block, 0)
    near, far = scratch(block), scratch(block)
    cdef vec[MAX_FIXED] fixed
    cdef Bracket bracket
    cdef Py_ssize_t i
    for i in range(block.count):
        read_fixed(parameters, i, fixed)
        bracket = bracket_for(at(log_gamma, i), at(side, i), fixed)
        near[i], far[i] = bracket.near, bracket.far
    find_root(residual, block, varying(near), varying(far), inputs_from(block, 0), theta)
    for i in range(block.count):
        theta[i] = select(less(theta[i], near[i]) | greater(theta[i], near[i]), theta[i], far[i])
