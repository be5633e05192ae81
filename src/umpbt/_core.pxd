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


cdef enum Function:
    LOG_IV, LOG_IVE, IV_RATIO, LOG_HYP0F1, CHI2_LOG_BF, CHI2_BOUNDARY, CHI2_LOGSF, CHI2_ILOGSF, FUNCTIONS


# The same at vector speed: out[i] = function(a[i * a_step], b[i * b_step], c[i * c_step]) for i < size.
# A function of two arguments ignores c, which may be NULL. `out` is an input itself or overlaps none.
cdef void map_arrays(
    Function function, Py_ssize_t size, const double* a, Py_ssize_t a_step, const double* b, Py_ssize_t b_step,
    const double* c, Py_ssize_t c_step, double* out,
) noexcept nogil
