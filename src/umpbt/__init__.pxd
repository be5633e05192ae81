from umpbt._core cimport (
    CHI2_BOUNDARY, CHI2_ILOGSF, CHI2_LOG_BF, CHI2_LOGSF, IV_RATIO, LOG_HYP0F1, LOG_IV, LOG_IVE, Function, chi2_boundary,
    chi2_ilogsf, chi2_log_bf, chi2_logsf, iv_ratio, log_hyp0f1, log_iv, log_ive, map_arrays,
)
