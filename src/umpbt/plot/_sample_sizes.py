"""Plots against the sample size, of the models that `sample_size_for` takes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base import Design, Model
from umpbt._base.densities import as_prior, is_prior
from umpbt._support.typing import Alternative, FloatArray
from umpbt._support.validation import POSITIVE, common_shape
from umpbt.planning._plan import make_model, require_maker
from umpbt.plot._axes import POWER, abscissae, axes, design_labels, draw_curves, is_drawn
from umpbt.plot._legend import finish_probabilities

if TYPE_CHECKING:
    from matplotlib.axes import Axes

KINDS = {"for H₁": "-", "inconclusive": ":", "for H₀": "--"}  # of evidence, with their lines


def power_by_n(
    model: Callable[..., Model],
    theta: Any,
    n: ArrayLike,
    *,
    prior: Any = None,
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    alternative: Alternative | None = None,
    label: str | None = None,
    ax: Axes | None = None,
    **parameters: ArrayLike,
) -> Axes:
    """The power against the sample size.

    Parameters
    ----------
    model : callable
        A model class whose first parameter is the sample size, or any function from an array of n to a model.
    theta : array_like, prior or callable
        The true parameter, with a curve for each value; a distribution of it; or a function that gives it from n.
    n : array_like
        The sample sizes.
    prior, alpha, gamma, log_gamma, alternative : optional
        As in `umpbt.Model.design`.
    label : str, optional
        The curve's name in the legend; by default its prior and threshold.
    ax : matplotlib.axes.Axes, optional
        Where to draw.
    **parameters : array_like
        The model's other parameters.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = umpbt.plot.power_by_n(lambda n: umpbt.CohensD(n, n), [0.3, 0.5], range(2, 201))
    >>> ax.get_legend_handles_labels()[1]
    ['UMPBT, alpha = 0.05, θ = 0.3', 'UMPBT, alpha = 0.05, θ = 0.5']
    """
    options = {"prior": prior, "alpha": alpha, "gamma": gamma, "log_gamma": log_gamma, "alternative": alternative}
    x, design, truth, labels = _designs(model, theta, n, options, parameters, label)
    y = design.power(truth)
    ax = axes(ax, "sample size n", POWER)
    draw_curves(ax, x, y, labels)
    return finish_probabilities(ax)


def evidence_by_n(
    model: Callable[..., Model],
    theta: Any,
    n: ArrayLike,
    *,
    high: float | None = None,
    low: float | None = None,
    prior: Any = None,
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    alternative: Alternative | None = None,
    label: str | None = None,
    ax: Axes | None = None,
    **parameters: ArrayLike,
) -> Axes:
    """The exact rates of evidence for the alternative, of none, and of evidence for the null, against the sample size.

    Parameters
    ----------
    model : callable
        A model class whose first parameter is the sample size, or any function from an array of n to a model.
    theta : array_like, prior or callable
        The true parameter, with a curve for each value; a distribution of it; or a function that gives it from n.
    n : array_like
        The sample sizes.
    high, low : float, optional
        The Bayes factors that count as evidence, as in `umpbt.Design.evidence_rates`: γ and 1 / `high` by default.
    prior, alpha, gamma, log_gamma, alternative : optional
        As in `umpbt.Model.design`.
    label : str, optional
        The curves' name in the legend; by default their prior and threshold.
    ax : matplotlib.axes.Axes, optional
        Where to draw.
    **parameters : array_like
        The model's other parameters.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = umpbt.plot.evidence_by_n(umpbt.NormalMean, 0.5, range(1, 101), gamma=10, low=1 / 3)
    >>> ax.get_legend_handles_labels()[1]
    ['UMPBT, gamma = 10', 'for H₁', 'inconclusive', 'for H₀']
    """
    options = {"prior": prior, "alpha": alpha, "gamma": gamma, "log_gamma": log_gamma, "alternative": alternative}
    if np.ndim(high) or np.ndim(low):  # type: ignore[arg-type]
        raise ValueError("high and low must each be one number; for several, draw on the same ax again")
    x, design, truth, labels = _designs(model, theta, n, options, parameters, label)
    rates = design.evidence_rates(truth, high=high, low=low)
    ax = axes(ax, "sample size n", "probability of the evidence")
    curves = draw_curves(ax, x, rates.for_alternative, labels)
    for rate, dashes in (rates.inconclusive, KINDS["inconclusive"]), (rates.for_null, KINDS["for H₀"]):
        lines = draw_curves(ax, x, rate, [""] * len(labels), linestyle=dashes, color="black")
        for line, curve in zip(lines, curves, strict=True):
            line.set_color(curve.get_color())
    for kind, dashes in KINDS.items():
        if not is_drawn(ax, kind):
            ax.plot([], [], linestyle=dashes, color="black", label=kind, gid=kind)
    return finish_probabilities(ax)


def _designs(
    model: Callable[..., Model],
    theta: Any,
    n: ArrayLike,
    options: dict[str, Any],
    parameters: dict[str, ArrayLike],
    label: str | None,
) -> tuple[FloatArray, Design, Any, list[str]]:
    """The sample sizes along a new first axis, the designs and the true θ there, and each curve's label."""
    require_maker(model)
    varies = callable(theta) and not is_prior(theta)

    def at(size: Any) -> tuple[Design, Any]:
        made = make_model(model, size, parameters)
        design = made.design(**options)
        truth = design.aligned(theta=theta(size) if varies else theta)[1]["theta"]
        checked = as_prior(truth, "theta") if is_prior(truth) else made.theta_domain.view(truth, "theta")
        return design, checked

    if not (sizes := abscissae(n, "n", POSITIVE, ())).size:
        raise ValueError("n must hold at least one sample size")
    last, truth = at(sizes[-1])
    shape = common_shape(design=last, theta=truth)
    x = sizes.reshape(-1, *(1,) * len(shape))
    design, truth = at(x)
    shown = {f"θ's {name}": value for name, value in truth.parameters.items()} if is_prior(truth) else {"θ": truth}
    return x, design, truth, design_labels(design, named=True, label=label, shape=shape, **shown)
