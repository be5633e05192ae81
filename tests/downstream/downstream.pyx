"""A package that uses umpbt's C interface, as another library would."""

cimport umpbt


def scalars(double a, double b, double c):
    cdef double[8] values
    with nogil:
        values = [
            umpbt.log_iv(a, b), umpbt.log_ive(a, b), umpbt.iv_ratio(a, b), umpbt.log_hyp0f1(a, b),
            umpbt.chi2_log_bf(a, b, c), umpbt.chi2_boundary(a, b, c), umpbt.chi2_logsf(a, b), umpbt.chi2_ilogsf(-a, b),
        ]
    return values


def log_bf_in_place(double[::1] y, double df, double theta):
    with nogil:
        umpbt.map_arrays(umpbt.CHI2_LOG_BF, y.shape[0], &y[0], 1, &df, 0, &theta, 0, &y[0])
