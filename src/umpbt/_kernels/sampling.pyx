"""The kernels of planning and simulation."""

from umpbt._kernels.chi2_planning cimport chi2_sample_size, ncx2_noncentrality
from umpbt._kernels.chi2_power cimport ncx2_sf
from umpbt._kernels.export cimport export

KERNELS = {
    "ncx2_sf": export(ncx2_sf, 3, 1),
    "ncx2_noncentrality": export(ncx2_noncentrality, 3, 1),
    "chi2_sample_size": export(chi2_sample_size, 5, 1),
}
