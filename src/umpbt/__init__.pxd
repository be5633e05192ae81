from umpbt._core cimport (
    chi2_boundary, chi2_ilogsf, chi2_log_bf, chi2_logsf, iv_ratio, log_hyp0f1, log_iv, log_ive,
)
