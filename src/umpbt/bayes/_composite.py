"""The Bayes test of composite hypotheses, under any prior on one parameter."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._interop.distributions import Distribution
from umpbt._support.arrays import as_floats
from umpbt._support.typing import FloatArray
from umpbt._support.validation import EXTENDED, FINITE
from umpbt.bayes._marginal import LogLikelihood, log_integral, log_sum, refuse_undefined
from umpbt.bayes._result import BayesResult

ACCURACY = 1e-6  # of the log Bayes factor, relative to max(1, |value|); anything worse is refused


def composite_test(
    log_lik: Callable[[Any], ArrayLike],
    prior: Any,
    null: ArrayLike,
    *,
    prior_null: ArrayLike | None = None,
    vectorized: bool = False,
    points: ArrayLike = (),
) -> BayesResult:
    """Test hypotheses about one parameter θ by averaging its likelihood over a prior.

    Parameters
    ----------
    log_lik : callable
        The log-likelihood of all the data at θ, up to a constant, and ``-np.inf`` where the data are
        impossible. If it is NaN for every θ, as with missing data, the result is NaN.
    prior : distribution
        Any univariate SciPy distribution, continuous or discrete, such as ``stats.cauchy(0, 1)``.
    null : float or (float, float)
        A number θ₀ puts a point mass on H₀: θ = θ₀, and `prior` then describes H₁. A pair is
        H₀: low ≤ θ ≤ high, whose ends may be infinite, and `prior` then covers both hypotheses.
    prior_null : array_like, optional
        The prior probability of H₀: by default 0.5 for a point, and what `prior` gives an interval.
    vectorized : bool, default False
        Whether `log_lik` maps an array of θ to an array, which is much faster than a call for each.
    points : array_like, optional
        Values of θ to look at. Only a peak that gives no sign of itself from afar needs them: a
        likelihood that is zero outside a short interval, or a spike on a much broader peak.

    Returns
    -------
    BayesResult
        The Bayes factor, the posterior probability of H₀ and the decision.

    Raises
    ------
    RuntimeError
        If the log Bayes factor cannot be found to 1e-6. The usual error is below 1e-10.

    References
    ----------
    Shao. Contingency tables and Bayes tests. Lecture 30 of Stat 710, Mathematical Statistics, University of Wisconsin.

    Examples
    --------
    Is a coin fair, if it gave 61 heads in 100 tosses and any other chance of heads is as likely as the next?

    >>> from scipy import stats
    >>> result = umpbt.bayes.composite_test(lambda p: stats.binom.logpmf(61, 100, p), stats.beta(1, 1), null=0.5)
    >>> print(f"{result.bf:.4f} {result.posterior_null():.4f}")
    1.3924 0.4180
    """
    if not callable(log_lik):
        raise TypeError(f"log_lik must be a function of the parameter, not {log_lik!r}")
    ends, hints = EXTENDED.view(null, "null"), np.ravel(FINITE.view(points, "points"))
    if ends.shape not in ((), (2,)) or not (ends[0] <= ends[1] if ends.shape else np.isfinite(ends)):
        raise ValueError(f"null must be a finite number, or a pair (low, high) with low <= high, but is {null!r}")
    with np.errstate(all="ignore"):
        average = Averages(_on_arrays(log_lik, vectorized), Distribution(prior, "prior"), hints)
        log_bf, log_gamma, error = average.against_interval(*ends) if ends.shape else average.against_point(ends)
    if error > ACCURACY * max(1, abs(log_bf)) or error == np.inf:
        raise RuntimeError(f"the integral of the likelihood did not converge: its relative error is about {error:.1g}")
    if prior_null is None and ends.shape:
        return BayesResult("composite hypotheses", log_bf, log_gamma)
    subject = "composite hypotheses" if ends.shape else f"theta = {ends:g}"
    return BayesResult.given_prior(subject, log_bf, 0.5 if prior_null is None else prior_null)


def _on_arrays(log_lik: Callable[[Any], ArrayLike], vectorized: bool) -> LogLikelihood:
    def on_arrays(theta: FloatArray) -> FloatArray:
        values = as_floats(log_lik(theta.flatten()) if vectorized else list(map(log_lik, theta.flat)), "log_lik")
        if values.size != theta.size:
            raise ValueError("log_lik must give one number for each theta: sum it over the observations")
        return values.reshape(theta.shape)

    return on_arrays


class Averages:
    """A likelihood's means over the hypotheses. Each test gives log BF, log γ and the error of log BF."""

    def __init__(self, log_lik: LogLikelihood, prior: Distribution, hints: FloatArray) -> None:
        self.log_lik, self.prior, self.hints, self.discrete = log_lik, prior, hints, prior.is_discrete()
        self.support = prior.support()
        if np.ndim(self.support[0]) or np.isnan(self.support).any():
            raise ValueError("prior must be one distribution with valid parameters")
        if prior.is_periodic():
            raise ValueError("prior must have a total mass of 1, but vonmises repeats for ever: use vonmises_line")

    def against_point(self, null: Any) -> tuple[Any, Any, Any]:
        """For θ = `null`, against the whole prior."""
        self.hints = np.append(self.hints, null)
        other, error = self._integral(self.log_lik, [self.support])
        at_null = self.log_lik(self.hints[-1:])
        if not np.isnan(other):
            refuse_undefined(self.hints[-1:], at_null)
        return self._log_ratio(other, at_null[0]), 0, error

    def against_interval(self, low: float, high: float) -> tuple[Any, Any, Any]:
        """For `low` ≤ θ ≤ `high`, against the rest."""
        inside, outside = [(low, high)], [(-np.inf, low), (high, np.inf)]
        if self.discrete:  # an atom within rounding of an end, as 0.1 + 0.2 is of 0.3, is in H₀ alone
            shift = abs(self.prior.unshifted()[1])
            first, last = np.array([low, high]) + np.nan_to_num(np.abs([low, high]) + shift) * [-1e-15, 1e-15]
            inside = [(first, last)]
            outside = [(-np.inf, np.nextafter(first, -np.inf)), (np.nextafter(last, np.inf), np.inf)]
        masses = [self._integral(np.zeros_like, pieces) for pieces in (inside, outside)]
        if min(mass for mass, _ in masses) == -np.inf:
            raise ValueError(f"the prior must give both hypotheses some probability, but null is ({low:g}, {high:g})")
        null, other = (self._integral(self.log_lik, pieces) for pieces in (inside, outside))
        log_gamma = masses[0][0] - masses[1][0]
        error = sum(error for _, error in (null, other, *masses))
        return self._log_ratio(other[0], null[0]) + log_gamma, log_gamma, error

    def _integral(self, log_lik: LogLikelihood, pieces: list[tuple[float, float]]) -> tuple[Any, Any]:
        """The log integral over the pieces, and its relative error."""
        total = np.full(2, -np.inf)
        for low, high in pieces:
            low, high = max(low, self.support[0]), min(high, self.support[1])
            if low < high or (low == high and self.discrete and np.isfinite(low)):
                method = log_sum if self.discrete else log_integral
                total = np.logaddexp(total, method(log_lik, self.prior, low, high, self.hints))
        return total[0], np.exp(total[1] if np.isinf(total[1]) else total[1] - total[0])

    @staticmethod
    def _log_ratio(other: Any, null: Any) -> Any:
        if other == null == -np.inf:
            raise RuntimeError("log_lik is -inf wherever the search looked; give a theta that fits the data in points")
        return other - null
