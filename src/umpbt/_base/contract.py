"""What a model must know, and may know better than the defaults: its mathematics, on plain arrays."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from umpbt import _core
from umpbt._base.counts import CountShape
from umpbt._base.parameters import Parameterised
from umpbt._support.evaluate import evaluate
from umpbt._support.immutable import lazy
from umpbt._support.scalars import maximum, minimum
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import FINITE, REAL_DATA, Domain


class Match(NamedTuple):
    """The one-sided UMPBT of a continuous statistic at some level."""

    theta: Float
    log_gamma: Float
    critical: Float


class ModelContract(Parameterised, ABC):
    """The half of `Model` that a subclass fills in.

    Hooks get checked float64 numbers or arrays, which broadcast with the parameters, and give NaN for NaN.
    `side` is +1 for θ above the null and −1 below, and `tail` says the same of y.
    """

    statistic_domain: Domain = REAL_DATA
    theta_domain: Domain = FINITE
    null: Float = np.float64(0)  # θ under the null
    neutral: Float = np.float64(0)  # the y whose estimate is the null: in an exponential family, the null mean
    alternatives: tuple[Alternative, ...] = ("two-sided", "greater", "less")  # the default comes first
    direction = 1  # −1 where y tends to fall as θ rises
    discrete = False  # y is a whole number
    mass_tolerance = 1e-7  # counts this close in probability are tied in a two-sided p-value, as in SciPy's binomtest

    # Promises that only save time.
    symmetric = False  # the null is θ = 0, and −y has the distribution of −θ
    nan_outside_domains = False  # `log_g` and `crossing` are kernels that give NaN there, so checks can wait for one
    parameters_repeat = False  # arrays of parameters tend to hold a few whole numbers many times

    @property
    def has_distribution(self) -> bool:
        """Whether the distribution of y is known, as levels, power, p-values and simulation need."""
        return type(self).probability_beyond is not ModelContract.probability_beyond

    @lazy
    def data_domain(self) -> Domain:
        """The statistics that can be observed. For a count, `statistic_domain` also holds the numbers between."""
        domain = self.statistic_domain
        if not self.discrete:
            return domain
        return Domain(f"a whole number, {domain.allowed}", domain.low, domain.high, whole=True, missing=True)

    @lazy
    def null_counts(self) -> CountShape:
        """What the hook `count_shape` gives, which every step of a search asks for.

        :meta private:
        """
        return self.count_shape()

    def extreme(self, tail: int) -> Any:
        """The last possible y towards this tail."""
        return self.statistic_domain.high if tail > 0 else self.statistic_domain.low

    # Hooks that every model has. They are enough for designs from γ.

    @abstractmethod
    def log_g(self, y: Float, theta: Float) -> Float:
        """Hook: the log Bayes factor of y for θ against the null. For a count it is linear between whole numbers."""

    @abstractmethod
    def crossing(self, theta: Float, log_gamma: Float) -> Float:
        """Hook: the boundary r(θ), the y at which `log_g` equals log γ."""

    @abstractmethod
    def optimum(self, log_gamma: Float, side: int) -> tuple[Float, Float]:
        """Hook: the θ* on this side whose boundary is easiest to cross, and that boundary."""

    # Hooks for levels, power, p-values and simulation.

    def estimate(self, y: Float, side: int) -> Float:
        """Hook: the θ on this side that maximises `log_g` at y, which need not be a whole number."""
        raise self._lacks("estimate")

    def probability_beyond(self, y: Float, theta: Float, tail: int) -> Float:
        """Hook: the probability under θ that the statistic lies strictly beyond y."""
        raise self._lacks("probability_beyond")

    def quantile(self, alpha: Float, tail: int) -> Float:
        """Hook, for a continuous statistic: the y beyond which the null puts probability α."""
        raise self._lacks("quantile")

    def log_mass(self, y: Float) -> Float:
        """Hook, for a count: the log of its probability under the null, up to a constant."""
        raise self._lacks("log_mass")

    def count_shape(self) -> CountShape:
        """Hook, for a count: its range, mode and first moments under the null."""
        raise self._lacks("count_shape")

    def draw(self, theta: Float, size: tuple[int, ...], rng: np.random.Generator) -> Float:
        """Hook: random values of y under θ. The parameters and θ broadcast to `size`."""
        raise self._lacks("draw")

    def _lacks(self, hook: str) -> Exception:
        return NotImplementedError(f"this needs the hook {hook}, which {type(self).__name__} does not define")

    # Hooks with defaults, for a model that has a quicker or more accurate way.

    @np.errstate(all="ignore")
    def log_null_tail(self, y: Float, tail: int) -> Float:
        """Hook, optional: the log of `probability_beyond` under the null."""
        return np.log(self.probability_beyond(y, self.null, tail))

    def log_pvalue(self, y: Float, alternative: Alternative) -> Float:
        """Hook, optional: the log of the classical test's p-value."""
        if alternative != "two-sided":
            tail = self.direction * (1 if alternative == "greater" else -1)
            return self.log_null_tail(y - tail if self.discrete else y, tail)
        if not self.discrete:
            return minimum(minimum(self.log_null_tail(y, -1), self.log_null_tail(y, 1)) + math.log(2), 0)
        other = self.null_counts.first_no_likelier(self.log_mass, y, self.mass_tolerance)
        tails = self.log_null_tail(minimum(y, other) + 1, -1), self.log_null_tail(maximum(y, other) - 1, 1)
        return minimum(evaluate(_core.log_add_exp, tails), 0)

    def match(self, alpha: Float, side: int) -> Match:
        """Hook, optional: θ*, log γ and the critical value of a continuous statistic's one-sided test of level α."""
        critical = self.quantile(alpha, side * self.direction)
        theta = self.estimate(critical, side)
        return Match(theta, self.log_g(critical, theta), critical)

    def log_g_mirrored(self, y: Float, theta: Float) -> Float:
        """Hook, optional, for a symmetric model: the log of the mean of g(y, θ) and g(y, −θ)."""
        return evaluate(_core.log_mixture, (self.log_g(y, -theta), self.log_g(y, theta), 0.0))

    def draw_cost(self, points: int) -> int:
        """Hook, optional: the time to draw and test one y at each of these many points, in units of about 10 ns."""
        return 4 * points
