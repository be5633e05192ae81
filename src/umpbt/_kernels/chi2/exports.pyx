"""The chi-squared model: its Bayes factor, designs, tails and power."""

from umpbt._kernels.chi2.design cimport chi2_match, chi2_maximum, chi2_optimum
from umpbt._kernels.chi2.factor cimport chi2_boundary, chi2_log_bf
from umpbt._kernels.chi2.planning cimport chi2_sample_size, ncx2_noncentrality
from umpbt._kernels.chi2.power cimport ncx2_sf
from umpbt._kernels.chi2.tail cimport chi2_ilogsf, chi2_logsf
from umpbt._kernels.simd.export cimport export

KERNELS = {
    "chi2_log_bf": export(chi2_log_bf, 3, 1),
    "chi2_boundary": export(chi2_boundary, 3, 1),
    "chi2_logsf": export(chi2_logsf, 2, 1),
    "chi2_ilogsf": export(chi2_ilogsf, 2, 1),
    "chi2_match": export(chi2_match, 2, 3),
    "chi2_maximum": export(chi2_maximum, 2, 2),
    "chi2_optimum": export(chi2_optimum, 2, 2),
    "ncx2_sf": export(ncx2_sf, 3, 1),
    "ncx2_noncentrality": export(ncx2_noncentrality, 3, 1),
    "chi2_sample_size": export(chi2_sample_size, 5, 1),
}
