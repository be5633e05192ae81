"""Plots of a design. An array of designs gets a curve for each element."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base import Design, require_design
from umpbt._support.report import show
from umpbt._support.typing import Float, FloatArray
from umpbt.bayes._rivals import RIVALS, rival_log_bfs
from umpbt.plot._axes import COORDINATE, abscissae, axes, curve_labels, draw_curves, visible, with_legend
from umpbt.simulation._results import Simulation, TableSimulation

if TYPE_CHECKING:
    from matplotlib.axes import Axes

POINTS = 300
GUIDE: dict[str, Any] = {"linestyle": ":", "linewidth": 1}


def _labels(design: Design) -> list[str]:
    require_design(design)
    COORDINATE.view(design.log_gamma, "log_gamma")
    keyword, threshold = design.threshold
    return curve_labels(design.shape, {**design.model.parameters, keyword: threshold})


def _thetas(design: Design) -> tuple[Float, ...]:
    return (design.theta_lower, design.theta_upper) if design.alternative == "two-sided" else (design.theta,)


def _span(
    design: Design, points: Callable[[Design], Iterable[Float]], scales: tuple[float, float], *also: ArrayLike
) -> FloatArray:
    """A grid over the alternatives, or the critical values, that the model has at multiples of log γ.

    For any model these start at the null, and stay inside its domain.
    """
    scale = np.reshape([*scales, 1], (3, *(1,) * len(design.shape)))
    others = design.model.design(log_gamma=scale * np.maximum(design.log_gamma, 0.1), alternative=design.alternative)
    near, far, own = np.stack([visible(side) for side in points(others)], axis=1)
    far = np.clip(far, own - 4 * abs(own - near), own + 4 * abs(own - near))  # heavy tails would run far away
    ends = visible(np.concatenate([near, far, own, *also]))
    return np.linspace(np.fmin.reduce(ends), np.fmax.reduce(ends), POINTS)


def boundary(design: Design, theta: ArrayLike | None = None, *, ax: Axes | None = None) -> Axes:
    """The boundary r(θ) of each alternative's rejection region, with the UMPBT's at its extreme.

    Parameters
    ----------
    design : Design
        A two-sided design shows each of its alternatives on the one-sided boundary for 2γ.
    theta : array_like, optional
        Where to evaluate r; by default around θ*.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = umpbt.plot.boundary(umpbt.ChiSquared(6).design())
    >>> ax.lines[1].get_xydata().round(2)
    array([[ 7.31, 12.59]])
    """
    labels, model = _labels(design), design.model
    sides = [design]
    if design.alternative == "two-sided":
        sides = [model.design(log_gamma=design.log_gamma + math.log(2), alternative=s) for s in ("less", "greater")]
    given = None if theta is None else abscissae(theta, "theta", model.theta_domain, design.shape)
    ax = axes(ax, "alternative θ", "boundary r(θ)")
    for side, alternative in zip(sides, _thetas(design), strict=True):
        x = _span(side, _thetas, (0.06, 9)) if given is None else given
        curves = draw_curves(ax, x, model.crossing(x, side.log_gamma), [""] * len(labels))
        extremes = np.ravel(alternative), np.ravel(model.crossing(alternative, side.log_gamma))
        for curve, label, best, r in zip(curves, labels, *extremes, strict=True):
            text = f"θ* = {show(best)}, r = {show(r)}" + (label and f" ({label})")
            ax.plot(visible(best), visible(r), "o", color=curve.get_color(), label=text)
    return with_legend(ax)


def bayes_factor(design: Design, y: ArrayLike | None = None, *, rivals: bool = True, ax: Axes | None = None) -> Axes:
    """The Bayes factor against the statistic, on a log scale, with γ as a dotted line.

    Parameters
    ----------
    design : Design
        The test.
    y : array_like, optional
        The statistics; by default from the null's centre to well beyond the critical value.
    rivals : bool, default True
        Also draw the −e·p·log p bound, and where `umpbt.bayes.compare` has them, the largest Bayes
        factor of any prior and of Johnson's (2005) gamma priors.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = umpbt.plot.bayes_factor(umpbt.ChiSquared(6).design())
    >>> ax.get_legend_handles_labels()[1]
    ['UMPBT', 'gamma prior, maximised', '1 / (−e p log p)', 'largest for any prior']
    """
    labels, model = _labels(design), design.model
    if y is None:
        x = _span(design, lambda other: other.critical_values, (1e-3, 5))
        x = np.rint(x) if model.discrete else x
        x = np.where(model.statistic_domain.outside(x), np.nan, x)
    else:
        x = abscissae(y, "y", model.statistic_domain, design.shape)
    result = design.test(x)
    others = rival_log_bfs(result, [rival._replace(name=rival.legend) for rival in RIVALS if rivals and rival.legend])
    ax = axes(ax, "statistic y", "Bayes factor BF₁₀")
    ax.set_yscale("log")
    style = {"marker": "."} if model.discrete else {}
    curves = draw_curves(ax, x, result.bf, [f"UMPBT, {label}" if label else "UMPBT" for label in labels], **style)
    for curve, gamma in zip(curves, np.ravel(visible(design.gamma)), strict=True):
        ax.axhline(gamma, color=curve.get_color(), **GUIDE)
    for name, log_bf in others.items():
        with np.errstate(all="ignore"):
            lines = draw_curves(ax, x, np.exp(log_bf), [""] * len(labels), linestyle="--", linewidth=1)
        for k, line in enumerate(lines):
            line.set(color=lines[0].get_color(), label="" if k else name)
    return with_legend(ax)


def power(design: Design | Simulation, theta: ArrayLike | None = None, *, ax: Axes | None = None) -> Axes:
    """The power against the true θ.

    Parameters
    ----------
    design : Design or Simulation
        A simulation adds its rates to its design's curves, with bars of two standard errors. For
        tables, θ is n·w² and the curves are asymptotic.
    theta : array_like, optional
        Where to evaluate the power; by default from the null until it is nearly 1.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> study = umpbt.simulate(umpbt.ChiSquared(6).design(), [0, 5, 10, 20], replicates=1000, rng=1)
    >>> umpbt.plot.power(study).get_legend_handles_labels()[1]
    ['exact', 'simulated']
    """
    study, design = (design, design.design) if isinstance(design, Simulation) else (None, design)
    labels = _labels(design)
    if theta is not None:
        x = abscissae(theta, "theta", design.model.theta_domain, design.shape)
    elif study and np.size(study.theta):
        ends = (np.full((1, *design.shape), end) for end in (np.min(study.theta), np.max(study.theta)))
        x = _span(design, _thetas, (1e-6, 6), *ends)
    else:
        x = _span(design, _thetas, (1e-6, 9))
    y, tables = design.power(x), isinstance(study, TableSimulation)
    ax = axes(ax, "non-centrality n·w²" if tables else "true θ", "probability that BF₁₀ > γ")
    kind = "" if study is None else "asymptotic" if tables else "exact"
    curves = draw_curves(ax, x, y, [", ".join(filter(None, (kind, label))) for label in labels])
    if study:
        owners = np.arange(len(curves)).reshape(design.shape)
        owners, at, rates, errors = np.broadcast_arrays(owners, visible(study.theta), study.rate, study.standard_error)
        for k, curve in enumerate(curves):
            own, label = owners == k, "" if k else "simulated"
            ax.errorbar(at[own], rates[own], 2 * errors[own], fmt="o", ms=4, color=curve.get_color(), label=label)
    ax.set_ylim(0, 1.02)
    return with_legend(ax)
