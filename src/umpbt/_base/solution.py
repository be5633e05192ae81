"""The UMPBT's alternative at a given γ."""

import math
from typing import Any, NamedTuple

import numpy as np

from umpbt._base.contract import ModelContract
from umpbt._base.counts import TIE
from umpbt._base.priors import OnePoint, Prior, TwoPoints
from umpbt._support.typing import Alternative, Float
from umpbt._support.validation import holds_anywhere

SIDES = {"greater": 1, "less": -1}


class Solution(NamedTuple):
    """What a threshold determines."""

    prior: Prior
    log_gamma: Float
    edges: tuple[Float, ...] | None = None  # for each tail, the last y that does not reject, if that came with them


def from_gamma(model: ModelContract, log_gamma: Float, alternative: Alternative) -> Solution:
    """The test that rejects where the Bayes factor exceeds γ."""
    if alternative == "two-sided":
        return Solution(two_points(model, log_gamma), log_gamma)
    if model.discrete:
        return Solution(OnePoint(best_theta(model, log_gamma, SIDES[alternative])), log_gamma)
    theta, critical = model.optimum(log_gamma, SIDES[alternative])
    return Solution(OnePoint(theta), log_gamma, (critical,))


def two_points(model: ModelContract, log_gamma: Float, *, held_back: bool = False) -> TwoPoints:
    """Half of the prior on each one-sided UMPBT(2γ) alternative."""
    upper = best_theta(model, log_gamma + math.log(2), 1, held_back=held_back)
    if model.symmetric:
        return TwoPoints(-upper, upper)
    return TwoPoints(best_theta(model, log_gamma + math.log(2), -1, held_back=held_back), upper)


def best_theta(model: ModelContract, log_gamma: Float, side: int, *, held_back: bool = False) -> Any:
    """θ* on one side.

    Where no count can reject, r(θ) has no minimum to offer, and the mean is put just inside the extreme count:
    by half a count, or half of the way from the null mean if that is less. `held_back` keeps every mean within that.
    """
    theta, mean = model.optimum(log_gamma, side)
    if not model.discrete:
        return theta
    tail = side * model.direction
    with np.errstate(all="ignore"):
        extreme = model.extreme(tail)
        margin = np.minimum(abs(extreme - model.neutral), 1) / 2
        too_far = (tail * (extreme - mean) < (np.maximum(margin, TIE) if held_back else TIE)) | (margin == 0)
        if not holds_anywhere(too_far):
            return theta
        nearly_extreme = model.estimate(np.where(too_far & (margin > 0), extreme - tail * margin, np.nan)[()], side)
    return np.where(margin == 0, model.null, np.where(too_far, nearly_extreme, theta))[()]
