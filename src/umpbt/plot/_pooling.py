"""Plots of evidence as studies accumulate, and of the predictors that a regression should have."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from umpbt._support.optional import require
from umpbt._support.report import show
from umpbt.plot._axes import axes, design_labels, draw_curves, is_drawn, visible
from umpbt.plot._bayes_factors import finish_bayes_factors
from umpbt.pooling._combination import Combination
from umpbt.pooling._select import VariableSelection

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_NAMES = 25  # of studies, along an axis


def cumulative_evidence(result: Combination, *, label: str | None = None, ax: Axes | None = None) -> Axes:
    """The Bayes factor after each study in turn, on a log scale, with γ dotted.

    Parameters
    ----------
    result : Combination
        What `umpbt.combine` gave. Each set of studies gets a curve.
    label : str, optional
        The curve's name in the legend; by default its prior.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = umpbt.plot.cumulative_evidence(umpbt.combine(umpbt.NormalMean(), [1, 1, 1, 1]))
    >>> ax.lines[0].get_ydata().round(2)
    array([0.94, 1.39, 2.25, 3.69])
    """
    if not isinstance(result, Combination):
        raise TypeError(f"result must be what umpbt.combine gives, not {type(result).__name__}")
    labels = design_labels(result.design, named=True, label=label, with_threshold=False, shape=result.shape)
    if len(set(labels)) < len(labels) or result.labels:
        (prior,) = design_labels(result.design, named=True, label=label, with_threshold=False, shape=())
        labels = [f"{prior}, {_set_name(result, place)}" for place in np.ndindex(result.shape)]
    names = result.names
    places = np.arange(1, len(names) + 1)
    ax = axes(ax, "studies so far", "Bayes factor BF₁₀")
    ax.set_yscale("log")
    with np.errstate(all="ignore"):
        bf = np.exp(result.cumulative_log_bf).reshape(-1, len(names)).T
    curves = draw_curves(ax, places[:, None], bf, labels, marker="o" if len(names) <= MOST_NAMES else "")
    for curve, gamma in zip(curves, np.broadcast_to(visible(result.design.gamma), result.shape).flat, strict=True):
        if not is_drawn(ax, name := f"γ = {show(gamma)}"):
            ax.axhline(gamma, color=curve.get_color(), linestyle=":", linewidth=1.2, label=name, gid=name)
    if len(names) <= MOST_NAMES and names != list(range(len(names))):
        ax.set_xticks(places, list(map(str, names)), rotation=30, ha="right", rotation_mode="anchor")
    else:
        ax.xaxis.set_major_locator(require("matplotlib.ticker", "plot").MaxNLocator(integer=True))
    return finish_bayes_factors(ax)


def _set_name(result: Combination, place: tuple[int, ...]) -> str:
    indexes = [axis.index for axis in result.labels] or [None] * len(place)
    return ", ".join(f"set {k}" if index is None else str(index[k]) for index, k in zip(indexes, place, strict=True))


def inclusion(selection: VariableSelection, *, ax: Axes | None = None) -> Axes:
    """Each predictor's inclusion probability as a bar, from the greatest, with the prior's ½ dotted.

    Parameters
    ----------
    selection : VariableSelection
        What `umpbt.select_variables` gave. Predictors that are always in are left out.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> data = {"age": [31, 45, 28, 52, 39, 47], "dose": [1, 2, 3, 4, 5, 6], "y": [2, 4, 7, 8, 9, 13]}
    >>> ax = umpbt.plot.inclusion(umpbt.select_variables(data, "y"))
    >>> [tick.get_text() for tick in ax.get_yticklabels()]
    ['dose', 'age']
    """
    if not isinstance(selection, VariableSelection):
        raise TypeError(f"selection must be what umpbt.select_variables gives, not {type(selection).__name__}")
    order = [k for k in np.argsort(-selection.inclusion, kind="stable") if selection.names[k] not in selection.always]
    ax = axes(ax, "posterior probability of inclusion", "")
    ax.barh(range(len(order)), selection.inclusion[order], tick_label=[str(selection.names[k]) for k in order])
    ax.axvline(0.5, color="0.3", linestyle=":", linewidth=1.2, label="prior probability")
    ax.set(xlim=(0, 1), ylim=(len(order) - 0.4, -0.6))
    ax.legend(loc="lower right", fontsize="small")
    return ax
