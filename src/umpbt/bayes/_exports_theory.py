"""Public names."""

from umpbt.bayes._closed_form import normal_one_sided, normal_point_null, simple_test
from umpbt.bayes._composite import composite_test
from umpbt.bayes._result import BayesResult
from umpbt.bayes._tables import albert_log_bf, empirical_dirichlet_log_bf

__all__ = [
    "BayesResult",
    "albert_log_bf",
    "composite_test",
    "empirical_dirichlet_log_bf",
    "normal_one_sided",
    "normal_point_null",
    "simple_test",
]
