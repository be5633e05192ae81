"""Public names."""

from umpbt.procedures._goodness_of_fit import goodness_of_fit_test
from umpbt.procedures._likelihood_ratio import likelihood_ratio_test
from umpbt.procedures._other_results import from_result
from umpbt.procedures._pvalues import from_pvalue
from umpbt.procedures._quadratic_forms import score_test, wald_test
from umpbt.procedures._table_result import TableResult
from umpbt.procedures._tables import contingency_test

__all__ = [
    "TableResult",
    "contingency_test",
    "from_pvalue",
    "from_result",
    "goodness_of_fit_test",
    "likelihood_ratio_test",
    "score_test",
    "wald_test",
]
