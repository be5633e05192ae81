"""The C interface's functions of single numbers.

Here alone the kernels are inlined, so that a block of one shared vector folds away. That halves the time.
"""

from libc.stdint cimport uintptr_t

cimport umpbt._kernels.special.bessel as bessel
cimport umpbt._kernels.chi2.factor as factor
cimport umpbt._kernels.chi2.tail as tail
from umpbt._kernels.simd.abi cimport Block, Kernel
from umpbt._kernels.simd.block cimport bind3, shared
from umpbt._kernels.simd.vector cimport lane, routine, splat, vec


cdef inline double once(Kernel kernel, int inputs, double a, double b, double c) noexcept nogil:
    cdef vec first = splat(a), second = splat(b), third = splat(c), result
    cdef Block block
    bind3(&block, 1, shared(&first), shared(&second), shared(&third), &result)
    block.inputs = inputs
    kernel(&block)
    return lane(result, 0)


cdef routine log_iv(double a, double b, double c, double* out) noexcept nogil:
    out[0] = once(bessel.log_iv, 2, a, b, c)


cdef routine log_ive(double a, double b, double c, double* out) noexcept nogil:
    out[0] = once(bessel.log_ive, 2, a, b, c)


cdef routine iv_ratio(double a, double b, double c, double* out) noexcept nogil:
    out[0] = once(bessel.iv_ratio, 2, a, b, c)


cdef routine log_hyp0f1(double a, double b, double c, double* out) noexcept nogil:
    out[0] = once(bessel.log_hyp0f1, 2, a, b, c)


cdef routine chi2_log_bf(double a, double b, double c, double* out) noexcept nogil:
    out[0] = once(factor.chi2_log_bf, 3, a, b, c)


cdef routine chi2_boundary(double a, double b, double c, double* out) noexcept nogil:
    out[0] = once(factor.chi2_boundary, 3, a, b, c)


cdef routine chi2_logsf(double a, double b, double c, double* out) noexcept nogil:
    out[0] = once(tail.chi2_logsf, 2, a, b, c)


cdef routine chi2_ilogsf(double a, double b, double c, double* out) noexcept nogil:
    out[0] = once(tail.chi2_ilogsf, 2, a, b, c)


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
