# The C interface: `from umpbt cimport chi2_log_bf`. Each function is the ufunc of the same name in
# `umpbt.special`, for one element and with the same bits.

cdef double log_iv(double v, double x) noexcept nogil
cdef double log_ive(double v, double x) noexcept nogil
cdef double iv_ratio(double v, double x) noexcept nogil
cdef double log_hyp0f1(double b, double x) noexcept nogil
cdef double chi2_log_bf(double y, double df, double theta) noexcept nogil
cdef double chi2_boundary(double theta, double df, double log_gamma) noexcept nogil
cdef double chi2_logsf(double y, double df) noexcept nogil
cdef double chi2_ilogsf(double log_p, double df) noexcept nogil
