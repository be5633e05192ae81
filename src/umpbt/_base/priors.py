"""A design's alternative hypothesis, as a prior on θ."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from umpbt._base.contract import ModelContract
from umpbt._base.curve import Curve
from umpbt._base.parameters import Parameterised
from umpbt._base.threshold import Threshold
from umpbt._support.immutable import Elementwise
from umpbt._support.report import digits_apart, show
from umpbt._support.typing import Alternative, Float


class Prior(Elementwise, ABC):
    """The base of every alternative hypothesis, as a prior distribution of the model's parameter θ.

    `umpbt.priors` has those to choose from. A design keeps its own as ``design.prior``, and by default that is the
    UMPBT's. For a prior that is not among them, give any univariate SciPy distribution in place of one.

    Examples
    --------
    >>> from scipy import stats
    >>> model = umpbt.NormalMean(25)
    >>> isinstance(model.design().prior, umpbt.priors.Prior)
    True
    >>> for prior in umpbt.priors.Normal(1), stats.norm(0, 1):
    ...     print(f"{model.design(prior=prior).test(0.5).bf:.3f}")
    3.958
    3.958
    """

    method = "Bayes factor"  # what its tests are called in print

    @abstractmethod
    def log_bf(self, model: ModelContract, y: Float, alternative: Alternative) -> Float:
        """Hook: the log of g(y, θ) averaged over θ, on the alternative's side of the null."""

    @abstractmethod
    def columns(self) -> dict[str, Float]:
        """Hook: its numbers, under the names that a design's frame gives them."""

    @abstractmethod
    def describe(self, model: ModelContract) -> str:
        """Hook: the alternative in a few words."""

    def is_centred(self, model: ModelContract) -> bool:
        """Hook, optional: whether it is symmetric about the model's null."""
        return False

    def turning_point(self, model: ModelContract) -> Float | None:
        """Hook, optional: the y with the least two-sided Bayes factor, if that needs no search."""
        return None

    def critical_values(self, curve: Curve, log_gamma: Float) -> tuple[Float, ...]:
        """Hook, optional: the y at which the Bayes factor rises through a design's own γ, towards each tail."""
        return tuple(region.edge for region in curve.regions(log_gamma))


class ChosenPrior(Parameterised, Prior):
    """A prior that the user gives, as an alternative or as an uncertain true effect."""

    def for_design(self, model: ModelContract, alternative: Alternative, threshold: Threshold) -> ChosenPrior:
        """Hook: the prior with anything that the design determines filled in; ValueError if it does not suit."""
        return self

    def probability_beyond(self, model: ModelContract, y: Float, tail: int) -> Float:
        """Hook: the probability that the statistic lies strictly beyond y, if θ is drawn from this prior."""
        raise TypeError(f"{self!r} cannot describe a true effect; give a number, or a density on theta")

    def log_means_beyond(self, model: ModelContract, log_value: Callable[[Float], Any], edges: Float) -> Any:
        """Hook, optional: the log of a function's mean below the first column of edges, and above the second.

        :meta private:
        """
        return log_value(edges)

    def columns(self) -> dict[str, Float]:
        """Hook: its parameters."""
        return {f"prior_{name}": value for name, value in self.parameters.items()}

    def describe(self, model: ModelContract) -> str:
        """Hook: as it was written."""
        listed = ", ".join(f"{name}={show(value)}" for name, value in self.parameters.items())
        return f"{type(self).__name__}({listed})"


def show_theta(theta: Float, model: ModelContract) -> str:
    """Values of θ, with the digits that tell them from the null."""
    return show(theta, digits_apart(theta, model.null, 4))
