"""Reading observed and expected counts into one order of categories."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from umpbt._support.arrays import PLAIN
from umpbt._support.typing import FloatArray
from umpbt._support.validation import Domain
from umpbt.procedures._columns import by_position, is_frame, labels_in, split_frame
from umpbt.procedures._counts import LARGEST_COUNT, as_counts, check_counts
from umpbt.procedures._labels import as_labels, frame_index, last_labels, positions
from umpbt.procedures._totals import labelled_total, named_total

EXPECTED = Domain(f"probabilities or counts, from 0 to {LARGEST_COUNT:g}", 0, LARGEST_COUNT)
TALLIES = ("count", "len", "size", "proportion")  # what pandas and Polars call the values that they count


def read_categories(observed: Any, expected: Any) -> tuple[np.ndarray, FloatArray, list[Any] | None, Any]:
    """The counts, our own copy of the weights and the categories' labels, in one order; and the samples' labels."""
    cells, labels, samples = _unpack(observed, "observed")
    shares, expected_labels, expected_samples = _unpack(expected, "expected")
    counts = as_counts(cells, "observed")
    if counts.ndim == 0:
        raise ValueError("observed must hold a count for each category, but is one number")
    if labels and len(labels) > 2 and (total := named_total(labels)) is not None:
        # A line of a crosstab may end in its total, unless `expected` makes a category of that.
        is_category = labels[total] in expected_labels if expected_labels else np.shape(shares)[-1:] == (len(labels),)
        line, remedy = "observed's last category", "give it a share in expected"
        if not is_category and labelled_total(check_counts(counts, "observed"), -1, labels, line, remedy) is not None:
            counts, labels = np.delete(counts, total, -1), labels[:total] + labels[total + 1 :]
    if expected is None:
        return counts, np.ones(counts.shape[-1]), labels, samples
    weights = np.asarray(EXPECTED.copy(shares, "expected"))
    paired = samples is not None and expected_samples is not None and len(weights) > 1
    if paired and as_labels(samples) != as_labels(expected_samples):
        raise ValueError("observed and expected must label their rows alike, in the same order")
    if labels is not None and expected_labels is not None and labels != expected_labels:
        return *_match(counts, labels, weights, expected_labels), samples
    if weights.ndim == 0:
        weights = np.full(counts.shape[-1], weights)
    if weights.shape[-1] != counts.shape[-1]:
        raise ValueError(f"observed has {counts.shape[-1]} categories, but expected has {weights.shape[-1]}")
    if labels and expected_labels is None:
        _refuse_chance_order(observed, "observed", labels, "expected", weights)
    if expected_labels and labels is None:
        _refuse_chance_order(expected, "expected", expected_labels, "observed", weights)
    return counts, weights, labels, samples


def _unpack(value: Any, name: str) -> tuple[Any, list[Any] | None, Any]:
    """The values, the categories' labels, and a stack's row labels. One column of numbers is one sample."""
    if type(value) in PLAIN:
        return value, None, None
    if not is_frame(value):
        return list(value.values()) if isinstance(value, Mapping) else value, last_labels(value), None
    if value.shape[1] > 1 and _is_tally(value):
        return by_position(value)[:, -1], labels_in(value, value.shape[1] - 1), None
    cells, rows, columns = split_frame(value, name, least=1)
    if columns and len(columns) == 1:
        return cells[:, 0], rows, None
    return cells, columns, frame_index(value) if np.shape(cells) == value.shape else rows


def _is_tally(value: Any) -> bool:
    names = list(value.columns[-1:]) if is_frame(value) else [getattr(value, "name", None)]
    return isinstance(value, Counter) or any(isinstance(name, str) and name in TALLIES for name in names)


def _refuse_chance_order(value: Any, name: str, labels: list[Any], other: str, weights: FloatArray) -> None:
    """Counting leaves categories in order of frequency or of appearance, which no list written beforehand has."""
    if not _is_tally(value) or (weights == weights[..., :1]).all():
        return
    present = [label for label in labels if label is not None]
    try:
        in_order = present + [None] * (len(labels) - len(present)) == labels and present == sorted(present)
    except TypeError:
        in_order = False
    if not in_order and not getattr(
        value.index if getattr(value, "ndim", 0) == 1 else None, "is_monotonic_increasing", False
    ):  # as categories are ordered
        raise ValueError(
            f"{name} was counted into an unsorted order that starts {labels[:5]}, and {other} has no labels to match. "
            f"Pass {other} as a dict, or sort {name} by its labels, as with .sort_index()"
        )


def _match(
    counts: np.ndarray, labels: list[Any], weights: FloatArray, expected_labels: list[Any]
) -> tuple[np.ndarray, FloatArray, list[Any]]:
    """Both over the observed categories and then the others, with 0 where either lacks one."""
    union = list(positions(labels, "observed") | positions(expected_labels, "expected"))
    places = positions(union, "observed")
    all_counts = np.zeros((*counts.shape[:-1], len(union)), counts.dtype)
    all_weights = np.zeros((*weights.shape[:-1], len(union)))
    all_counts[..., : len(labels)] = counts
    all_weights[..., [places[label] for label in expected_labels]] = weights
    return all_counts, all_weights, union
