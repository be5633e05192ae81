"""Finding the totals that were left in a table, which would otherwise count as data and change df."""

import math
from typing import Any

import numpy as np

from umpbt._support.report import show
from umpbt._support.typing import FloatArray

NAMES = frozenset(["all", "total", "totals", "sum", "grand total"])
LINES = {-2: "row", -1: "column"}

# An unlabelled line that adds up is taken for chance unless it sums this many lines and counts.
TELLING_LINES = 3
TELLING_COUNT = 100


def named_total(labels: list[Any] | None) -> int | None:
    """The place of the last line that is labelled as a total, at any level of its label."""
    lines: list[Any] = labels or []
    for place in reversed(range(len(lines))):
        label = lines[place]
        for part in label if isinstance(label, tuple) else (label,):
            if isinstance(part, str) and part.strip().casefold() in NAMES:
                return place
    return None


def adds_up(counts: FloatArray, axis: int, place: int = -1) -> bool:
    """Whether this line is the sum of the others, in every table and wherever no count is missing."""
    line, everything = np.take(counts, place, axis), counts.sum(axis)
    return not np.any(np.abs(everything - 2 * line) > 1e-15 * everything)


def may_hold_totals(totals: list[float], rows: int) -> bool:
    """A quick necessary condition, from one table's row and column totals: a last line holds half of the count."""
    half = sum(totals) / 4
    return (rows > 2 and math.isclose(totals[rows - 1], half)) or (
        len(totals) > rows + 2 and math.isclose(totals[-1], half)
    )


def without_totals(
    counts: FloatArray, row_labels: list[Any] | None, column_labels: list[Any] | None, margins: bool | None
) -> FloatArray:
    """The counts without the totals that labels or `margins=True` declare. Totals that nothing declares raise."""
    labels = {-2: row_labels, -1: column_labels}
    places = {
        axis: labelled_total(counts, axis, labels[axis], f"table's last {line}", "pass margins=False")
        for axis, line in LINES.items()
    }
    drop = {axis: place for axis, place in places.items() if place is not None}
    summed = [axis for axis in LINES if axis not in drop and counts.shape[axis] > 2 and adds_up(counts, axis)]
    if margins:
        drop |= dict.fromkeys(summed, -1)
        if not drop:
            raise ValueError("margins=True, but neither the table's last row nor its last column is a total")
    elif summed and not np.isnan(counts).any():
        _refuse_unlabelled(counts, summed, len(drop))
    for axis, place in drop.items():
        counts = np.delete(counts, place, axis)
    return counts


def labelled_total(counts: FloatArray, axis: int, labels: list[Any] | None, line: str, remedy: str) -> int | None:
    """Sorting may move a total, but a line that is not last and does not add up is data: ALL is also a leukaemia."""
    place = named_total(labels)
    if labels is None or place is None or adds_up(counts, axis, place):
        return place
    if place == len(labels) - 1:
        raise ValueError(
            f"{line} is labelled {labels[place]!r} but is not the total of the others; "
            f"correct it or remove it, or {remedy} if it is data"
        )
    return None


def _refuse_unlabelled(counts: FloatArray, summed: list[int], labelled: int) -> None:
    lines = min(np.count_nonzero(counts.sum(-3 - axis)) - 1 for axis in summed)
    if len(summed) + labelled == 2:
        telling = lines >= 2
    else:
        telling = lines >= TELLING_LINES and counts.sum() / 2 >= TELLING_COUNT
    if telling:
        found = " and ".join(f"last {LINES[axis]} {show(np.take(counts, -1, axis))}" for axis in summed)
        raise ValueError(
            f"table seems to include totals, in its {found}; pass margins=True to drop them, "
            "or margins=False if they are data"
        )
