"""A prior with all of its mass at one value."""

from __future__ import annotations

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base.contract import ModelContract
from umpbt._base.curve import SIDES
from umpbt._base.priors import ChosenPrior
from umpbt._base.threshold import Threshold
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import FINITE, refuse


class Point(ChosenPrior):
    """One value of θ, so that the Bayes factor is a likelihood ratio.

    Parameters
    ----------
    theta : array_like
        The value of θ under the alternative.

    Examples
    --------
    A sample mean of 0.5 is 23 times as likely under a true mean of 0.5 as under 0. The ratio passes 10 at 0.434:

    >>> design = umpbt.NormalMean(25).design(prior=umpbt.priors.Point(0.5), alternative="greater")
    >>> print(f"{design.test(0.5).bf:.2f} {design.critical_value:.3f}")
    22.76 0.434
    """

    theta: Float
    parameter_domains = {"theta": FINITE}

    def __init__(self, theta: ArrayLike) -> None:
        super().__init__(theta=theta)

    def for_design(self, model: ModelContract, alternative: Alternative, threshold: Threshold) -> Self:
        model.theta_domain.view(self.theta, "the prior's theta", missing=True)
        gap, side = self.theta - model.null, SIDES.get(alternative, 0)
        where = {1: "above", -1: "below", 0: "away from"}[side]
        refuse(side * gap <= 0 if side else gap == 0, "the prior's theta", self.theta, f"{where} the null")
        return self

    def log_bf(self, model: ModelContract, y: Float, alternative: Alternative) -> Float:
        return model.log_g(y, self.theta)

    def turning_point(self, model: ModelContract) -> Float:
        """A likelihood ratio is monotone, so it is least at the far end."""
        return np.copysign(np.inf, (model.null - self.theta) * model.direction)

    def probability_beyond(self, model: ModelContract, y: Float, tail: int) -> Float:
        return model.probability_beyond(y, model.theta_domain.view(self.theta, "theta", missing=True), tail)
