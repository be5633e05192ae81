"""The ranges that plots choose. They come from the model's UMPBTs, which start at the null and stay in its domain."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base import Design
from umpbt._base.most_powerful import MostPowerful
from umpbt._support.typing import Float, FloatArray
from umpbt._support.validation import Domain
from umpbt.plot._axes import visible

POINTS = 300
HALVINGS = 10
STRICTER = 1.5 ** np.arange(24)  # the multiples of log γ at which a UMPBT is tried against another prior


def thetas(design: Design) -> tuple[Float, ...]:
    """A UMPBT's alternatives."""
    return (design.theta_lower, design.theta_upper) if design.alternative == "two-sided" else (design.theta,)


def boundary_grid(design: Design) -> FloatArray:
    """Values of θ around a one-sided UMPBT's."""
    return _grid(_ends(thetas(_umpbts(design, 0.06, 9))), (), design.model.theta_domain)


def power_grid(design: Design, *also: ArrayLike) -> FloatArray:
    """Values of θ from the null until the power is nearly 1, and over any others that are given."""
    domain, null = design.model.theta_domain, design.model.null
    wide = _grid(null + 1.25 * (_ends(thetas(_umpbts(design, 1e-6, 9))) - null), (), domain)
    rising = np.asarray(design.power(wide)) < 0.9999
    neighbours = np.where(rising[1:], wide[:-1], np.nan), np.where(rising[:-1], wide[1:], np.nan)
    return _grid(np.concatenate(neighbours), also, domain)


def statistic_grid(design: Design, observed: ArrayLike, drawn: ArrayLike) -> FloatArray:
    """Statistics to well beyond the critical value, and as far as that value to the other side of the null.

    Over curves that are already drawn, it goes only as far past their range as it must.
    """
    model, overlaid = design.model, np.size(drawn) > 0
    ends = _ends(_umpbts(design, 1e-3, 1.1 if overlaid else 1.5, 0 if overlaid else 4).critical_values)
    opposite = 2 * model.neutral - ends[-1:]
    grid = _grid(ends if overlaid else np.concatenate([ends, opposite]), (observed, drawn), model.statistic_domain)
    return np.rint(grid) if model.discrete else grid


def _umpbts(design: Design, near: float, far: float, further: float = 0) -> Design:
    """Three UMPBTs along a new first axis: with L the log γ that matches the design, near L, far L + further, and L."""
    own = _matching_log_gamma(design)
    log_gamma = np.stack([near * own, far * own + further, own])
    for _ in range(HALVINGS):
        with suppress(ValueError):  # a small sample's critical value can leave float64's range
            return design.model.design(log_gamma=log_gamma, alternative=design.alternative)
        log_gamma = np.minimum(log_gamma, log_gamma.max() / 2)
    return design.model.design(log_gamma=log_gamma, alternative=design.alternative)


def _matching_log_gamma(design: Design) -> Any:
    """Roughly that of the UMPBT with the design's critical value; or the design's own, if it has none in reach."""
    model, own = design.model, np.fmax(design.log_gamma, 1)
    if isinstance(design.prior, MostPowerful):
        return np.fmax(design.log_gamma, 0.1)
    found = np.full(design.shape, np.nan)
    with suppress(ValueError):  # as above
        for multiple in STRICTER:
            critical = model.design(log_gamma=multiple * own, alternative=design.alternative).critical_values
            log_bf = design.unchecked_log_bf(np.clip(critical, model.extreme(-1), model.extreme(1)))
            found = np.where(np.isnan(found) & (log_bf >= design.log_gamma).any(axis=0), multiple * own, found)
            if not np.isnan(found).any():
                break
    return np.fmax(found, own)


def _ends(sides: Iterable[Float]) -> FloatArray:
    """The near, the far and the design's own point of each side, along one first axis."""
    near, far, own = np.stack([visible(side) for side in sides], axis=1)
    far = np.clip(far, own - 4 * abs(own - near), own + 4 * abs(own - near))  # heavy tails would run far away
    return np.concatenate([near, far, own])


def _grid(ends: FloatArray, also: Iterable[ArrayLike], domain: Domain) -> FloatArray:
    """Even steps over each design's own ends and all of the other values, as far as the domain goes."""
    others = visible(np.concatenate([[np.nan], *map(np.ravel, also)]))
    low, high = (extreme(extreme.reduce(visible(ends)), extreme.reduce(others)) for extreme in (np.fmin, np.fmax))
    return np.linspace(np.maximum(low, domain.low), np.minimum(high, domain.high), POINTS)
