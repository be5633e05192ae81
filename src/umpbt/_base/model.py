"""A model knows the Bayes factor g(y, θ) and its boundary r(θ)."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.design import Design
from umpbt._base.discrete import align, default_threshold
from umpbt._base.result import Result
from umpbt._base.threshold import DEFAULT_LEVEL, Threshold, read_threshold
from umpbt._base.two_sided import Pair, TwoSided
from umpbt._support.arrays import as_floats, is_lazy, row_labels
from umpbt._support.checks import checked
from umpbt._support.evaluate import evaluate
from umpbt._support.grouping import can_group, group
from umpbt._support.immutable import Immutable, lazy
from umpbt._support.report import show
from umpbt._support.threads import threaded
from umpbt._support.typing import Alternative, Container, DesignOptions, Float, FloatArray, Numbers, Real
from umpbt._support.validation import Domain, check_choice, common_shape, refuse

Solution: TypeAlias = tuple[Float, tuple[Float, ...], tuple[Float, ...] | None]  # as `Design` takes it

TAILS = {"greater": 1.0, "less": -1.0, "two-sided": 0.0}  # as the kernels take them


class Model(Immutable, ABC):
    """The base of every model: a statistic y whose Bayes factor g(y, θ) is monotone in y.

    Parameters may be arrays, and broadcast with the arguments of each method. Every method takes
    `workers`, the number of threads for large arrays, where -1 means every core.
    """

    __module__ = "umpbt"

    # A subclass sets its parameters, and nothing else that is public, with `_set`. In the hooks at the
    # end, `side` is +1 for θ above the null and −1 below; `tail` says the same of y.
    _statistic_domain: Domain
    _theta_domain: Domain
    _alternatives: tuple[Alternative, ...] = ("two-sided", "greater", "less")  # the default comes first
    _direction = 1  # −1 where y tends to fall as θ rises
    _discrete = False  # y is a whole number; `_discrete.CountSide` has the conventions for `_optimum` and `_match`
    _symmetric = False  # the null is θ = 0 and −y has the distribution of −θ, which shortens two-sided designs
    _has_distribution = True
    # A parameter whose arrays tend to hold a few whole numbers many times. It is not inherited, since `design`
    # passes those numbers to the constructor.
    _repeating: str
    _null: Float = np.float64(0)  # θ under the null

    @overload
    def log_bf(self, y: Container, theta: ArrayLike, *, workers: int = 1) -> Container: ...
    @overload
    def log_bf(self, y: Numbers, theta: ArrayLike, *, workers: int = 1) -> FloatArray: ...
    @overload
    def log_bf(self, y: Real, theta: ArrayLike, *, workers: int = 1) -> Float: ...
    @threaded
    def log_bf(self, y: Any, theta: Any, *, workers: int = 1) -> Any:
        """The log Bayes factor log g(y, θ) for the point alternative `theta`, in the container given."""
        y = self._admit_statistic(y)
        return self._log_bf(y, self._theta_domain.admit(theta, "theta"))

    @overload
    def boundary(self, theta: Container, **options: Unpack[DesignOptions]) -> Container: ...
    @overload
    def boundary(self, theta: Numbers, **options: Unpack[DesignOptions]) -> FloatArray: ...
    @overload
    def boundary(self, theta: Real, **options: Unpack[DesignOptions]) -> Float: ...
    @threaded
    def boundary(
        self,
        theta: Any,
        *,
        alpha: ArrayLike | None = None,
        gamma: ArrayLike | None = None,
        log_gamma: ArrayLike | None = None,
        alternative: Alternative | None = None,
        workers: int = 1,
    ) -> Any:
        """The statistic r(θ) at which the Bayes factor for `theta` equals γ, in the container given.

        Give any γ > 0 as `gamma` or `log_gamma`. Otherwise γ is that of
        ``design(alpha=alpha, alternative=alternative)``.
        """
        threshold = read_threshold(alpha, gamma, log_gamma)
        if threshold is None or threshold.keyword == "alpha":
            level = self.design(alpha=alpha, alternative=alternative).log_gamma
        else:
            level = threshold.log_gamma()
        return self._boundary(self._admit_alternative(theta), level)

    @threaded
    def design(
        self,
        *,
        alpha: ArrayLike | None = None,
        gamma: ArrayLike | None = None,
        log_gamma: ArrayLike | None = None,
        alternative: Alternative | None = None,
        workers: int = 1,
    ) -> Design:
        """Find the uniformly most powerful Bayesian test.

        Parameters
        ----------
        alpha, gamma, log_gamma : array_like, optional
            At most one threshold: the level of the classical test to match, the Bayes factor γ to
            exceed, or its logarithm. The default is ``alpha=0.05``, or for a discrete model the γ of
            the 5% z test.
        alternative : {"two-sided", "greater", "less"}, optional
            The side of the null on which θ lies. The default is two-sided if the model has two sides.
        workers : int, default 1
            Threads for large arrays; -1 means every core.

        Returns
        -------
        Design

        Raises
        ------
        NoUMPBTError
            If γ ≤ 1, or `alpha` is too large to match.
        """
        if alternative is None:
            alternative = self._alternatives[0]
        else:
            check_choice(alternative, "alternative", self._alternatives)
        threshold = read_threshold(alpha, gamma, log_gamma) or self._default_threshold(alternative)
        threshold.require_evidence()
        if threshold.value.shape:
            common_shape(**self._parameters(), **{threshold.keyword: threshold.value})
        elif name := self._column_to_group():
            with suppress(ValueError):  # which is raised again below, with the place of the element at fault
                solution = self._solve_each_once(name, threshold, alternative)
                return Design(self, alternative, threshold, *solution)
        return Design(self, alternative, threshold, *self._solve(threshold, alternative))

    def _solve(self, threshold: Threshold, alternative: Alternative) -> Solution:
        if alternative == "two-sided":
            return self._two_sided(threshold)
        side = 1 if alternative == "greater" else -1
        if threshold.keyword == "alpha":
            theta, level, critical = self._match(threshold.value, side)
        else:
            level = threshold.log_gamma()
            theta, critical = self._optimum(level, side)
            if self._discrete:
                critical = align(critical, side * self._direction, lambda y: self._log_bf(y, theta), level)
        return level, (theta,), (critical,)

    def _column_to_group(self) -> str | None:
        """The repeating parameter, if it is the only array and is worth grouping."""
        name: str | None = vars(type(self)).get("_repeating")
        if not name or not can_group(getattr(self, name)):
            return None
        return name if sum(value.ndim > 0 for value in self._parameters().values()) == 1 else None

    def _solve_each_once(self, name: str, threshold: Threshold, alternative: Alternative) -> Solution:
        """`_solve`, from each distinct value of that parameter."""
        distinct, place = group(getattr(self, name))
        model = type(self)(**{**self._parameters(), name: distinct})
        level, thetas, criticals = model._solve(threshold, alternative)
        return (
            level.take(place) if level.shape else level,
            tuple(theta.take(place) for theta in thetas),
            criticals and tuple(critical.take(place) for critical in criticals),
        )

    def _test(self, y: ArrayLike, name: str, **options: Any) -> Result:
        """`design(**options).test(y)`, for functions that know the statistic by another name."""
        statistic = self._copy_statistic(y, name)
        return Result(self.design(**options), statistic, row_labels(y))

    def _parameters(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        theirs = other._parameters()
        return all(np.array_equal(value, theirs[name]) for name, value in self._parameters().items())

    def __hash__(self) -> int:
        return hash((type(self), *(v.shape if isinstance(v, np.ndarray) else v for v in self._parameters().values())))

    def __repr__(self) -> str:
        listed = ", ".join(f"{name}={show(value, 15)}" for name, value in self._parameters().items())
        return f"{type(self).__name__}({listed})"

    # Hooks with defaults.

    @lazy
    def _real_domain(self) -> Domain:
        """Where `log_bf` is defined: between counts too, so that it can be read at a discrete model's boundary."""
        return replace(self._statistic_domain, whole=False) if self._discrete else self._statistic_domain

    def _admit_statistic(self, y: Any) -> Any:
        return self._real_domain.admit(y, "y")

    def _copy_statistic(self, y: ArrayLike, name: str) -> Float:
        return self._statistic_domain.copy(y, name)

    def _admit_alternative(self, theta: Any) -> Any:
        """Check a θ for `boundary`, which the null itself has none of."""
        theta = checked(self._theta_domain.admit(theta, "theta"))
        if not is_lazy(theta):
            values = theta if isinstance(theta, float) else as_floats(theta, "theta")
            refuse(values == self._null, "theta", values, "different from its value under the null")
        return theta

    def _null_tail(self, critical: Float, tail: int) -> Float:
        """`_tail` under the null, for which a model may have a quicker way."""
        return self._tail(critical, self._null, tail)

    def _default_threshold(self, alternative: Alternative) -> Threshold:
        return default_threshold(alternative) if self._discrete else DEFAULT_LEVEL

    def _draw_work(self, points: int) -> int:
        """The cost of drawing and testing one y at each point of a grid, which sizes a simulation's blocks."""
        return 4 * points

    def _log_bf_mixture(self, y: Any, lower: Float, upper: Float) -> Any:
        """The log of the mean of g(y, lower) and g(y, upper)."""
        halves = self._log_bf(y, lower), self._log_bf(y, upper)
        return evaluate(_core.log_mean_exp, halves)

    def _two_sided(self, threshold: Threshold) -> tuple[Float, Pair, Pair | None]:
        """Log γ, the lower and upper θ, and the lower and upper critical values unless those can wait."""
        tests = TwoSided(self)
        if threshold.keyword == "alpha":
            return tests.match(threshold.value)
        level = threshold.log_gamma()
        return level, tests.alternatives(level), None

    # Each model's own mathematics. Arguments are checked, or are `Unchecked` in `_log_bf`.

    @abstractmethod
    def _log_bf(self, y: Any, theta: Any) -> Any:
        """Log g(y, θ), by `evaluate` alone so that containers survive; NaN outside the domain."""

    @abstractmethod
    def _boundary(self, theta: Any, log_gamma: Float) -> Any:
        """r(θ), likewise."""

    @abstractmethod
    def _optimum(self, log_gamma: Float, side: int) -> tuple[Float, Float]:
        """θ* and the critical value r(θ*)."""

    @abstractmethod
    def _match(self, alpha: Float, side: int) -> tuple[Float, Float, Float]:
        """θ*, log γ and the critical value of the one-sided UMPBT of level α."""

    @abstractmethod
    def _log_pvalue(self, y: Float, alternative: Alternative) -> Float:
        """The log of the classical test's p-value."""

    @abstractmethod
    def _tail(self, critical: Float, theta: Float, tail: int) -> Float:
        """The probability under θ that y lies strictly beyond the critical value."""

    @abstractmethod
    def _sample(self, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Float:
        """Draws of y under θ; the parameters and θ broadcast to `size`."""
