"""Reading observed and expected counts into one order of categories."""

from collections import Counter
from typing import Any

import numpy as np

from umpbt._interop.counts import COUNT, Counts, Roles, as_labels
from umpbt._interop.labels import Labels
from umpbt._support.typing import FloatArray
from umpbt._support.validation import Domain, check_flags
from umpbt.procedures._tables.counts import read_counts
from umpbt.procedures._tables.totals import find_totals

EXPECTED = Domain(f"probabilities or counts, from 0 to {COUNT.high:g}", 0, COUNT.high)


def read_categories(
    observed: Any, expected: Any, roles: Roles, margins: bool | None
) -> tuple[np.ndarray, FloatArray, list[Any] | None, Labels]:
    """The counts, our own copy of the weights and the categories' labels, in one order; and the samples' labels."""
    if margins is not None:
        check_flags(margins=margins)
    counts = _read(observed, "observed", roles)
    if counts.values.ndim == 0:
        raise ValueError("observed must hold a count for each category, but is one number")
    size = counts.values.shape[-1]
    null = _read(1 if expected is None else expected, "expected", None)
    weights = np.asarray(EXPECTED.copy(null.values, "expected"))
    null = Counts(weights if weights.ndim else np.full(size, weights), null.labels, null.origin)
    for place in find_totals(counts, "observed", 1, margins, None if expected is None else weights).values():
        ours, theirs = counts.lines(-1), null.lines(-1)
        if ours and theirs:
            null = null.without(-1, theirs.index(ours[place])) if ours[place] in theirs else null
        elif null.values.shape[-1] == size:
            null = null.without(-1, place)
        counts = counts.without(-1, place)
    return *_pair(counts, null), counts.labels[:-1]


def _read(value: Any, name: str, roles: Roles | None) -> Counts:
    """A frame with one column of counts is one sample, whose categories label its rows."""
    counts = read_counts(value, name, roles, 1)
    if counts.labels and counts.values.shape[1:] == (1,) and not (roles and roles.columns is not None):
        return Counts(counts.values[:, 0], counts.labels[:1], counts.origin)
    return counts


def _pair(counts: Counts, null: Counts) -> tuple[np.ndarray, FloatArray, list[Any] | None]:
    ours, theirs, weights = counts.lines(-1), null.lines(-1), null.values
    for own, other in zip(counts.labels[-2::-1], null.labels[-2::-1], strict=False):
        paired = own.index is not None and other.index is not None and len(other.index) > 1
        if paired and as_labels(own.index) != as_labels(other.index):
            raise ValueError("observed and expected must label their rows alike, in the same order")
    if ours is not None and theirs is not None and ours != theirs:
        return _match(counts.values, ours, weights, theirs)
    if weights.shape[-1] != counts.values.shape[-1]:
        raise ValueError(f"observed has {counts.values.shape[-1]} categories, but expected has {weights.shape[-1]}")
    if counts.origin == "tally" and theirs is None:
        _refuse_chance_order(counts.labels, "observed", "expected", weights)
    if null.origin == "tally" and ours is None:
        _refuse_chance_order(null.labels, "expected", "observed", weights)
    return counts.values, weights, ours


def _refuse_chance_order(axes: Labels, name: str, other: str, weights: FloatArray) -> None:
    """Counting leaves categories in order of frequency or of appearance, which no list written beforehand has."""
    index = axes[-1].index if axes else None
    if index is None or (weights == weights[..., :1]).all():
        return
    labels = as_labels(index)
    present = [label for label in labels if label is not None]
    try:
        in_order = present + [None] * (len(labels) - len(present)) == labels and present == sorted(present)
    except TypeError:
        in_order = False
    if not in_order and not getattr(index, "is_monotonic_increasing", False):  # as categories are ordered
        raise ValueError(
            f"{name} was counted into an unsorted order that starts {labels[:5]}, and {other} has no labels to match. "
            f"Pass {other} as a dict, or sort {name} by its labels, as with .sort_index()"
        )


def _match(
    counts: np.ndarray, labels: list[Any], weights: FloatArray, expected_labels: list[Any]
) -> tuple[np.ndarray, FloatArray, list[Any]]:
    """Both over the observed categories and then the others, with 0 where either lacks one."""
    for name, own in ("observed", labels), ("expected", expected_labels):
        if len(set(own)) < len(own):
            raise ValueError(
                f"{name} cannot be matched by label, since it repeats {Counter(own).most_common(1)[0][0]!r}"
            )
    places = {label: place for place, label in enumerate(dict.fromkeys(labels + expected_labels))}
    all_counts = np.zeros((*counts.shape[:-1], len(places)), counts.dtype)
    all_weights = np.zeros((*weights.shape[:-1], len(places)))
    all_counts[..., : len(labels)] = counts
    all_weights[..., [places[label] for label in expected_labels]] = weights
    return all_counts, all_weights, list(places)
