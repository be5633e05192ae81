"""Legends, and the room for one that covers no curve."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PLACES: tuple[Any, ...] = ("upper left", "upper right", "upper center")
GAP = 0.04  # of the axes' height, between the curves and the legend
LEAST_LEFT = 0.55  # of that height, for the curves


def with_legend(ax: Axes, **options: Any) -> Axes:
    """The axes, with a legend if anything has a label. Guides, which have a gid, come after the curves."""
    if entries := sorted(zip(*ax.get_legend_handles_labels(), strict=True), key=lambda entry: _is_guide(entry[0])):
        ax.legend(*zip(*entries, strict=True), fontsize="small", **options)
    return ax


def finish_probabilities(ax: Axes) -> Axes:
    """Give the y axis the range of a probability, and the legend a free corner or else room above the curves."""
    ax.set_yticks(np.linspace(0, 1, 6))
    ax.set_ylim(-0.02, 1.02, auto=None)
    if legend := with_legend(ax).get_legend():
        box = legend.get_window_extent()
        if any(line.get_path().transformed(line.get_transform()).intersects_bbox(box, False) for line in ax.lines):
            make_room_for_legend(ax)
    return ax


def make_room_for_legend(ax: Axes) -> Axes:
    """Put the legend at the top, and raise the y limit until the lines pass below. A large one goes outside."""
    shares = {place: _share_left(ax, place) for place in PLACES}
    place = max(shares, key=shares.__getitem__)
    if shares[place] < (LEAST_LEFT if ax.get_autoscaley_on() else 1):
        return with_legend(ax, loc="upper left", bbox_to_anchor=(1, 1))
    to_data = ax.transAxes + ax.transData.inverted()
    with np.errstate(all="ignore"):
        ax.set_ylim(top=min(to_data.transform((0, 1 / shares[place]))[1], 1e300), auto=None)
    return with_legend(ax, loc=place)


def _share_left(ax: Axes, place: Any) -> float:
    """The share of the axes' height that the lines may keep, with the legend in this place."""
    if (legend := with_legend(ax, loc=place).get_legend()) is None:
        return 1
    box = legend.get_window_extent().transformed(ax.transAxes.inverted())
    beneath, highest = np.linspace(box.x0 - GAP, box.x1 + GAP, 100), GAP
    for line in ax.lines:
        points = (line.get_transform() - ax.transAxes).transform(line.get_xydata())
        x, y = points[np.isfinite(points).all(axis=1)].T
        between = np.interp(beneath, x, y, 0, 0) if x.size and line.get_linestyle() != "None" else ()
        highest = max(highest, *between, *y[(x >= beneath[0]) & (x <= beneath[-1])], 0)
    return min(float(box.y0 - GAP) / highest, 1)


def _is_guide(handle: Any) -> bool:
    return hasattr(handle, "get_gid") and handle.get_gid() is not None  # error bars are no artist
