"""The Bessel functions, and the normal and beta tails."""

from umpbt._kernels.simd.export cimport export
from umpbt._kernels.special.bessel cimport iv_ratio, log_hyp0f1, log_iv, log_ive
from umpbt._kernels.special.beta_tail cimport beta_tail
from umpbt._kernels.special.normal cimport normal_ilogsf, normal_logsf

KERNELS = {
    "log_iv": export(log_iv, 2, 1),
    "log_ive": export(log_ive, 2, 1),
    "iv_ratio": export(iv_ratio, 2, 1),
    "log_hyp0f1": export(log_hyp0f1, 2, 1),
    "normal_logsf": export(normal_logsf, 1, 1),
    "normal_ilogsf": export(normal_ilogsf, 1, 1),
    "beta_tail": export(beta_tail, 5, 2),
}
