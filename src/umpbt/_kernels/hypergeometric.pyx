"""The kernels of the beta, t and F distributions, and of the Bayes factors that share them."""

from umpbt._kernels.beta_tail cimport beta_tail
from umpbt._kernels.export cimport export
from umpbt._kernels.f_model cimport f_boundary, f_log_bf, f_match, f_maximum, f_optimum
from umpbt._kernels.f_power cimport f_power, t_power
from umpbt._kernels.f_tail cimport f_logsf, t_logsf
from umpbt._kernels.prior_factors cimport (
    chi2_greatest_log_bf, chi2_moment_factor, f_moment_factor, gamma_prior_factor, gamma_prior_maximum, pvalue_bound,
)
from umpbt._kernels.t_model cimport t_boundary, t_log_bf, t_match, t_mixture_log_bf, t_optimum

KERNELS = {
    "beta_tail": export(beta_tail, 5, 2),
    "f_log_bf": export(f_log_bf, 4, 1),
    "f_boundary": export(f_boundary, 4, 1),
    "f_logsf": export(f_logsf, 3, 1),
    "f_power": export(f_power, 4, 1),
    "f_match": export(f_match, 3, 3),
    "f_maximum": export(f_maximum, 3, 2),
    "f_optimum": export(f_optimum, 3, 2),
    "t_log_bf": export(t_log_bf, 3, 1),
    "t_mixture_log_bf": export(t_mixture_log_bf, 3, 1),
    "t_boundary": export(t_boundary, 3, 1),
    "t_logsf": export(t_logsf, 3, 1),
    "t_power": export(t_power, 3, 1),
    "t_match": export(t_match, 2, 3),
    "t_optimum": export(t_optimum, 2, 2),
    "chi2_greatest_log_bf": export(chi2_greatest_log_bf, 2, 1),
    "gamma_prior_factor": export(gamma_prior_factor, 3, 1),
    "gamma_prior_maximum": export(gamma_prior_maximum, 2, 1),
    "chi2_moment_factor": export(chi2_moment_factor, 4, 1),
    "f_moment_factor": export(f_moment_factor, 5, 1),
    "pvalue_bound": export(pvalue_bound, 1, 1),
}
