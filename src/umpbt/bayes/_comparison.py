"""The UMPBT Bayes factor beside its rivals."""

from typing import TYPE_CHECKING, Any

import numpy as np

from umpbt import _core
from umpbt._base.result import Result
from umpbt._interop.frames import tidy_frame
from umpbt._support.evaluate import evaluate
from umpbt._support.immutable import Immutable, frozen
from umpbt._support.optional import require
from umpbt._support.report import report, show_exp
from umpbt._support.threads import threaded
from umpbt._support.typing import Float
from umpbt.bayes._albert import MOST_LINES
from umpbt.bayes._statistics import SCALE
from umpbt.bayes._tables import LARGEST_TOTAL, albert_log_bf, empirical_dirichlet_log_bf
from umpbt.models._chi_squared import ChiSquared
from umpbt.models._fisher_f import FisherF
from umpbt.models._normal_mean import NormalMean
from umpbt.models._student_t import StudentT
from umpbt.procedures._table_result import TableResult

if TYPE_CHECKING:
    import pandas as pd


class Comparison(Immutable):
    """Several Bayes factors for one result, which `compare` makes.

    Attributes
    ----------
    result : Result
        The test that they are for.

    Examples
    --------
    >>> comparison = umpbt.bayes.compare(umpbt.from_chi2(12.654, 6))
    >>> print(f"{comparison.bf['UMPBT']:.2f} {comparison.bf['gamma prior']:.2f}")
    3.52 2.97
    """

    __module__ = "umpbt.bayes"

    result: Result
    _log_bfs: dict[str, Float]

    @property
    def log_bf(self) -> dict[str, Float]:
        """The natural logarithm of each method's BF₁₀, by name, the UMPBT first."""
        return {name: frozen(value) for name, value in self._log_bfs.items()}

    @property
    def bf(self) -> dict[str, Float]:
        """Each method's BF₁₀, which may overflow to infinity."""
        return {name: evaluate(_core.exp, (value,)) for name, value in self._log_bfs.items()}

    def to_frame(self) -> "pd.DataFrame":
        """A pandas DataFrame of `bf` and `log_bf`, indexed by method, and then by test if there are several."""
        bf, labels = self.bf, self.result._labels
        parts = {name: tidy_frame({"bf": bf[name], "log_bf": value}, labels) for name, value in self._log_bfs.items()}
        frame: pd.DataFrame = require("pandas", "pandas").concat(parts, names=["method"])
        return frame if self.result.statistic.shape else frame.droplevel(1)

    def __repr__(self) -> str:
        design = self.result.design
        rows = {name: show_exp(value) for name, value in self._log_bfs.items()}
        rivals = report(f"Bayes factors BF10 for {design.model!r}, each rival at its greatest", rows)
        return f"{rivals}\n{report('The UMPBT', design._rows())}"


@threaded
def compare(result: Result, *, workers: int = 1) -> Comparison:
    """Set a result's Bayes factor beside every other default Bayes factor that applies to it.

    Each rival's prior has the scale that favours the alternative most.

    ========================== ============================== =================================
    Name                       Applies to                     Function
    ========================== ============================== =================================
    ``gamma prior``            χ², two-sided z                `gamma_prior_log_bf`
    ``moment prior``           χ², F, two-sided z and t       `moment_prior_log_bf`, with r = 1
    ``Albert``                 one two-way table              `albert_log_bf`
    ``empirical Dirichlet``    one two-way table              `empirical_dirichlet_log_bf`
    ``p-value bound``          any result with a p-value      `pvalue_bound_log_bf`
    ``likelihood-ratio bound`` χ², F, two-sided z and t       `max_log_bf`, or its like for F
    ========================== ============================== =================================

    Parameters
    ----------
    result : Result
        The outcome of any test, for one statistic or an array of them.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> table = [[104, 140, 52], [116, 117, 52], [28, 39, 11], [28, 12, 8]]
    >>> comparison = umpbt.bayes.compare(umpbt.contingency_test(table))
    >>> print(*(f"{bf:.2f}" for bf in comparison.bf.values()))
    3.52 2.97 3.08 2.99 3.06 2.49 3.52
    """
    if not isinstance(result, Result):
        raise TypeError(f"result must be the Result of a test such as from_chi2, not {type(result).__name__}")
    with np.errstate(all="ignore"):
        priors, bounds = _of_statistic(result)
        if result.design.model._has_distribution:
            chi2_on_two_df = -2 * result.log_pvalue  # which, unlike the p-value, has not underflowed
            bounds = {"p-value bound": evaluate(_core.gamma_prior_maximum, (chi2_on_two_df, 2.0)), **bounds}
    log_bfs = {"UMPBT": result.log_bf, **priors, **_of_table(result), **bounds}
    spread = {name: np.broadcast_to(value, result.statistic.shape)[()] for name, value in log_bfs.items()}
    return Comparison._trusted(result=result, _log_bfs=spread)


def _of_statistic(result: Result) -> tuple[dict[str, Float], dict[str, Float]]:
    """The priors and the bound for a χ² or F statistic, which the square of a two-sided z or t is."""
    model, y = result.design.model, result.statistic
    two_sided, one = result.design.alternative == "two-sided", np.float64(1)
    if isinstance(model, ChiSquared):
        return _of_chi2(y, result.df)
    if isinstance(model, FisherF):
        return _of_f(y, model.dfn, model.dfd)
    if isinstance(model, NormalMean) and two_sided:
        return _of_chi2(np.square((y - model.mu0) / model._error), one)
    if isinstance(model, StudentT) and two_sided:
        return _of_f(np.square(y), one, model.df)
    return {}, {}


def _of_chi2(y: Float, df: Float) -> tuple[dict[str, Float], dict[str, Float]]:
    tau2 = _best_scale(df / 2, y / 2, y / 2, np.float64(1))
    priors: dict[str, Float] = {
        "gamma prior": evaluate(_core.gamma_prior_maximum, (y, df)),
        "moment prior": evaluate(_core.chi2_moment_factor, (y, df, tau2, 1.0)),
    }
    return priors, {"likelihood-ratio bound": evaluate(_core.chi2_greatest_log_bf, (y, df))}


def _of_f(f: Float, dfn: Float, dfd: Float) -> tuple[dict[str, Float], dict[str, Float]]:
    odds = f * (dfn / dfd)
    share = 1 / (1 + 1 / odds)
    tau2 = _best_scale(dfn / 2, share * dfd / 2, share * (dfn + dfd + 2) / 2, 1 / (1 + odds))
    moment = evaluate(_core.f_moment_factor, (f, dfn, tau2, 1.0, dfd))
    maximum: tuple[Float, ...] = evaluate(_core.f_maximum, (f, dfn, dfd))
    return {"moment prior": np.where(f == np.inf, np.inf, moment)}, {"likelihood-ratio bound": maximum[1]}


def _best_scale(a: Float, linear: Float, power: Float, rest: Float) -> Any:
    """The τ² at which the first moment prior's Bayes factor peaks.

    It is the positive root, if any, of linear / (a + (a + linear) τ²) + power / (1 + rest τ²) = a + 1.
    For χ², both weights are y / 2 and rest is 1. For F they are c u and (a + c + 1) u, and rest is 1 − u.
    """
    near, far, damping = linear / (a + linear) / (a + 1), power / (a + 1), a / (a + linear)
    slope = far - 1 + rest * (near - damping)
    surplus = np.maximum(near + damping * (far - 1), 0)
    return np.fmin((slope + np.hypot(slope, 2 * np.sqrt(rest * surplus))) / (2 * rest), SCALE.high)


def _of_table(result: Result) -> dict[str, Float]:
    """The Dirichlet Bayes factors, for one two-way table within their limits."""
    counts = result._counts if isinstance(result, TableResult) else None
    if counts is None or sum(counts.shape) > MOST_LINES or counts.sum(dtype=float) > LARGEST_TOTAL:
        return {}
    return {
        "Albert": albert_log_bf(counts, margins=False),
        "empirical Dirichlet": empirical_dirichlet_log_bf(counts, margins=False),
    }
