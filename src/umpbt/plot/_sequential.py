"""Plots of a sequential design: its boundaries, and what it gains and loses against the fixed design."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._support.arrays import as_floats
from umpbt._support.typing import FloatArray
from umpbt.models._effect_sizes import CohensD
from umpbt.plot._axes import MOST_CURVES, abscissae, axes, drawn_range, is_drawn, visible
from umpbt.plot._legend import finish_probabilities, with_legend
from umpbt.plot._ranges import power_grid
from umpbt.sequential._design import SequentialDesign

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLOURS = {"reject": "C3", "accept": "C0"}
MOST_MARKED = 40  # looks that each get a marker
EARLY = 0.2  # of the last n; before this the boundaries may run off the axes


def sequential_boundaries(plan: SequentialDesign, y: ArrayLike | None = None, *, ax: Axes | None = None) -> Axes:
    """The boundaries against the sample size, in the statistic's own units, with a trial's path on them.

    Parameters
    ----------
    plan : SequentialDesign
        The looks and the rule.
    y : array_like, optional
        The statistics so far of one trial, or of up to 100, as for `umpbt.SequentialDesign.test`. Each is drawn to its
        stop.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> plan = umpbt.sequential_design(umpbt.CohensD, range(10, 41, 10), alternative="greater")
    >>> umpbt.plot.sequential_boundaries(plan, [1.2, 3.9]).get_legend_handles_labels()[1]
    ['accept below', 'reject above', 'reject at n = 20']
    """
    _require_plan(plan)
    paths = [] if y is None else _paths(plan, y)
    statistic = "count" if plan.model.discrete else "t" if isinstance(plan.model, CohensD) else "mean"
    ax = axes(ax, "sample size n", f"{statistic} so far")
    marker = "." if len(plan.looks) <= MOST_MARKED else ""
    for name, edges in plan.boundaries.items():
        decision, direction = name.split("_")
        dashed = plan.alternative == "two-sided" and name in ("reject_below", "accept_above")
        style: dict[str, Any] = {"color": COLOURS[decision], "linestyle": "--" if dashed else "-", "marker": marker}
        between = plan.model.discrete * (0.5 if direction == "above" else -0.5)  # so that no count lies on a line
        ax.plot(plan.looks, visible(edges + between), label=f"{decision} {direction}", **style)
    for path, label in paths:
        style = {"linewidth": 1.5, "marker": marker} if label else {"linewidth": 0.7, "alpha": 0.5}
        ax.plot(plan.looks[: len(path)], visible(path), color="0.2", label=label, **style)
        ax.plot(plan.looks[len(path) - 1], visible(path[-1]), "o", color="0.2", markersize=7 if label else 3)
    late = plan.looks >= EARLY * plan.looks[-1]
    shown = visible(np.concatenate([edges[late] for edges in plan.boundaries.values()] + [p for p, _ in paths]))
    if (height := np.fmax.reduce(shown) - np.fmin.reduce(shown)) > 0:
        ax.set_ylim(np.nanmin(shown) - 0.1 * height, np.nanmax(shown) + 0.1 * height)
    return with_legend(ax, loc="upper left", bbox_to_anchor=(1, 1))


def sequential_power(
    plan: SequentialDesign, theta: ArrayLike | None = None, *, label: str = "sequential", ax: Axes | None = None
) -> Axes:
    """The power against the true θ, beside that of the design that looks only at the end.

    Parameters
    ----------
    plan : SequentialDesign
        The looks and the rule.
    theta : array_like, optional
        Where to evaluate the power; by default from the null until the fixed design's is nearly 1.
    label : str, default "sequential"
        The curve's name in the legend.
    ax : matplotlib.axes.Axes, optional
        Where to draw. Only the first plan on them gets its fixed design drawn.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> plan = umpbt.sequential_design(umpbt.CohensD, range(10, 41, 10))
    >>> umpbt.plot.sequential_power(plan).get_legend_handles_labels()[1]
    ['sequential', 'fixed, n = 40']
    """
    x = _thetas(plan, theta, ax)
    ax = axes(ax, "true θ", "probability of rejecting")
    _draw_beside_fixed(ax, plan, x, plan.power(x), plan.fixed_design.power(x), label)
    return finish_probabilities(ax)


def sequential_expected_n(
    plan: SequentialDesign, theta: ArrayLike | None = None, *, label: str = "sequential", ax: Axes | None = None
) -> Axes:
    """The expected sample size against the true θ, beside that of the design that looks only at the end.

    Parameters
    ----------
    plan : SequentialDesign
        The looks and the rule.
    theta : array_like, optional
        Where to evaluate the sample size; by default from the null until the fixed design's power is nearly 1.
    label : str, default "sequential"
        The curve's name in the legend.
    ax : matplotlib.axes.Axes, optional
        Where to draw. Only the first plan on them gets its fixed design drawn.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> plan = umpbt.sequential_design(umpbt.CohensD, range(10, 41, 10))
    >>> umpbt.plot.sequential_expected_n(plan, [0, 1]).lines[0].get_ydata().round(1)
    array([38.8, 23.2])
    """
    x = _thetas(plan, theta, ax)
    ax = axes(ax, "true θ", "expected sample size")
    _draw_beside_fixed(ax, plan, x, plan.expected_n(x), np.full(x.shape, plan.looks[-1]), label)
    ax.set_ylim(0, 1.05 * max(ax.dataLim.y1, plan.looks[-1]), auto=None)
    return with_legend(ax, loc="lower center")


def _require_plan(plan: object) -> None:
    if not isinstance(plan, SequentialDesign):
        raise TypeError(f"plan must be a SequentialDesign, which sequential_design gives, not {plan!r}")


def _paths(plan: SequentialDesign, y: ArrayLike) -> list[tuple[FloatArray, str]]:
    """Each trial's statistics up to its stop, and a label if there is only the one."""
    values = np.atleast_1d(as_floats(y, "y"))
    outcome = plan.test(values)
    if (count := np.size(outcome.look)) > MOST_CURVES:
        raise ValueError(f"at most {MOST_CURVES} paths can be drawn, but y has {count}")
    label = "" if outcome.shape else f"{outcome.decision} at n = {outcome.n:.15g}"
    rows = zip(values.reshape(-1, values.shape[-1]), np.ravel(outcome.look), strict=True)
    return [(path[: look + 1], label) for path, look in rows]


def _thetas(plan: SequentialDesign, theta: ArrayLike | None, ax: Axes | None) -> FloatArray:
    _require_plan(plan)
    if theta is not None:
        return abscissae(theta, "theta", plan.model.theta_domain, ())
    grid = power_grid(plan.fixed_design, drawn_range(ax))
    return np.linspace(grid[0], grid[-1], 101)


def _draw_beside_fixed(ax: Axes, plan: SequentialDesign, x: FloatArray, own: Any, fixed: Any, label: str) -> None:
    ax.plot(x, own, label=label)
    if not is_drawn(ax, "fixed"):
        ax.plot(x, fixed, "--", color="0.4", gid="fixed", label=f"fixed, n = {plan.looks[-1]:.15g}")
