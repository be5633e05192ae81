"""The table with given margins that is furthest from independence.

1 + w² = Σ p² / (r c) is convex, so it is largest at a vertex of the polytope of such tables. Every
vertex comes from giving some cell all that its row and column have left, again and again.
"""

import numpy as np

from umpbt._support.typing import FloatArray

SEARCH_ELEMENTS = 2_000_000  # in the arrays of one step of the search


def greedy_extreme(rows: FloatArray, columns: FloatArray) -> FloatArray:
    """The vertex reached by always filling the cell that adds most to w, for stacks of margins."""
    weights = 1 / (rows[..., :, None] * columns[..., None, :])
    shape = weights.shape
    rows_left = np.array(np.broadcast_to(rows, shape[:-1])).reshape(-1, shape[-2])
    columns_left = np.array(np.broadcast_to(columns, shape[:-2] + shape[-1:])).reshape(-1, shape[-1])
    weights = weights.reshape(-1, shape[-2] * shape[-1])
    table, each = np.zeros((len(weights), *shape[-2:])), np.arange(len(weights))
    for _ in range(shape[-2] + shape[-1] - 1):
        room = np.minimum(rows_left[:, :, None], columns_left[:, None, :]).reshape(weights.shape)
        best = np.argmax(room * weights * room, axis=1)
        (i, j), amount = np.divmod(best, shape[-1]), room[each, best]
        table[each, i, j] += amount
        rows_left[each, i] -= amount
        columns_left[each, j] -= amount
    return table.reshape(shape)


def searched_extreme(rows: FloatArray, columns: FloatArray, start: FloatArray) -> tuple[FloatArray, float]:
    """Branch and bound over the vertices, from a table to beat. It is exact unless a step must be cut short.

    This gives the best table that was found, and a w that no table exceeds.
    """
    weights = 1 / np.outer(rows, columns)
    best = float(np.sum(start * weights * start))
    tables, rows_left, columns_left = np.zeros((1, *weights.shape)), rows[None], columns[None]
    width = SEARCH_ELEMENTS // weights.size**2
    if width == 0:
        return start, np.sqrt(_bound(tables, rows_left, columns_left, weights)[0] - 1)
    ceiling = best
    for _ in range(len(rows) + len(columns) - 1):
        room = np.minimum(rows_left[:, :, None], columns_left[:, None, :])
        parent, i, j = np.nonzero(room)
        child, amount = np.arange(len(parent)), room[parent, i, j]
        tables, rows_left, columns_left = tables[parent], rows_left[parent], columns_left[parent]
        tables[child, i, j] = amount
        rows_left[child, i] -= amount
        columns_left[child, j] -= amount
        bounds = _bound(tables, rows_left, columns_left, weights)
        full = ~(rows_left.any(axis=1) & columns_left.any(axis=1))
        if np.max(bounds, where=full, initial=0) > best:
            winner = np.argmax(bounds * full)
            start, best = tables[winner], bounds[winner]
        # The filled cells fix their amounts, so one order of filling them is enough.
        filled = np.packbits(tables.reshape(len(tables), weights.size) > 0, axis=1)
        distinct = np.unique(filled.view(f"V{filled.shape[1]}"), return_index=True)[1]
        hopeful = distinct[bounds[distinct] > best * (1 + 1e-13)]
        hopeful = hopeful[np.argsort(-bounds[hopeful], kind="stable")]
        ceiling = np.max(bounds[hopeful[width:]], initial=ceiling)
        tables, rows_left, columns_left = (array[hopeful[:width]] for array in (tables, rows_left, columns_left))
    return start, np.sqrt(max(ceiling, best, 1) - 1)


def _bound(tables: FloatArray, rows_left: FloatArray, columns_left: FloatArray, weights: FloatArray) -> FloatArray:
    """An upper bound on 1 + w² for each unfinished table: let each row, or each column, earn at its best rate."""
    rates = np.minimum(rows_left[:, :, None], columns_left[:, None, :]) * weights
    to_come = np.minimum((rows_left * rates.max(axis=2)).sum(axis=1), (columns_left * rates.max(axis=1)).sum(axis=1))
    return (tables * weights * tables).sum(axis=(1, 2)) + to_come  # type: ignore[no-any-return]
