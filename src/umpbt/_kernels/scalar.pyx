"""The C interface's functions of single numbers.

Here alone the kernels are inlined, so that a block of one shared vector folds away. That halves the time.
"""

from libc.stdint cimport uintptr_t

cimport umpbt._kernels.bessel as bessel
cimport umpbt._kernels.chi2_factor as factor
cimport umpbt._kernels.chi2_tail as tail
from umpbt._kernels.abi cimport Block, Kernel
from umpbt._kernels.block cimport bind3, shared
from umpbt._kernels.vector cimport flat_double, lane, splat, vec


cdef inline double once(Kernel kernel, int inputs, double a, double b, double c) noexcept nogil:
    cdef vec first = splat(a), second = splat(b), third = splat(c), result
    cdef Block block
    bind3(&block, 1, shared(&first), shared(&second), shared(&third), &result)
    block.inputs = inputs
    kernel(&block)
    return lane(result, 0)


cdef flat_double log_iv(double a, double b, double c) noexcept nogil:
    return once(bessel.log_iv, 2, a, b, c)


cdef flat_double log_ive(double a, double b, double c) noexcept nogil:
    return once(bessel.log_ive, 2, a, b, c)


cdef flat_double iv_ratio(double a, double b, double c) noexcept nogil:
    return once(bessel.iv_ratio, 2, a, b, c)


cdef flat_double log_hyp0f1(double a, double b, double c) noexcept nogil:
    return once(bessel.log_hyp0f1, 2, a, b, c)


cdef flat_double chi2_log_bf(double a, double b, double c) noexcept nogil:
    return once(factor.chi2_log_bf, 3, a, b, c)


cdef flat_double chi2_boundary(double a, double b, double c) noexcept nogil:
    return once(factor.chi2_boundary, 3, a, b, c)


cdef flat_double chi2_logsf(double a, double b, double c) noexcept nogil:
    return once(tail.chi2_logsf, 2, a, b, c)


cdef flat_double chi2_ilogsf(double a, double b, double c) noexcept nogil:
    return once(tail.chi2_ilogsf, 2, a, b, c)


FUNCTIONS = {  # in the order of `_core.Function`
    "log_iv": <uintptr_t>log_iv,
    "log_ive": <uintptr_t>log_ive,
    "iv_ratio": <uintptr_t>iv_ratio,
    "log_hyp0f1": <uintptr_t>log_hyp0f1,
    "chi2_log_bf": <uintptr_t>chi2_log_bf,
    "chi2_boundary": <uintptr_t>chi2_boundary,
    "chi2_logsf": <uintptr_t>chi2_logsf,
    "chi2_ilogsf": <uintptr_t>chi2_ilogsf,
}
