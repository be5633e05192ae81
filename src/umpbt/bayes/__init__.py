"""Bayes tests with a prior of your own, and the other default Bayes factors."""

from umpbt.bayes._closed_form import normal_one_sided, normal_point_null, simple_test
from umpbt.bayes._comparison import Comparison, compare
from umpbt.bayes._composite import composite_test
from umpbt.bayes._jzs import jzs_log_bf
from umpbt.bayes._result import BayesResult
from umpbt.bayes._statistics import bic_log_bf, gamma_prior_log_bf, max_log_bf, moment_prior_log_bf, pvalue_bound_log_bf
from umpbt.bayes._tables import albert_log_bf, empirical_dirichlet_log_bf, gunel_dickey_log_bf

__all__ = [
    "BayesResult",
    "Comparison",
    "albert_log_bf",
    "bic_log_bf",
    "compare",
    "composite_test",
    "empirical_dirichlet_log_bf",
    "gamma_prior_log_bf",
    "gunel_dickey_log_bf",
    "jzs_log_bf",
    "max_log_bf",
    "moment_prior_log_bf",
    "normal_one_sided",
    "normal_point_null",
    "pvalue_bound_log_bf",
    "simple_test",
]
