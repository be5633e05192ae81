"""A result's Bayes factor beside its rivals."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from umpbt import _core
from umpbt._base import Result
from umpbt._base.most_powerful import MostPowerful
from umpbt._interop.frames import tidy_frame
from umpbt._support.evaluate import evaluate
from umpbt._support.immutable import Immutable, frozen
from umpbt._support.optional import require
from umpbt._support.report import report, show_exp
from umpbt._support.threads import threaded
from umpbt._support.typing import Float
from umpbt.bayes._rivals import RIVALS, rival_log_bfs
from umpbt.models._chi_squared import ChiSquared
from umpbt.models._fisher_f import FisherF
from umpbt.models._normal_mean import NormalMean
from umpbt.models._student_t import StudentT

if TYPE_CHECKING:
    import pandas as pd

BY_NAME = {rival.name: rival for rival in RIVALS}
HEADINGS = {"maximised": "Maximised for these data, so never below 1", "fixed": "Fixed default priors"}
WITH_N = {
    ChiSquared: "CohensW(n, df)",
    StudentT: "CohensD(n, n2)",
    FisherF: "CohensF(n, dfn, dfd)",
    NormalMean: "NormalMean(n), as a mean",
}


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

    result: Result
    _log_bfs: dict[str, Float]

    def __init__(self, result: Result, log_bfs: dict[str, Float]) -> None:
        self._set(result=result, _log_bfs=log_bfs)

    @property
    def log_bf(self) -> dict[str, Float]:
        """The natural logarithm of each method's BF₁₀, by name, the result's own first."""
        return {name: frozen(value) for name, value in self._log_bfs.items()}

    @property
    def bf(self) -> dict[str, Float]:
        """Each method's BF₁₀, which may overflow to infinity."""
        return {name: evaluate(_core.exp, (value,)) for name, value in self._log_bfs.items()}

    @property
    def kind(self) -> dict[str, str]:
        """Each method's kind: "own" for the result's, then "maximised" with the data in view, or "fixed" before."""
        own, *others = self._log_bfs
        return {own: "own"} | {name: BY_NAME[name].kind for name in others}

    def to_frame(self) -> pd.DataFrame:
        """A frame with one row for each method, and for each test if there are several.

        Returns
        -------
        pandas.DataFrame
            The columns `bf`, `log_bf` and `kind`, indexed by method and then by test.

        Examples
        --------
        >>> umpbt.bayes.compare(umpbt.from_chi2(12.654, 6)).to_frame().reset_index().round(2)
                           method    bf  log_bf       kind
        0                   UMPBT  3.52    1.26        own
        1             gamma prior  2.97    1.09  maximised
        2            moment prior  3.08    1.12  maximised
        3           p-value bound  2.49    0.91  maximised
        4  likelihood-ratio bound  3.52    1.26  maximised
        """
        columns: dict[str, dict[str, Any]] = {"bf": self.bf, "log_bf": self._log_bfs, "kind": self.kind}
        parts = {
            name: tidy_frame({column: values[name] for column, values in columns.items()}, self.result.labels)
            for name in self._log_bfs
        }
        frame: pd.DataFrame = require("pandas", "pandas").concat(parts, names=["method"])
        return frame if self.result.statistic.shape else frame.droplevel(1)

    def __repr__(self) -> str:
        design, (own, *others) = self.result.design, self._log_bfs
        sections = {f"Bayes factors BF10 for {design.model!r}": {own: show_exp(self._log_bfs[own])}}
        for rival in (BY_NAME[name] for name in others):
            text = show_exp(self._log_bfs[rival.name]) + (rival.detail and f"  ({rival.detail})")
            sections.setdefault(HEADINGS[rival.kind], {})[rival.name] = text
        with_n = next((call for model, call in WITH_N.items() if isinstance(design.model, model)), None)
        for rival in RIVALS:
            if isinstance(design.model, rival.given_n) and rival.name not in others:
                advice = f"needs n: test the statistic with {with_n}"
                sections.setdefault(HEADINGS[rival.kind], {})[rival.name] = advice
        sections[f"The {own}"] = design.rows()
        return "\n".join(report(title, rows) for title, rows in sections.items())


@threaded
def compare(result: Result, *, workers: int = 1) -> Comparison:
    """Set a result's Bayes factor beside every other default Bayes factor that applies to it.

    The maximised rivals have the scale that favours the alternative most, so none can favour the null.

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

    The others have a fixed default prior, on the result's own side of the null.

    ========================== ============================== =================================
    Name                       Applies to                     Prior
    ========================== ============================== =================================
    ``UMPBT``                  a result with another prior    the UMPBT's, at that threshold
    ``Gunel-Dickey``           one table; two-sided Fisher    `gunel_dickey_log_bf`'s default
    ``JZS``                    `umpbt.CohensD`                ``Cauchy(2**-0.5)``
    ``Zellner-Siow``           `umpbt.CohensF`                ``ZellnerSiow(1)``
    ``Beta``                   a proportion or a correlation  ``Beta(1, 1)``
    ``BIC``                    any result that knows its n    that of `bic_log_bf`
    ========================== ============================== =================================

    Parameters
    ----------
    result : Result
        The outcome of any test, with any prior, for one statistic or an array of them.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    Comparison
        Each method's Bayes factor by name. Print it for a table.

    Examples
    --------
    For these stomach cancers by site and blood group, the prior decides which way the evidence points:

    >>> table = [[104, 140, 52], [116, 117, 52], [28, 39, 11], [28, 12, 8]]
    >>> for name, bf in umpbt.bayes.compare(umpbt.contingency_test(table)).bf.items():
    ...     print(f"{name:24}{bf:.3g}")
    UMPBT                   3.52
    gamma prior             2.97
    moment prior            3.08
    Albert                  2.99
    empirical Dirichlet     3.06
    p-value bound           2.49
    likelihood-ratio bound  3.52
    Gunel-Dickey            0.00717
    BIC                     1.58e-06
    """
    if not isinstance(result, Result):
        raise TypeError(f"result must be the Result of a test such as from_chi2, not {type(result).__name__}")
    own = "UMPBT" if isinstance(result.design.prior, MostPowerful) else "chosen prior"
    return Comparison(result, {own: result.log_bf, **rival_log_bfs(result, RIVALS)})
