"""Finding the totals that were left in a table, which would otherwise count as data and change df."""

import math
from typing import Any

import numpy as np

from umpbt._interop.counts import Counts
from umpbt._support.report import show
from umpbt._support.typing import FloatArray

TOTALS = frozenset(["All", "total", "totals", "grand total", "sum", "overall"])
AMBIGUOUS = frozenset(["all", "n"])  # these name categories as often as totals
LINES = {1: {-1: "category"}, 2: {-2: "row", -1: "column"}}  # of one-way and two-way counts, by axis

# A line that adds up against longer odds is no coincidence. One-way counts such as 500, 300, 200 often do by design.
LEAST_CHANCE = {1: 1 / 1024, 2: 1 / 100}
LONG_LINE = 200  # from here on, NumPy adds faster than Python
HEAD = 64  # tables of a stack that are tried before the whole


def find_totals(
    counts: Counts, name: str, ways: int, margins: bool | None, expected: FloatArray | None = None
) -> dict[int, int]:
    """The place, by axis, of each total that its label or `margins` declares.

    Any other line that adds up raises, unless chance explains it, or `expected` gives it a probability as data.
    """
    if not (_may_hold_totals(counts, ways) if margins is None else margins):
        return {}
    cells = counts.values if ways == 2 else counts.values[..., None, :]
    tables = cells.reshape(math.prod(cells.shape[:-2]), *cells.shape[-2:])
    totals, suspects, log_chance = {}, [], 0.0
    for axis, line in LINES[ways].items():
        labels = counts.lines(axis) or range(tables.shape[axis])
        for place in _adding_up(tables, axis):
            words = _words(labels[place])
            if words & TOTALS - ({"All"} if counts.origin else set()):
                totals[axis] = place
            elif margins and len(labels) > 2:
                totals.setdefault(axis, place)
            elif np.count_nonzero(tables.any(axis=(0, -3 - axis))) > 2:  # else two lines are merely equal
                sums = np.take(tables, place, axis).astype(float)
                suspects.append(f"its {line} {labels[place]!r}, {show(sums[0])}, is the sum of the others")
                log_chance += -math.inf if words & AMBIGUOUS else _log_chance(sums)
    if margins and not totals:
        raise ValueError(f"margins=True, but no {' or '.join(LINES[ways].values())} of {name} is the sum of the others")
    is_data = counts.origin or (expected is not None and expected.max(initial=0) <= 1)
    if suspects and not is_data and (totals or log_chance < math.log(LEAST_CHANCE[ways])):
        raise ValueError(
            f"{name} seems to include totals: {', and '.join(suspects)}. "
            "Pass margins=True to drop such lines. If one is data, pass margins=False, having removed any true total"
        )
    if ways == 2 and len(totals) == 1:
        _refuse_stale(counts, *next(iter(totals.items())))
    return totals


def _may_hold_totals(counts: Counts, ways: int) -> bool:
    """A quick necessary condition: in the first row or the first column, one cell holds half of the count."""
    if counts.origin == "subjects" or not counts.values.size:
        return False
    table = counts.values[(0,) * (counts.values.ndim - ways)]
    for line in (table[0], table[:, 0]) if ways == 2 else (table,):
        if len(line) > 2 or counts.labels:
            cells = line.tolist() if len(line) < LONG_LINE else line
            half = (sum(cells) if len(line) < LONG_LINE else line.sum(dtype=float)) / 2
            if half in cells or math.isnan(half):
                return True
    return False


@np.errstate(all="ignore")
def _adding_up(tables: np.ndarray, axis: int) -> list[int]:
    """The lines, last first, that are the sum of the others in every table, wherever no count is missing."""
    lines = np.moveaxis(tables, axis, 0)
    places = np.arange(len(lines))[::-1]
    for part in lines[:, :HEAD], lines[:, HEAD:]:
        if places.size and part.size:
            everything = part.sum(axis=0, dtype=float)
            places = places[
                ~(np.abs(2 * part[places].astype(float) - everything) > 1e-15 * everything).any(axis=(1, 2))
            ]
    return list(map(int, places)) if len(places) <= 2 and len(lines) > 1 else []  # more means that all is 0 or missing


def _log_chance(cells: FloatArray) -> float:
    """The log probability that a line ties with the others in each of its cells, in tables without association.

    Given the line's share p, a cell of t ties with probability C(2t, t) (p - p²)^t. With p uniform, and T the line's
    total, the product is Π c(t) / ((2T + 1) c(T)), where c(t) = C(2t, t) / 4^t is within 2% of 1 / √(1 + πt).
    """
    total = np.nansum(cells, axis=-1)
    return float(np.sum(np.log1p(np.pi * total) / 2 - np.log1p(2 * total)) - np.nansum(np.log1p(np.pi * cells)) / 2)


def _words(label: Any) -> set[str]:
    """The text at each level of a label, in lower case but for pandas's "All"."""
    if isinstance(label, tuple):
        return set().union(*map(_words, label))
    return {label if label == "All" else label.strip().casefold()} if isinstance(label, str) else set()


def _refuse_stale(counts: Counts, axis: int, place: int) -> None:
    """A total's namesake on the other axis is one too, though lines that were since removed keep it from adding up."""
    ours, other = counts.lines(axis), -3 - axis
    words = _words(ours and ours[place]) & TOTALS
    for label in counts.lines(other) or ():
        if words & _words(label):
            raise ValueError(
                f"table's {LINES[2][other]} is labelled {label!r} but is not the total of the others; "
                "correct it or remove it, or pass margins=False if it is data"
            )
