"""The user's own model, from a Bayes factor that is monotone in the statistic (Theorem 2 of the paper)."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._typing import FloatArray
from umpbt._user_functions import Function, call, require_function
from umpbt.models._custom_side import CustomSide
from umpbt.models._ladder import ladder, middle_rung, rungs_near
from umpbt.models._user_model import UserModel


class CustomModel(UserModel):
    """Any statistic y whose Bayes factor g(y, θ) is monotone in y, increasing or decreasing.

    Parameters
    ----------
    log_g : callable
        ``log_g(y, theta)``, the log of the ratio of y's density under θ to that under `theta0`, for
        arrays that broadcast. It must be smooth with one peak in θ, and defined between whole numbers.
    theta0 : float
        θ under the null.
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
        If g is found not to be monotone in y. `umpbt.existence.check` examines such a g.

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

    __module__ = "umpbt"

    _sides: dict[int, CustomSide]  # type: ignore[assignment]

    @np.errstate(all="ignore")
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
        self._describe(theta0, bounds, support, distribution, discrete)
        if any(end.shape for end in self._support):
            raise ValueError("support must be one pair of numbers")
        self._set(_functions=(require_function(log_g, "log_g"),))
        ys = self._statistics()
        ladders = {side: ladder(float(self.theta0), end) for side, end in self._ends().items()}
        trend = sum(side * self._trend(ys, thetas) for side, thetas in ladders.items())
        self._set(_direction=1 if trend > 0 else -1)
        self._set(_sides={side: CustomSide(self, self._raw, side, ys, thetas) for side, thetas in ladders.items()})

    def _statistics(self) -> FloatArray:
        """A ladder over the support, in increasing order."""
        least, most = map(float, self._support)
        if math.isinf(least) and math.isinf(most):
            return np.concatenate([ladder(0, least)[::-1], ladder(0, most)])
        inside = ladder(least, most) if math.isfinite(least) else ladder(most, least)[::-1]
        ends = [[end] * (self._discrete and math.isfinite(end)) for end in (least, most)]
        return np.concatenate([ends[0], inside, ends[1]])

    def _trend(self, ys: FloatArray, thetas: FloatArray) -> Any:
        """By how many more of its steps g rises with y than falls, at moderate values."""
        y, theta = (
            rungs_near(ys, middle_rung(ys)),
            rungs_near(thetas - self.theta0, middle_rung(thetas - self.theta0)) + self.theta0,
        )
        steps = np.diff(self._raw(y, theta[:, None]))
        return np.sign(steps[np.abs(steps) > 1e-9]).sum()

    def _raw(self, y: Any, theta: Any) -> FloatArray:
        return call(self._functions[0], "log_g", y, theta)

    @np.errstate(all="ignore")
    def _log_g(self, y: Any, theta: Any) -> Any:
        value = self._raw(y, theta)
        if not np.isnan(value.min(initial=0)) and not np.any(theta == self.theta0):
            return np.array(value) if not value.flags.writeable else value
        # A formula is often 0/0 at the null, and ∞ − ∞ at an infinite y.
        if np.isinf(y).any():
            far = self._raw(np.clip(y, -1e14, 1e14), theta)
            value = np.where(np.isnan(value), np.where(np.abs(far) > 1e4, far * np.inf, far), value)
        return np.where((theta == self.theta0) & ~np.isnan(y), 0.0, value)

    @np.errstate(all="ignore")
    def _root(self, theta: Any, log_gamma: Any) -> Any:
        theta, log_gamma = np.broadcast_arrays(theta, log_gamma)
        roots = np.full(theta.shape, np.nan)
        for side, found in self._sides.items():
            if (own := (side * (theta - self.theta0) > 0) & ~np.isnan(log_gamma)).any():
                roots[own] = found.root(theta[own], log_gamma[own], np.full(own.sum(), found.y_start))[0]
        return roots
