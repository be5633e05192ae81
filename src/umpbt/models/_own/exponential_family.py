"""The user's own one-parameter exponential family (section 3.1 of the paper)."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._support.typing import Float, FloatArray
from umpbt._support.user_functions import Function, call, require_function, root_between
from umpbt._support.validation import FINITE, POSITIVE, holds_anywhere
from umpbt.models._own.user_model import POINTER, Side, UserModel


class ExponentialFamily(UserModel):
    """The sum y of T(x) over `n` observations with the density h(x) exp(η(θ) T(x) − A(θ)).

    Every such family has a uniformly most powerful Bayesian test on each side of the null, which is found by a
    numerical search.

    Parameters
    ----------
    eta, log_normalizer : callable
        The natural parameter η(θ), which must be monotone, and A(θ). Each maps an array to an array.
    theta0 : float
        The value of θ under the null.
    n : array_like, default 1
        The number of observations.
    bounds : (float, float), default (-inf, inf)
        The range of θ. If `theta0` is one of its ends, the model has one side.
    distribution : callable, optional
        ``distribution(theta)``, the SciPy distribution of y. Levels, power, p-values and simulation
        need it; without it, give designs a `gamma`.
    support : (array_like, array_like), optional
        The least and the greatest y. The default is that of `distribution`, or the whole line.
    discrete : bool, optional
        Whether y is a whole number. The default follows `distribution`, or is False.

    References
    ----------
    Johnson (2013). Uniformly most powerful Bayesian tests. *Annals of Statistics* 41, 1716.

    Examples
    --------
    The scale σ of a Rayleigh sample, with y = Σx²:

    >>> from scipy import stats
    >>> model = umpbt.ExponentialFamily(
    ...     lambda sigma: -0.5 / sigma**2,
    ...     lambda sigma: 2 * np.log(sigma),
    ...     theta0=1,
    ...     n=20,
    ...     bounds=(0, np.inf),
    ...     distribution=lambda sigma: stats.gamma(20, scale=2 * sigma**2),
    ... )
    >>> design = model.design(alpha=0.05, alternative="greater")
    >>> print(f"{design.theta:.4f} {design.gamma:.4f} {design.critical_value:.3f}")
    1.1807 3.4426 55.758
    """

    n: Float
    parameter_domains = {"theta0": FINITE, "n": POSITIVE}
    _at_null: tuple[Float, Float]

    def __init__(
        self,
        eta: Function,
        log_normalizer: Function,
        theta0: float,
        *,
        n: ArrayLike = 1,
        bounds: ArrayLike = (-math.inf, math.inf),
        distribution: Function | None = None,
        support: tuple[ArrayLike, ArrayLike] | None = None,
        discrete: bool | None = None,
    ) -> None:
        super().__init__(bounds, support, distribution, discrete, theta0=theta0, n=n)
        self._functions = require_function(eta, "eta"), require_function(log_normalizer, "log_normalizer")
        self._at_null = call(eta, "eta", self.null), call(log_normalizer, "log_normalizer", self.null)
        if not np.isfinite(self._at_null).all():
            raise ValueError(f"eta and log_normalizer must be finite at theta0 = {self.null:g}")
        self._add_sides(lambda end: FamilySide(self, end, self._changes, self._at_null[0]))
        self._require_agreement("check that n is given, and that y is the sum of T over n, not the mean", self.n)

    def _changes(self, theta: Any) -> tuple[Any, Any]:
        """η(θ) − η(θ₀) and A(θ) − A(θ₀)."""
        (eta, normalizer), (eta0, normalizer0) = self._functions, self._at_null
        return call(eta, "eta", theta) - eta0, call(normalizer, "log_normalizer", theta) - normalizer0

    @np.errstate(all="ignore")
    def log_g(self, y: Any, theta: Any) -> Any:
        eta, normalizer = self._changes(theta)
        value = y * eta - self.n * normalizer
        if not holds_anywhere(~np.isfinite(eta + normalizer) | (eta == 0)):
            return value
        # An infinite η puts all the probability on one y, which is found from the nearest θ that η can take.
        near_eta, near_normalizer = self._changes(np.nextafter(theta, self.theta0))
        near = y * near_eta - self.n * near_normalizer
        limit = np.where(y == self.extreme(-1), near_eta < 0, (y == self.extreme(1)) & (near_eta > 0))
        value = np.where(np.isnan(value) & ~np.isnan(near), np.where(limit, near, -np.inf), value)
        return np.where((theta == self.theta0) & np.isinf(y), 0.0, value)[()]

    @np.errstate(all="ignore")
    def crossing(self, theta: Any, log_gamma: Any) -> Any:
        eta, normalizer = self._changes(theta)
        return (log_gamma + self.n * normalizer) / eta  # equation 21


class FamilySide(Side):
    """Equation 22 on one side, where r(θ) is least at n KL(θ ‖ θ₀) = log γ.

    The mean of T is A′/η′ and KL is mean × Δη − ΔA. Both grow away from the null, so a table of them brackets
    every root.
    """

    def __init__(self, model: ExponentialFamily, end: float, changes: Function, eta0: Float) -> None:
        super().__init__(model, end)
        self.changes, self.n = changes, model.n
        eta, normalizer = changes(self.thetas)
        if not (defined := np.isfinite(eta) & np.isfinite(normalizer)).any():
            raise ValueError(f"eta and log_normalizer must be finite between theta0 and {end:g}; check bounds")
        thetas, eta = self.thetas[defined], eta[defined]
        self.bound = thetas[-1] if math.isfinite(end) else np.nan
        self.tail = 1 if eta[np.abs(eta).argmax()] > 0 else -1
        highest = np.maximum.accumulate(np.maximum(self.tail * eta, 0))
        if (fallen := self.tail * eta < highest - 1e-9 * (highest + abs(eta0) + 1)).any():
            turn = thetas[fallen][0]
            raise ValueError(f"eta must be monotone, but turns by theta = {turn:g}; narrow the bounds, or {POINTER}")
        means, divergences = self._mean(thetas), self._divergence(thetas)
        rising = (np.diff(means) > 0) & (np.diff(divergences) > 0) & (divergences[:-1] > 0)
        runs = np.flatnonzero(np.diff(rising, prepend=False, append=False)).reshape(-1, 2)
        if not len(runs) or np.diff(runs).max() < 12:
            raise ValueError("log_normalizer must be convex in eta, as the log of a density's normalising constant is")
        first, last = runs[np.diff(runs).argmax()]  # on either side of these, rounding hides the trend
        self.thetas, self.means, self.divergences = (each[first : last + 1] for each in (thetas, means, divergences))
        nearest = self.thetas[np.searchsorted(self.divergences, 1e-12).clip(max=(last - first) // 2)]
        self.neutral = model.crossing(nearest, 0)  # close to the null, but clear of rounding noise
        self.moderate = np.interp(0.5 / np.fmax.reduce(self.n, None, initial=0), self.divergences, self.thetas)

    def _mean(self, theta: FloatArray) -> Any:
        """The mean of T, with the sign that makes it grow."""
        (eta, normalizer), _ = self.derivatives(lambda points: np.stack(self.changes(points), axis=1), theta)
        return self.tail * normalizer / eta

    def _divergence(self, theta: FloatArray) -> Any:
        eta, normalizer = self.changes(theta)
        return self.tail * self._mean(theta) * eta - normalizer

    def _invert(self, function: Function, table: FloatArray, targets: Any) -> Any:
        """The θ at which a growing function meets each target; a finite bound if it falls short; else NaN."""
        theta = np.where(targets > table[-1], self.bound, np.nan)
        inside = (targets > table[0]) & (targets <= table[-1])
        ends = self.thetas[np.searchsorted(table, targets[inside]) - [[1], [0]]]
        theta[inside] = root_between(lambda at, target: function(at) - target, *ends, targets[inside], tolerance=1e-11)
        return theta[()]

    def optimum(self, log_gamma: Any) -> tuple[Any, Any]:
        """The θ whose divergence is log γ / n, and its boundary."""
        theta = self._invert(self._divergence, self.divergences, log_gamma / self.n)
        unattained = np.isnan(theta) & (log_gamma / self.n > self.divergences[-1])
        return theta, np.where(unattained, self.model.extreme(self.tail), self.model.crossing(theta, log_gamma))[()]

    def estimate(self, y: Any) -> Any:
        """The θ whose mean is y."""
        return self._invert(self._mean, self.means, self.tail * y / self.n)
