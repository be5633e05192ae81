"""A design's alternative hypothesis, as a prior on θ. The UMPBT's are one point, or one on each side of the null."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from umpbt import _core
from umpbt._base.contract import ModelContract
from umpbt._support.evaluate import evaluate
from umpbt._support.immutable import frozen
from umpbt._support.report import digits_apart, show
from umpbt._support.typing import Float

NOISE = 4e-15  # in a log Bayes factor, relative to 1 + log γ
EVEN = np.float64(0)

solve = _core.kernels("roots").solve


class Prior(ABC):
    """All that a design asks of its alternative."""

    method: str  # what its tests are called in print

    @abstractmethod
    def log_bf(self, model: ModelContract, y: Float) -> Float:
        """The log of g(y, θ) averaged over θ."""

    @abstractmethod
    def crossing(self, model: ModelContract, log_gamma: Float, tail: int) -> Float:
        """The y at which the Bayes factor rises through γ towards this tail."""

    @abstractmethod
    def columns(self) -> dict[str, Float]:
        """Its numbers, under the names that a design and its frame give them."""

    @abstractmethod
    def describe(self, model: ModelContract) -> str:
        """The alternative in a few words."""

    def __post_init__(self) -> None:
        frozen(tuple(vars(self).values()))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(vars(self).values())


def show_theta(theta: Float, model: ModelContract) -> str:
    """Values of θ, with the digits that tell them from the null."""
    return show(theta, digits_apart(theta, model.null, 4))


@dataclass(frozen=True, eq=False)
class OnePoint(Prior):
    """A one-sided UMPBT's alternative."""

    theta: Float
    method = "UMPBT"

    def log_bf(self, model: ModelContract, y: Float) -> Float:
        """Log g(y, θ) itself."""
        return model.log_g(y, self.theta)

    def crossing(self, model: ModelContract, log_gamma: Float, tail: int) -> Float:
        """The boundary r(θ)."""
        return model.crossing(self.theta, log_gamma)

    def columns(self) -> dict[str, Float]:
        """θ alone."""
        return {"theta": self.theta}

    def describe(self, model: ModelContract) -> str:
        """As in "theta = 7.312"."""
        return f"theta = {show_theta(self.theta, model)}"


@dataclass(frozen=True, eq=False)
class TwoPoints(Prior):
    """A two-sided test's alternative (section 2.2 of the paper)."""

    lower: Float
    upper: Float
    log_odds: Float = EVEN  # of the upper point's weight to the lower's
    method = "UMPBT"

    def log_bf(self, model: ModelContract, y: Float) -> Float:
        """The log of the weighted mean of the two Bayes factors."""
        if model.symmetric and not model.discrete:
            return model.log_g_mirrored(y, self.upper)
        return evaluate(_core.log_mixture, (model.log_g(y, self.lower), model.log_g(y, self.upper), self.log_odds))

    @np.errstate(all="ignore")
    def crossing(self, model: ModelContract, log_gamma: Float, tail: int) -> Any:
        """The nearer point's own Bayes factor is at least γ there, and γ over its weight if the other's is nil."""
        side = tail * model.direction
        theta, log_weight = self.upper if side > 0 else self.lower, -np.logaddexp(0, -side * self.log_odds)
        inner, outer = model.crossing(theta, log_gamma), model.crossing(theta, log_gamma - log_weight)
        root = solve(lambda y: (self.log_bf(model, y) - log_gamma) / (1 + log_gamma), inner, outer, NOISE)
        return np.where(np.isfinite(root), root, np.where(np.isfinite(outer), outer, tail * np.abs(outer)))[()]

    def columns(self) -> dict[str, Float]:
        """The two points, and the upper one's weight."""
        weight = evaluate(_core.posterior_from_odds, (0.0, self.log_odds))
        return {"theta_lower": self.lower, "theta_upper": self.upper, "weight_upper": weight}

    def describe(self, model: ModelContract) -> str:
        """As in "theta = -1.96 or theta = 1.96", with the weights if they differ."""
        points = f"theta = {show_theta(self.lower, model)} or theta = {show_theta(self.upper, model)}"
        weight = self.columns()["weight_upper"]
        return (
            f"{points}, with weight {show(weight, 3)} on the upper" if np.any(np.abs(weight - 0.5) > 1e-4) else points
        )
