"""Plots of a design against θ. An array of designs gets a curve for each element."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base import Design
from umpbt._base.most_powerful import MostPowerful
from umpbt._support.report import show
from umpbt.plot._axes import POWER, abscissae, axes, design_labels, draw_curves, drawn_range, visible
from umpbt.plot._legend import finish_probabilities, with_legend
from umpbt.plot._ranges import boundary_grid, power_grid, thetas
from umpbt.simulation._simulations import Simulation, TableSimulation

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def boundary(design: Design, theta: ArrayLike | None = None, *, ax: Axes | None = None) -> Axes:
    """The boundary r(θ) of each point alternative's rejection region, with the UMPBT's at its extreme.

    The boundary is the statistic at which the Bayes factor for θ equals the threshold γ. The uniformly most powerful
    Bayesian test, or UMPBT, has the alternative θ* whose boundary is easiest to cross.

    Parameters
    ----------
    design : Design
        A UMPBT, not a design with a prior. A two-sided one shows its alternatives on the boundaries for 2γ.
    theta : array_like, optional
        Where to evaluate r; by default around θ*.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = umpbt.plot.boundary(umpbt.ChiSquared(6).design())
    >>> ax.lines[1].get_xydata().round(2)
    array([[ 7.31, 12.59]])
    """
    labels, model = design_labels(design), design.model
    if not isinstance(design.prior, MostPowerful):
        raise ValueError(
            f"boundary shows how a UMPBT's alternative is chosen, but this design has the prior {design.prior!r}: "
            "plot its bayes_factor or power, or leave prior= out of the design"
        )
    sides = [design]
    if design.alternative == "two-sided":
        sides = [model.design(log_gamma=design.log_gamma + math.log(2), alternative=s) for s in ("less", "greater")]
    given = None if theta is None else abscissae(theta, "theta", model.theta_domain, design.shape)
    ax = axes(ax, "alternative θ", "boundary r(θ)")
    for side, alternative in zip(sides, thetas(design), strict=True):
        x = boundary_grid(side) if given is None else given
        curves = draw_curves(ax, x, model.crossing(x, side.log_gamma), [""] * len(labels))
        extremes = np.ravel(alternative), np.ravel(model.crossing(alternative, side.log_gamma))
        for curve, label, best, r in zip(curves, labels, *extremes, strict=True):
            text = f"θ* = {show(best)}, r = {show(r)}" + (label and f" ({label})")
            ax.plot(visible(best), visible(r), "o", color=curve.get_color(), label=text)
    return with_legend(ax)


def power(
    design: Design | Simulation, theta: ArrayLike | None = None, *, label: str | None = None, ax: Axes | None = None
) -> Axes:
    """The power against the true θ.

    Parameters
    ----------
    design : Design or Simulation
        A design with any prior. A simulation adds its rates to its design's curves, with their 95%
        intervals. For tables, θ is n·w² and the curves are asymptotic.
    theta : array_like, optional
        Where to evaluate the power; by default from the null until it is nearly 1.
    label : str, optional
        The curve's name in the legend; by default its prior and threshold.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> study = umpbt.simulate(umpbt.ChiSquared(6).design(), [0, 5, 10, 20], replicates=1000, rng=1)
    >>> umpbt.plot.power(study).get_legend_handles_labels()[1]
    ['exact', 'simulated']
    """
    study, design = (design, design.design) if isinstance(design, Simulation) else (None, design)
    tables = isinstance(study, TableSimulation)
    if study and label is None:
        label = "asymptotic" if tables else "exact"
    labels = design_labels(design, named=True, label=label)
    if theta is not None:
        x = abscissae(theta, "theta", design.model.theta_domain, design.shape)
    else:
        x = power_grid(design, study.theta if study else (), drawn_range(ax))
    y = design.power(x)
    ax = axes(ax, "non-centrality n·w²" if tables else "true θ", POWER)
    notes = [" (never rejects)" if size == 0 else "" for size in np.ravel(design.size)]
    curves = draw_curves(ax, x, y, [name + note for name, note in zip(labels, notes, strict=True)])
    if study:
        owners = np.arange(len(curves)).reshape(design.shape)
        found = np.broadcast_arrays(owners, visible(study.theta), study.rate, study.rate_low, study.rate_high)
        for k, curve in enumerate(curves):
            _, at, rate, low, high = (values[found[0] == k] for values in found)
            name = "" if k else "simulated"
            ax.errorbar(at, rate, (rate - low, high - rate), fmt="o", ms=4, color=curve.get_color(), label=name)
    return finish_probabilities(ax)
