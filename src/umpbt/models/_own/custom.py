"""The user's own model, from a Bayes factor that is monotone in the statistic (Theorem 2 of the paper)."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base.contract import Match
from umpbt._support.typing import Float
from umpbt._support.user_functions import Function, call, require_function
from umpbt._support.validation import FINITE
from umpbt.models._own.custom_side import CustomSide
from umpbt.models._own.user_model import UserModel


class CustomModel(UserModel):
    """Any statistic y whose Bayes factor g(y, θ) is strictly monotone in y, increasing or decreasing.

    You give the log of g, the likelihood ratio of θ against the null, and the uniformly most powerful test is found by
    a numerical search.

    Parameters
    ----------
    log_g : callable
        ``log_g(y, theta)``, the log of the ratio of y's density under θ to that under `theta0`, for
        arrays that broadcast. As a function of θ it must be smooth, with one peak.
    theta0 : float
        The value of θ under the null.
    bounds : (float, float), default (-inf, inf)
        The range of θ. If `theta0` is one of its ends, the model has one side.
    distribution : callable, optional
        ``distribution(theta)``, the SciPy distribution of y. Levels, power, p-values and simulation
        need it; without it, give designs a `gamma`.
    support : (float, float), optional
        The least and the greatest y. The default is that of `distribution`, or the whole line.
    discrete : bool, optional
        Whether y is a whole number. The default follows `distribution`, or is False.

    Raises
    ------
    ValueError
        If g is found not to be monotone in y, or to contradict `distribution`. `umpbt.existence.check`
        examines a g that is not monotone.

    References
    ----------
    Nikooienejad and Johnson. On the existence of uniformly most powerful Bayesian tests with application to non-central
    chi-squared tests. arXiv:1804.01187.

    Examples
    --------
    The location of one logistic observation, which is no exponential family:

    >>> from scipy import stats
    >>> model = umpbt.CustomModel(
    ...     lambda y, theta: stats.logistic.logpdf(y, theta) - stats.logistic.logpdf(y),
    ...     theta0=0,
    ...     distribution=stats.logistic,
    ... )
    >>> design = model.design(alpha=0.05, alternative="greater")
    >>> print(f"{design.theta:.4f} {design.gamma:.4f}")
    2.9444 5.2632
    """

    parameter_domains = {"theta0": FINITE}
    _sides: dict[int, CustomSide]  # type: ignore[assignment]

    def __init__(
        self,
        log_g: Function,
        theta0: float,
        *,
        bounds: ArrayLike = (-math.inf, math.inf),
        distribution: Function | None = None,
        support: tuple[float, float] | None = None,
        discrete: bool | None = None,
    ) -> None:
        super().__init__(bounds, support, distribution, discrete, theta0=theta0)
        if self.shape:
            raise ValueError("support must be one pair of numbers")
        self._functions = (require_function(log_g, "log_g"),)
        self._add_sides(lambda end: CustomSide(self, end, self._raw))
        self._require_agreement("check that log_g is the log density of y under theta minus that under theta0")

    def _raw(self, y: Any, theta: Any) -> Any:
        """The user's log g. Between two counts, where a probability is 0, it is continued by a straight line."""
        count = np.floor(y) if self.discrete else y
        value = call(self._functions[0], "log_g", count, theta)
        if not (self.discrete and np.any(between := count < y)):
            return value
        following = call(self._functions[0], "log_g", np.ceil(y), theta)
        return np.where(between, value * (count + 1 - y) + following * (y - count), value)

    @np.errstate(all="ignore")
    def log_g(self, y: Any, theta: Any) -> Any:
        value = self._raw(y, theta)
        if not np.isnan(value.min(initial=0)) and not np.any(theta == self.theta0):
            return (np.array(value) if not value.flags.writeable else value)[()]
        # A formula is often 0/0 at the null, and ∞ − ∞ at an infinite y.
        if np.isinf(y).any():
            far = self._raw(np.clip(y, -1e14, 1e14), theta)
            value = np.where(np.isnan(value), np.where(np.abs(far) > 1e4, far * np.inf, far), value)
        return np.where((theta == self.theta0) & ~np.isnan(y), 0.0, value)[()]

    @np.errstate(all="ignore")
    def match(self, alpha: Float, side: int) -> Match:
        found = super().match(alpha, side)
        if np.all(side * self.direction * (found.critical - self.neutral) > 0):  # otherwise α is refused
            self._sides[side].require_rise(*map(np.ravel, found))
        return found

    @np.errstate(all="ignore")
    def crossing(self, theta: Any, log_gamma: Any) -> Any:
        theta, log_gamma = np.broadcast_arrays(theta, log_gamma)
        roots = np.full(theta.shape, np.nan)
        for side, found in self._sides.items():
            if (own := (side * (theta - self.theta0) > 0) & ~np.isnan(log_gamma)).any():
                roots[own] = found.root(theta[own], log_gamma[own], np.full(own.sum(), found.y))
        return roots[()]
