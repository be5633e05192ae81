"""The outcome of a Bayes test with the user's own prior."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.result import Evidence
from umpbt._interop.frames import tidy_frame
from umpbt._support.evaluate import evaluate
from umpbt._support.immutable import lazy
from umpbt._support.report import report, show_exp, show_flags, show_posterior
from umpbt._support.threads import WORKERS, on_threads
from umpbt._support.typing import Bool, Float
from umpbt._support.validation import OPEN_UNIT, common_shape

if TYPE_CHECKING:
    import pandas as pd


class BayesResult(Evidence):
    """The outcome of a Bayes test, which rejects H₀ when H₁ has the larger posterior probability.

    Attributes
    ----------
    log_bf : float or ndarray
        The natural logarithm of the Bayes factor BF₁₀.
    log_gamma : float or ndarray
        The logarithm of the prior odds for H₀.

    Examples
    --------
    >>> umpbt.bayes.simple_test(-12.1, -10.3, prior_null=0.75)
    Bayes test of simple hypotheses
      Bayes factor BF10          6.05
      prior odds for H0 (gamma)  3
      BF10 > gamma               yes
      P(H0 | data)               0.3315
    """

    __module__ = "umpbt.bayes"

    log_bf: Float
    log_gamma: Float
    _subject: str
    _labels: Any = None
    _log_odds: Float | None = None  # log BF − log γ, where that difference would cancel

    @classmethod
    def _given_prior(cls, subject: str, log_bf: Float, prior_null: ArrayLike, labels: Any) -> Self:
        prior = OPEN_UNIT.view(prior_null, "prior_null")
        gamma = prior / (1 - prior)
        if gamma.shape:
            log_bf = np.broadcast_to(log_bf, common_shape(data=log_bf, prior_null=gamma))
        log_gamma = evaluate(_core.log, (gamma,))
        return cls._trusted(
            log_bf=log_bf, gamma=gamma, log_gamma=log_gamma, _subject=subject, _workers=WORKERS.get(), _labels=labels
        )

    @lazy
    def gamma(self) -> Float:
        """The prior odds for H₀, which the Bayes factor must exceed."""
        return evaluate(_core.exp, (self.log_gamma,))

    @lazy
    def reject(self) -> Bool:
        """Whether the Bayes factor exceeds γ."""
        return self.log_bf > self.log_gamma

    def posterior_null(self, prior_null: ArrayLike | None = None) -> Float:
        """The posterior probability of H₀, under the test's own prior unless `prior_null` replaces P(H₀)."""
        if prior_null is not None:
            return super().posterior_null(prior_null)
        return on_threads(self._workers, lambda: evaluate(_core.posterior_from_odds, self._odds()))

    def to_frame(self) -> "pd.DataFrame":
        """A pandas DataFrame with one row per test, and the index of the data if that was a Series."""
        columns = {name: getattr(self, name) for name in ("bf", "log_bf", "gamma", "reject")}
        return tidy_frame({**columns, "posterior_null": self.posterior_null()}, self._labels)

    def _odds(self) -> tuple[Float, Float]:
        return (self.log_bf, self.log_gamma) if self._log_odds is None else (self._log_odds, np.float64(0))

    def __repr__(self) -> str:
        rows = {
            "Bayes factor BF10": show_exp(self.log_bf),
            "prior odds for H0 (gamma)": show_exp(self.log_gamma),
            "BF10 > gamma": show_flags(self.reject),
            "P(H0 | data)": show_posterior(_core.difference(*self._odds())),
        }
        return report(f"Bayes test of {self._subject}", rows)
