"""The kernels of the beta, t and F distributions, and of the Bayes factors that share them."""

from umpbt._kernels.beta_tail cimport beta_tail
from umpbt._kernels.export cimport export

KERNELS = {
    "beta_tail": export(beta_tail, 5, 2),
}
