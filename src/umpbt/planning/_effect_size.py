"""Cohen's effect size w from cell probabilities, and cell probabilities from w."""

import numpy as np
from numpy.typing import ArrayLike

from umpbt._support.arrays import as_floats
from umpbt._support.typing import Bool, Float, FloatArray
from umpbt._support.validation import NON_NEGATIVE, common_shape, describe_first, refuse
from umpbt.planning._association import Extreme, greedy_extreme, searched_extreme
from umpbt.planning._probabilities import LEAST_MARGIN, by_label, effect_and_df, read_expected, read_probabilities


def cohens_w(probabilities: ArrayLike, expected: ArrayLike | None = None) -> Float:
    """Cohen's effect size w = √Σ (p − p₀)² / p₀, so that the χ² statistic has non-centrality n·w².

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
        Of shape ``(..., r, c)``, where the leading axes are those of the arguments, broadcast.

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
    effect = NON_NEGATIVE.view(effect_size, "effect_size")
    by_row, by_column = _read_margin(rows, "rows"), _read_margin(columns, "columns")
    common_shape(rows=by_row[..., 0], columns=by_column[..., 0], effect_size=effect)
    independent = by_row[..., :, None] * by_column[..., None, :]
    extreme = greedy_extreme(by_row, by_column)
    reach = effect_and_df(extreme)[0]
    if (beyond := effect > reach * (1 + 1e-12)).any():
        extreme = _go_further(by_row, by_column, effect, extreme, beyond)
        reach = effect_and_df(extreme)[0]
    with np.errstate(all="ignore"):
        step = np.fmin(effect / reach, 1)[..., None, None]
        return np.where(step > 0, (1 - step) * independent + step * extreme, independent)


def _read_margin(value: ArrayLike, name: str) -> FloatArray:
    margin = read_probabilities(value, name, 1)
    refuse(margin < LEAST_MARGIN, name, margin, f"at least {LEAST_MARGIN}")
    return margin


def _go_further(rows: FloatArray, columns: FloatArray, effect: Float, greedy: FloatArray, beyond: Bool) -> FloatArray:
    """The extreme tables, searched for wherever the greedy one does not reach the effect."""
    extreme = np.array(np.broadcast_to(greedy, beyond.shape + greedy.shape[-2:]))
    rows, columns = (np.broadcast_to(margin, beyond.shape + margin.shape[-1:]) for margin in (rows, columns))
    searched: dict[bytes, Extreme] = {}
    for index in map(tuple, np.argwhere(beyond)):
        key = rows[index].tobytes() + columns[index].tobytes()
        if key not in searched:
            searched[key] = searched_extreme(rows[index], columns[index], extreme[index].copy())
        extreme[index], ceiling = searched[key]
        wanted, reach = np.broadcast_to(effect, beyond.shape)[index], effect_and_df(extreme[index])[0]
        if wanted > reach * (1 + 1e-12):
            only = np.zeros(beyond.shape, bool)
            only[index] = True
            found = describe_first(only, "effect_size", effect)
            if ceiling <= reach * (1 + 1e-6):
                raise ValueError(f"no table exists with these margins and w above {reach:.6g}, but {found}")
            raise ValueError(
                f"no table exists with these margins and w above {ceiling:.6g}, "
                f"and a limited search found none above {reach:.6g}, but {found}"
            )
    return extreme
