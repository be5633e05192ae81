"""The UMPBT Bayes factor beside its rivals."""

from __future__ import annotations

from typing import TYPE_CHECKING

from umpbt import _core
from umpbt._base import Result
from umpbt._interop.frames import tidy_frame
from umpbt._support.evaluate import evaluate
from umpbt._support.immutable import Immutable, frozen
from umpbt._support.optional import require
from umpbt._support.report import report, show_exp
from umpbt._support.threads import threaded
from umpbt._support.typing import Float
from umpbt.bayes._rivals import RIVALS, rival_log_bfs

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

    def __init__(self, result: Result, log_bfs: dict[str, Float]) -> None:
        self._set(result=result, _log_bfs=log_bfs)

    @property
    def log_bf(self) -> dict[str, Float]:
        """The natural logarithm of each method's BF₁₀, by name, the UMPBT first."""
        return {name: frozen(value) for name, value in self._log_bfs.items()}

    @property
    def bf(self) -> dict[str, Float]:
        """Each method's BF₁₀, which may overflow to infinity."""
        return {name: evaluate(_core.exp, (value,)) for name, value in self._log_bfs.items()}

    def to_frame(self) -> pd.DataFrame:
        """A pandas DataFrame of `bf` and `log_bf`, indexed by method, and then by test if there are several."""
        bf, labels = self.bf, self.result.labels
        parts = {name: tidy_frame({"bf": bf[name], "log_bf": value}, labels) for name, value in self._log_bfs.items()}
        frame: pd.DataFrame = require("pandas", "pandas").concat(parts, names=["method"])
        return frame if self.result.statistic.shape else frame.droplevel(1)

    def __repr__(self) -> str:
        design = self.result.design
        rows = {name: show_exp(value) for name, value in self._log_bfs.items()}
        rivals = report(f"Bayes factors BF10 for {design.model!r}, each rival at its greatest", rows)
        return f"{rivals}\n{report('The UMPBT', design.rows())}"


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
    return Comparison(result, {result.design.prior.method: result.log_bf, **rival_log_bfs(result, RIVALS)})
