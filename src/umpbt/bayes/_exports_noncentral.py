"""Public names."""

from umpbt.bayes._comparison import Comparison, compare
from umpbt.bayes._statistics import gamma_prior_log_bf, max_log_bf, moment_prior_log_bf, pvalue_bound_log_bf

__all__ = ["Comparison", "compare", "gamma_prior_log_bf", "max_log_bf", "moment_prior_log_bf", "pvalue_bound_log_bf"]
