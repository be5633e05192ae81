"""What the plots share: their axes, and one labelled curve for each element of an array."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base import Design, require_design
from umpbt._base.most_powerful import MostPowerful
from umpbt._base.priors import Prior
from umpbt._support.optional import require
from umpbt._support.report import show
from umpbt._support.typing import FloatArray
from umpbt._support.validation import Domain

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

MOST_CURVES = 100
FARTHEST = 1e150  # Matplotlib's own arithmetic overflows near float64's limit
COORDINATE = Domain("at most 1e150 in size", -FARTHEST, FARTHEST)
POWER = "probability that BF₁₀ > γ"


def axes(ax: "Axes | None", xlabel: str, ylabel: str) -> "Axes":
    """The caller's axes or new ones, labelled."""
    if ax is None:
        ax = require("matplotlib.pyplot", "plot").subplots(layout="constrained")[1]
    ax.set(xlabel=xlabel, ylabel=ylabel)
    return ax


def abscissae(values: ArrayLike, name: str, domain: Domain, shape: tuple[int, ...]) -> FloatArray:
    """Checked values, in order along a new first axis before those of `shape`."""
    checked = COORDINATE.view(domain.view(values, name), name)
    if checked.ndim > 1:
        raise ValueError(f"{name} must have one dimension, but has shape {checked.shape}")
    return np.sort(checked, axis=None).reshape(checked.size, *(1,) * len(shape))


def curve_labels(shape: tuple[int, ...], settings: Mapping[str, ArrayLike]) -> list[str]:
    """For each element, the settings that tell it from the others."""
    if (count := math.prod(shape)) > MOST_CURVES:
        raise ValueError(f"at most {MOST_CURVES} curves can be drawn, but shape {shape} asks for {count}")
    flat = {name: np.broadcast_to(value, shape).ravel() for name, value in settings.items() if np.ndim(value)}
    varied = {name: values for name, values in flat.items() if len(set(values)) > 1}
    return [", ".join(f"{name} = {show(values[k])}" for name, values in varied.items()) for k in range(count)]


def design_labels(
    design: Design,
    *,
    named: bool = False,
    label: str | None = None,
    with_threshold: bool = True,
    shape: tuple[int, ...] | None = None,
    **more: ArrayLike,
) -> list[str]:
    """The same for designs. If `named`, each starts with `label`, or with the prior and threshold that they share.

    `shape` is that of the curves, where the designs have a first axis besides. What varies along it is left out.
    """
    require_design(design)
    COORDINATE.view(design.log_gamma, "log_gamma", missing=True)
    prior, (keyword, threshold) = design.prior, design.threshold
    chosen = {} if isinstance(prior, MostPowerful) else getattr(prior, "parameters", {})
    settings = {**design.model.parameters, **{f"prior {name}": value for name, value in chosen.items()}}
    shape, settings = design.shape if shape is None else shape, {**settings, keyword: threshold, **more}
    labels = curve_labels(shape, {name: value for name, value in settings.items() if np.ndim(value) <= len(shape)})
    if named and label is None:
        label = prior.method if isinstance(prior, MostPowerful) else prior.describe(design.model)
        label = family(prior) if prior.shape and not isinstance(prior, MostPowerful) else label
        label += f", {keyword} = {show(threshold)}" if with_threshold and not threshold.ndim else ""
    return [", ".join(filter(None, (label, each))) for each in labels]


def family(prior: Prior) -> str:
    """The prior's name without its parameters, which for a SciPy distribution is not that of its class."""
    return repr(prior).partition("(")[0]


def drawn_range(ax: "Axes | None") -> ArrayLike:
    """The least and the greatest x of the curves that are already on the axes, for the next to cover too."""
    return ax.dataLim.intervalx if ax is not None and ax.lines else ()


def draw_curves(ax: "Axes", x: ArrayLike, y: ArrayLike, labels: list[str], **style: Any) -> "list[Line2D]":
    """One line for each label, along the first axis. What is infinite or too far away is left out."""
    columns = (values.reshape(len(values), len(labels)).T for values in np.broadcast_arrays(visible(x), visible(y)))
    return [ax.plot(xs, ys, label=label, **style)[0] for xs, ys, label in zip(*columns, labels, strict=True)]


def visible(values: ArrayLike) -> FloatArray:
    """The values, with NaN for those that cannot be drawn."""
    return np.where(np.abs(values) <= FARTHEST, values, np.nan)


def is_drawn(ax: "Axes", gid: str) -> bool:
    """Whether an earlier plot on these axes has already drawn this guide."""
    return any(line.get_gid() == gid for line in ax.lines)
