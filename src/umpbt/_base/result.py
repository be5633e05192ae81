"""A result is a design applied to data."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._interop.frames import tidy_frame
from umpbt._support.evaluate import evaluate
from umpbt._support.immutable import Immutable, lazy
from umpbt._support.report import report, show, show_exp, show_flags, show_posterior
from umpbt._support.threads import WORKERS, on_threads
from umpbt._support.typing import Bool, Float
from umpbt._support.validation import OPEN_UNIT, common_shape

if TYPE_CHECKING:
    import pandas as pd

    from umpbt._base.design import Design


class Evidence(Immutable):
    """What follows from any log Bayes factor."""

    if TYPE_CHECKING:

        @property
        def log_bf(self) -> Float: ...

    @lazy
    def bf(self) -> Float:
        """The Bayes factor BF₁₀, which may overflow to infinity."""
        return evaluate(_core.exp, (self.log_bf,))

    def posterior_null(self, prior_null: ArrayLike = 0.5) -> Float:
        """The posterior probability of the null hypothesis, given its prior probability."""
        prior = OPEN_UNIT.view(prior_null, "prior_null")
        return on_threads(self._workers, lambda: evaluate(_core.posterior_null, (self.log_bf, prior)))


class Result(Evidence):
    """The outcome of a UMPBT, for one statistic or an array of them.

    Each quantity is computed when it is first read. Arrays are read-only.

    Attributes
    ----------
    statistic : float or ndarray
        The test statistic y.
    design : Design
        The alternative and the threshold.

    Examples
    --------
    >>> result = umpbt.from_chi2(12.65, 6)
    >>> print(f"{result.bf:.3f} {result.pvalue:.4f} {result.reject}")
    3.517 0.0489 True
    """

    __module__ = "umpbt"

    statistic: Float
    design: "Design"
    _labels: Any

    def __init__(self, design: "Design", statistic: Float, labels: Any = None, **more: Any) -> None:
        """Take over a checked statistic. `more` holds a subclass's attributes, or lazy ones already known."""
        if design.shape:
            statistic = np.broadcast_to(statistic, common_shape(statistic=statistic, design=design))
        self._set(statistic=statistic, design=design, _workers=WORKERS.get(), _labels=labels, **more)

    @lazy
    def log_bf(self) -> Float:
        """The natural logarithm of the Bayes factor BF₁₀."""
        return self.design._log_bf(self.statistic)  # type: ignore[no-any-return]

    @lazy
    def reject(self) -> Bool:
        """Whether the Bayes factor exceeds γ."""
        return self.log_bf > self.design.log_gamma

    @lazy
    def log_pvalue(self) -> Float:
        """The natural logarithm of the classical test's p-value."""
        return self.design.model._log_pvalue(self.statistic, self.design.alternative)

    @lazy
    def pvalue(self) -> Float:
        """The classical test's p-value, which may underflow to 0."""
        return evaluate(_core.exp, (self.log_pvalue,))

    @property
    def df(self) -> Float:
        """The degrees of freedom, for a χ² or t statistic."""
        return self.design.model.df  # type: ignore[attr-defined, no-any-return]

    def to_frame(self) -> "pd.DataFrame":
        """A pandas DataFrame with one row per test, and the index of the data if that was a Series."""
        return tidy_frame(self._columns(), self._labels)

    def _columns(self) -> dict[str, ArrayLike]:
        names = ("pvalue", "log_pvalue", "bf", "log_bf", "reject")
        return {"statistic": self.statistic, **self.design._columns(), **{name: getattr(self, name) for name in names}}

    def _rows(self) -> dict[str, str]:
        return {
            "statistic": show(self.statistic, self.design._statistic_digits),
            "p-value": show_exp(self.log_pvalue),
            **self.design._rows(),
            "Bayes factor BF10": show_exp(self.log_bf),
            "BF10 > gamma": show_flags(self.reject),
            "P(H0 | data), even odds": show_posterior(self.log_bf),
        }

    def __repr__(self) -> str:
        return report(f"UMPBT result for {self.design.model!r}", self._rows())
