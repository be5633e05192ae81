"""Plots of the Bayes factor, on a log scale that marks 1 and γ."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base import Design, Result
from umpbt._base.densities import SciPyPrior
from umpbt._support.optional import require
from umpbt._support.report import show, show_exp
from umpbt._support.validation import POSITIVE
from umpbt.bayes._rivals import RIVALS, rival_log_bfs
from umpbt.plot._axes import (
    abscissae,
    axes,
    curve_labels,
    design_labels,
    draw_curves,
    drawn_range,
    family,
    is_drawn,
    visible,
)
from umpbt.plot._legend import make_room_for_legend
from umpbt.plot._ranges import POINTS, statistic_grid

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

LEGENDS = {rival.legend: rival._replace(name=rival.legend) for rival in RIVALS if rival.legend}
DASHES = dict(zip(LEGENDS, cycle(["--", "-.", "-"])))
GREY = "0.45"
SCALES = ("scale", "mode", "g")  # what priors call the parameter that sets their width
SPREAD = 30  # the default scales reach this factor either way


def bayes_factor(
    design: Design | Result,
    y: ArrayLike | None = None,
    *,
    rivals: bool = True,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The Bayes factor against the statistic, on a log scale, with γ dotted and the evidence for the null shaded.

    Parameters
    ----------
    design : Design or Result
        A test with any prior. A result has its statistic marked on its design's curve.
    y : array_like, optional
        The statistics; by default from those that favour the null to well beyond the critical value.
    rivals : bool, default True
        Also draw the −e·p·log p bound, and where `umpbt.bayes.compare` has them, the largest Bayes
        factor of any prior and of Johnson's (2005) gamma priors.
    label : str, optional
        The curve's name in the legend; by default its prior.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    References
    ----------
    Sellke, Bayarri and Berger (2001). Calibration of p values for testing precise null hypotheses. *The American
    Statistician* 55, 62–71.

    Johnson (2005). Bayes factors based on test statistics. *Journal of the Royal Statistical Society B* 67, 689–701.

    Examples
    --------
    >>> ax = umpbt.plot.bayes_factor(umpbt.from_chi2(16, 6), rivals=False)
    >>> ax.get_legend_handles_labels()[1]
    ['UMPBT', 'γ = 3.458', 'observed, BF₁₀ = 8.904', 'favours H₀']
    """
    observed, design = (design, design.design) if isinstance(design, Result) else (None, design)
    labels, model = design_labels(design, named=True, label=label, with_threshold=False), design.model
    if y is None:
        x = statistic_grid(design, observed.statistic if observed else (), drawn_range(ax))
    else:
        x = abscissae(y, "y", model.statistic_domain, design.shape)
    result = design.test(x)
    ax = axes(ax, "statistic y", "Bayes factor BF₁₀")
    curves = _draw_bayes_factors(ax, x, result, labels, marker="." if model.discrete else "")
    if rivals and not is_drawn(ax, key := f"rivals of {model!r}, {design.alternative}"):
        for name, log_bf in rival_log_bfs(result, LEGENDS.values()).items():
            with np.errstate(all="ignore"):
                lines = draw_curves(ax, x, np.exp(log_bf), [""] * len(labels), color=GREY, ls=DASHES[name], gid=key)
            for k, (line, curve) in enumerate(zip(lines, curves, strict=True)):
                line.set(color=curve.get_color() if len(curves) > 1 else GREY, linewidth=0.8, label="" if k else name)
    if observed:
        _mark(ax, observed.statistic, observed, "observed", curves)
    return finish_bayes_factors(ax)


def bayes_factor_by_scale(
    result: Result,
    prior: Callable[[Any], Any] | None = None,
    scale: ArrayLike | None = None,
    *,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The Bayes factor of a result's data against the scale of the prior, to show how much rests on that choice.

    Parameters
    ----------
    result : Result
        The data, their model, the side and γ. An array of results gets a curve for each.
    prior : callable, optional
        A prior class whose first parameter is its scale, such as `umpbt.priors.Cauchy`, or any function from an
        array of scales to a prior. By default, the result's own prior, whose `scale`, `mode` or `g` is marked.
    scale : array_like, optional
        Where to evaluate it; by default over the curves that `ax` has, or else a factor of 30 either way from the
        result's own scale, or from the distance between the null and the UMPBT's alternative.
    label : str, optional
        The curve's name in the legend; by default that of the prior's family.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> result = umpbt.NormalMean(25).design(alternative="greater").test(0.5)
    >>> ax = umpbt.plot.bayes_factor_by_scale(result, umpbt.priors.Point, [0.1, 0.5, 1])
    >>> ax.lines[0].get_ydata().round(2)
    array([ 3.08, 22.76,  1.  ])
    """
    if not isinstance(result, Result):
        raise TypeError(f"result must be the Result of a test, such as design.test(y), not {type(result).__name__}")
    design, model = result.design, result.design.model
    by_default = prior is None and not isinstance(design.prior, SciPyPrior)
    own: dict[str, Any] = getattr(design.prior, "parameters", {}) if by_default else {}
    if width := next((name for name in SCALES if name in own), ""):
        prior = partial(_rescaled, design.prior, width)
    elif not callable(prior):
        raise TypeError(
            "prior must be a class such as umpbt.priors.Cauchy, or a function of the scale, unless the result's own "
            f"prior is one of umpbt.priors with a scale; but it is {prior!r}"
        )
    if scale is None:
        centre = own[width] if own else np.abs(model.design(gamma=10, alternative=_side(design)).theta - model.null)
        ends = drawn_range(ax) if np.size(drawn_range(ax)) else (np.nanmin(centre) / SPREAD, np.nanmax(centre) * SPREAD)
        scale = np.geomspace(np.min(ends), np.max(ends), POINTS)
    x = abscissae(scale, "scale", POSITIVE, result.shape)
    settings = curve_labels(result.shape, {**model.parameters, "y": result.statistic})
    varied = model.design(prior=prior(x), log_gamma=design.log_gamma, alternative=design.alternative)
    name = family(varied.prior) if label is None else label
    ax = axes(ax, "scale of the prior", "Bayes factor BF₁₀")
    ax.set_xscale("log")
    labels = [", ".join(filter(None, (name, setting))) for setting in settings]
    curves = _draw_bayes_factors(ax, x, varied.test(result.statistic), labels)
    if own:
        _mark(ax, own[width], result, "own scale", curves)
    return finish_bayes_factors(ax)


def _side(design: Design) -> Any:
    return "greater" if design.alternative == "two-sided" else design.alternative


def _rescaled(prior: Any, name: str, scale: ArrayLike) -> Any:
    return type(prior)(**prior.parameters | {name: scale})


def _draw_bayes_factors(ax: Axes, x: ArrayLike, result: Result, labels: list[str], **style: Any) -> list[Line2D]:
    """The curves along the first axis, and each γ once, in the colour of the first curve that has it."""
    ax.set_yscale("log")
    curves = draw_curves(ax, x, result.bf, labels, **style)
    gammas = np.broadcast_to(visible(result.design.gamma), (max(len(result), 1), *result.shape[1:]))[0]
    for curve, gamma in zip(curves, np.ravel(gammas), strict=True):
        if not is_drawn(ax, name := f"γ = {show(gamma)}"):
            ax.axhline(gamma, color=curve.get_color(), linestyle=":", linewidth=1.2, label=name, gid=name)
    return curves


def _mark(ax: Axes, x: ArrayLike, result: Result, name: str, curves: list[Line2D]) -> None:
    colour = curves[0].get_color() if len(curves) == 1 else "black"
    label = name if result.shape else f"{name}, BF₁₀ = {show_exp(result.log_bf)}"
    points = map(np.ravel, np.broadcast_arrays(visible(x), visible(result.bf)))
    ax.plot(*points, "o", color=colour, markeredgecolor="black", label=label)


def finish_bayes_factors(ax: Axes) -> Axes:
    """Draw a line at 1, shade what lies below it, and add the legend."""
    if not is_drawn(ax, "even"):
        ax.axhline(1, color="0.3", linewidth=0.8, zorder=1, gid="even")
        shade = require("matplotlib.patches", "plot").Rectangle((0, 1e-300), 1, 1, color="0.93", zorder=0)
        shade.set(transform=ax.get_yaxis_transform(), label="favours H₀", in_layout=False, gid="even")
        ax.add_artist(shade)  # which, unlike axhspan, leaves the limits alone
    ax.autoscale_view()
    return make_room_for_legend(ax)
