"""The outcome of a Bayes test with the user's own prior."""

from __future__ import annotations

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.evidence import Evidence, Rows, posterior_rows
from umpbt._interop.labels import Labels, align, fit_to_shape
from umpbt._support.evaluate import evaluate
from umpbt._support.immutable import lazy
from umpbt._support.report import show_exp, show_flags
from umpbt._support.threads import WORKERS, on_threads
from umpbt._support.typing import Bool, Float
from umpbt._support.validation import OPEN_UNIT, common_shape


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
      P(H0 | data) assumes       those prior odds, and that either H0 or this H1 is true
    """

    log_bf: Float
    log_gamma: Float
    _subject: str

    def __init__(self, subject: str, log_bf: Float, log_gamma: Float, labels: Labels = (), **known: Float) -> None:
        """`known` holds any lazy attributes that the caller has more exactly than they would be computed."""
        if log_gamma.shape:
            log_bf = np.broadcast_to(log_bf, common_shape(data=log_bf, prior_null=log_gamma))
        self._set(log_bf=log_bf, log_gamma=log_gamma, shape=log_bf.shape, labels=fit_to_shape(labels, log_bf.shape))
        self._set(_subject=subject, _workers=WORKERS.get(), **known)

    @classmethod
    def given_prior(cls, subject: str, log_bf: Float, prior_null: ArrayLike, labels: Labels = ()) -> Self:
        """The result for a prior probability of H₀.

        :meta private:
        """
        labels, given = align(labels, prior_null=prior_null)
        prior = OPEN_UNIT.view(given["prior_null"], "prior_null")
        gamma = prior / (1 - prior)
        return cls(subject, log_bf, evaluate(_core.log, (gamma,)), labels, gamma=gamma)

    @lazy
    def gamma(self) -> Float:
        """The prior odds for H₀, which the Bayes factor must exceed."""
        return evaluate(_core.exp, (self.log_gamma,))

    @lazy
    def reject(self) -> Bool:
        """Whether the Bayes factor exceeds γ."""
        return self.log_bf > self.log_gamma

    def posterior_null(self, prior_null: ArrayLike | None = None) -> Float:
        """The posterior probability of H₀.

        Parameters
        ----------
        prior_null : array_like, optional
            The probability of H₀ before the data, strictly between 0 and 1. The default is the test's own.

        Returns
        -------
        float or ndarray
            The probability p / (p + (1 − p) BF₁₀), where p is the prior probability.

        Examples
        --------
        >>> result = umpbt.bayes.simple_test(-12.1, -10.3, prior_null=0.9)
        >>> print(f"{result.posterior_null():.3f} {result.posterior_null(0.5):.3f}")
        0.598 0.142
        """
        if prior_null is not None:
            return super().posterior_null(prior_null)
        return on_threads(self._workers, lambda: evaluate(_core.posterior_from_odds, (self._log_odds, 0.0)))

    @lazy
    @np.errstate(all="ignore")
    def _log_odds(self) -> Float:
        """The posterior's, for H₁."""
        return self.log_bf - self.log_gamma

    def _title(self) -> str:
        return f"Bayes test of {self._subject}"

    def _columns(self) -> dict[str, ArrayLike]:
        columns = {name: getattr(self, name) for name in ("bf", "log_bf", "gamma", "reject")}
        return {**columns, "posterior_null": self.posterior_null()}

    def _rows(self) -> Rows:
        return {
            "Bayes factor BF10": (show_exp, self.log_bf),
            "prior odds for H0 (gamma)": show_exp(self.log_gamma),
            "BF10 > gamma": (show_flags, self.reject),
            **posterior_rows(self._log_odds, "those prior odds, and that either H0 or this H1 is true"),
        }
