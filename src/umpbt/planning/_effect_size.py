"""Cohen's effect size w from cell probabilities, and cell probabilities from w."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._interop.labels import Labelled, align, labels_of
from umpbt._support.arrays import as_floats, unravel
from umpbt._support.typing import Bool, Float, FloatArray
from umpbt._support.validation import NON_NEGATIVE, common_shape, describe_first, refuse
from umpbt.planning._association import greedy_extreme, searched_extreme
from umpbt.planning._probabilities import LEAST_MARGIN, by_label, effect_and_df, read_expected, read_probabilities

JUST_OVER = 1 + 1e-12  # by this factor, a w may exceed the largest


def cohens_w(probabilities: ArrayLike, expected: ArrayLike | None = None) -> Float:
    """The effect size that Cohen calls w, with which a χ² statistic has the non-centrality n·w².

    It is the square root of Σ (p − p₀)² / p₀, where p is a cell's true probability and p₀ is its probability under the
    null. The total count is n.

    Parameters
    ----------
    probabilities : array_like
        A table ``(r, c)`` or a stack ``(..., r, c)`` of cell probabilities that sum to 1, for which
        p₀ is the product of the margins. One dimension, or giving `expected`, means goodness of fit
        along the last axis.
    expected : array_like, optional
        The null's probabilities p₀ for goodness of fit; uniform by default.

    Returns
    -------
    float or ndarray
        The effect size of each table, which is 0 if the null is true.

    References
    ----------
    Cohen (1988). *Statistical Power Analysis for the Behavioral Sciences*, 2nd edition.

    Examples
    --------
    >>> print(f"{umpbt.cohens_w([[0.3, 0.2], [0.2, 0.3]]):.3f}")
    0.200
    >>> print(f"{umpbt.cohens_w([0.5, 0.3, 0.2], expected=[0.4, 0.4, 0.2]):.3f}")
    0.224
    """
    cells = as_floats(probabilities, "probabilities")
    if expected is None and cells.ndim > 1:
        return effect_and_df(read_probabilities(cells, "probabilities", 2))[0]
    cells = read_probabilities(cells, "probabilities", 1)
    return effect_and_df(cells, read_expected(by_label(expected, probabilities), cells))[0]


def cell_probabilities(rows: ArrayLike, columns: ArrayLike, effect_size: ArrayLike) -> FloatArray:
    """A table of cell probabilities with given margins and Cohen's w.

    Many tables share these, and all have the same asymptotic power. This one lies on the line from
    independence to a table that piles its probability into few cells.

    Parameters
    ----------
    rows, columns : array_like
        The margins, along the last axis: positive, and summing to 1.
    effect_size : array_like
        Cohen's w, at least 0.

    Returns
    -------
    ndarray
        The probabilities, of shape ``(..., r, c)``. The leading axes are those of the arguments, broadcast and paired
        by label.

    Raises
    ------
    ValueError
        If these margins do not allow so large a w. The message gives the largest.

    Examples
    --------
    >>> umpbt.cell_probabilities([0.5, 0.5], [0.5, 0.5], 0.2)
    array([[0.3, 0.2],
           [0.2, 0.3]])
    """
    given = _align_stacks(rows, columns, effect_size)
    effect = NON_NEGATIVE.view(given["effect_size"], "effect_size")
    by_row, by_column = _read_margin(given["rows"], "rows"), _read_margin(given["columns"], "columns")
    common_shape(rows=by_row[..., 0], columns=by_column[..., 0], effect_size=effect)
    independent = by_row[..., :, None] * by_column[..., None, :]
    extreme = greedy_extreme(by_row, by_column)
    reach = effect_and_df(extreme)[0]
    if (beyond := effect > reach * JUST_OVER).any():
        extreme = _go_further(by_row, by_column, effect, extreme, beyond)
        reach = effect_and_df(extreme)[0]
    with np.errstate(all="ignore"):
        step = np.fmin(effect / reach, 1)[..., None, None]
        return np.where(step > 0, (1 - step) * independent + step * extreme, independent)


def _align_stacks(rows: ArrayLike, columns: ArrayLike, effect_size: ArrayLike) -> dict[str, Any]:
    """The arguments with their stacks paired by label. A margin's last axis is its own, and is paired with none."""
    margins = {"rows": rows, "columns": columns}
    stacks = {name: labels for name, value in margins.items() if (labels := labels_of(value)[:-1])}
    # The place of each margin in its stack goes through the alignment, and then fetches that margin.
    shapes = {name: np.shape(margins[name])[:-1] for name in stacks}
    places = {
        name: Labelled(np.arange(math.prod(shape)).reshape(shape), stacks[name]) for name, shape in shapes.items()
    }
    _, given = align(**places, effect_size=effect_size)
    for name, shape in shapes.items():
        margins[name] = as_floats(margins[name], name)[unravel(np.asarray(given[name]), shape)]
    return given | margins


def _read_margin(value: ArrayLike, name: str) -> FloatArray:
    margin = read_probabilities(value, name, 1)
    refuse(margin < LEAST_MARGIN, name, margin, f"at least {LEAST_MARGIN}")
    return margin


def _go_further(rows: FloatArray, columns: FloatArray, effect: Float, greedy: FloatArray, beyond: Bool) -> FloatArray:
    """The extreme tables, searched for wherever the greedy one does not reach the effect."""
    stack, searched = greedy.shape[:-2], greedy.copy()
    rows, columns = (np.broadcast_to(margin, stack + margin.shape[-1:]) for margin in (rows, columns))
    owners = np.arange(math.prod(stack)).reshape(stack)  # effects that share their margins share a search
    for owner in np.unique(np.broadcast_to(owners, beyond.shape)[beyond]):
        at = np.unravel_index(owner, stack)
        searched[at], ceiling = searched_extreme(rows[at], columns[at], greedy[at])
        reach = effect_and_df(searched[at])[0]
        if (faulty := (owners == owner) & (effect > reach * JUST_OVER)).any():
            limit = f"{reach:.6g}"
            if ceiling > reach * (1 + 1e-6):
                limit = f"{ceiling:.6g}, and a limited search found none above {limit}"
            found = describe_first(faulty, "effect_size", effect)
            raise ValueError(f"no table exists with these margins and w above {limit}, but {found}")
    return np.where(np.expand_dims(beyond, (-2, -1)), searched, greedy)
