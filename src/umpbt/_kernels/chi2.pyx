"""The Bessel, chi-squared and normal kernels."""

from umpbt._kernels.bessel cimport iv_ratio, log_hyp0f1, log_iv, log_ive
from umpbt._kernels.chi2_design cimport chi2_match, chi2_maximum, chi2_optimum
from umpbt._kernels.chi2_factor cimport chi2_boundary, chi2_log_bf
from umpbt._kernels.chi2_tail cimport chi2_ilogsf, chi2_logsf
from umpbt._kernels.export cimport export
from umpbt._kernels.normal cimport normal_ilogsf, normal_logsf

KERNELS = {
    "log_iv": export(log_iv, 2, 1),
    "log_ive": export(log_ive, 2, 1),
    "iv_ratio": export(iv_ratio, 2, 1),
    "log_hyp0f1": export(log_hyp0f1, 2, 1),
    "chi2_log_bf": export(chi2_log_bf, 3, 1),
    "chi2_boundary": export(chi2_boundary, 3, 1),
    "chi2_logsf": export(chi2_logsf, 2, 1),
    "chi2_ilogsf": export(chi2_ilogsf, 2, 1),
    "chi2_match": export(chi2_match, 2, 3),
    "chi2_maximum": export(chi2_maximum, 2, 2),
    "chi2_optimum": export(chi2_optimum, 2, 2),
    "normal_logsf": export(normal_logsf, 1, 1),
    "normal_ilogsf": export(normal_ilogsf, 1, 1),
}
