"""A study's rates, by method and condition."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from umpbt._support.validation import check_choice
from umpbt.plot._axes import MOST_CURVES, axes
from umpbt.plot._legend import with_legend
from umpbt.simulation._engine.description import Label, as_label, show_label
from umpbt.simulation._study import Study

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STYLES = [("-", "o"), ("--", "s"), (":", "^"), ("-.", "D"), ("-", "v"), ("--", "x"), (":", "P")]  # lines and markers
TITLES = {"rate": "rate of rejection", "for_null": "rate of evidence for the null", "failed": "share not tested"}
DODGE = 0.5  # of the space between two categories, over which their points are spread


def rates(
    study: Study,
    x: str | None = None,
    *,
    where: Mapping[str, Any] | None = None,
    rate: str = "rate",
    ax: Axes | None = None,
) -> Axes:
    """A study's rates against one of its conditions, with their 95% intervals.

    Each method has a colour, and each combination of the other conditions a style of line.

    Parameters
    ----------
    study : Study
        From `umpbt.simulate_study`, `umpbt.simulate`, `umpbt.simulate_tables` or `umpbt.read_study`.
    x : str, optional
        The condition along the axis; by default the one with the most levels.
    where : dict, optional
        Draw only the points at which each of these conditions has this label, as for one panel of a figure.
    rate : str, default "rate"
        Which rate to draw, as in `umpbt.Study.interval`.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> def draw(rng, size, n, d):
    ...     return rng.normal(d * n**0.5, 1, size)
    >>> methods = {"lax": lambda z, **_: umpbt.from_z(z), "strict": lambda z, **_: umpbt.from_z(z, alpha=0.005)}
    >>> study = umpbt.simulate_study(draw, methods, {"n": [20, 50], "d": [0, 0.2, 0.4]}, replicates=1000, rng=1)
    >>> umpbt.plot.rates(study, "d").get_legend_handles_labels()[1]
    ['lax, n = 20', 'strict, n = 20', 'lax, n = 50', 'strict, n = 50']
    """
    if not isinstance(study, Study):
        raise TypeError(f"study must be a Study, which simulate_study gives, not {study!r}")
    low, high = (np.ravel(limit) for limit in study.interval(rate))
    heights = np.ravel(study.mean(rate))
    labels = {name: np.broadcast_to(each, study.shape).ravel().tolist() for name, each in study.conditions.items()}
    rows = _rows_where(labels, where or {}, len(heights))
    levels = {name: list(dict.fromkeys(each[row] for row in rows)) for name, each in labels.items()}
    if x is None:
        x = max(levels, key=lambda name: 0 if name == "method" else len(levels[name]))
    check_choice(x, "x", levels)
    others = [name for name in levels if name not in (x, "method") and len(levels[name]) > 1]

    curves = defaultdict(list)
    for row in rows:
        setting = ", ".join(f"{name} = {show_label(labels[name][row])}" for name in others)
        curves[labels["method"][row] if "method" in labels and x != "method" else "", setting].append(row)
    if len(curves) > MOST_CURVES:
        raise ValueError(f"at most {MOST_CURVES} curves can be drawn, not {len(curves)}; choose some with where")
    methods = dict.fromkeys(["", *labels.get("method", ())])  # all of them, so that every panel has the same colours
    colours = {method: f"C{max(place - 1, 0)}" for place, method in enumerate(methods)}
    styles = dict(zip(dict.fromkeys(setting for _, setting in curves), itertools.cycle(STYLES), strict=False))

    ax = axes(ax, x, TITLES.get(rate, rate))
    numeric = all(type(level) in (int, float) for level in levels[x])
    if not numeric:
        ax.set_xticks(range(len(levels[x])), map(show_label, levels[x]))
    for k, ((method, setting), own) in enumerate(curves.items()):
        if np.isnan(heights[own]).all():  # a test without a Bayes factor has no evidence for the null
            continue
        shift = DODGE * ((k + 0.5) / len(curves) - 0.5)
        places = {row: labels[x][row] if numeric else levels[x].index(labels[x][row]) + shift for row in own}
        own.sort(key=places.__getitem__)
        line, marker = styles[setting]
        at, bars = [places[row] for row in own], np.array([heights[own] - low[own], high[own] - heights[own]])
        name = ", ".join(filter(None, (method, setting)))
        ax.errorbar(at, heights[own], bars, fmt=marker + line * numeric, ms=4, color=colours[method], label=name)
    if where:
        ax.set_title(", ".join(f"{name} = {show_label(as_label(label))}" for name, label in where.items()))
    return with_legend(ax, handlelength=3)


def _rows_where(labels: dict[str, list[Label]], where: Mapping[str, Any], count: int) -> list[int]:
    """The rows of the frame that have all these labels."""
    wanted = {check_choice(name, "a name in where", labels): as_label(label) for name, label in where.items()}
    if not (rows := [row for row in range(count) if all(labels[name][row] == wanted[name] for name in wanted)]):
        raise ValueError(f"the study has no point where {wanted}")
    return rows
