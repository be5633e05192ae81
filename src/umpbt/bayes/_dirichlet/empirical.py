"""The Bayes factor of a Dirichlet prior that is centred on a table's own margins."""

from typing import Any

import numpy as np

from umpbt import _core
from umpbt._support.typing import FloatArray


def log_bfs(tables: FloatArray, precisions: FloatArray | None) -> FloatArray:
    """The log Bayes factor of each table at its precision, or at the best one."""
    rows, columns = np.einsum("kij->ki", tables), np.einsum("kij->kj", tables)  # exact, being whole
    total = rows.sum(axis=1, keepdims=True)
    cells, means = tables.reshape(len(tables), -1), (rows[:, :, None] * (columns / total)[:, None])
    # The total is the normalising term of the cells' probability, less those of both margins.
    observed = np.hstack([cells, total, rows, columns])
    expected = np.hstack([means.reshape(cells.shape), total, rows, columns])
    signs = np.where(np.arange(observed.shape[1]) <= cells.shape[1], 1.0, -1.0)

    def log_bf(precision: FloatArray, which: Any = slice(None)) -> Any:
        ratio = (precision[:, None] / total[which]).repeat(len(signs), axis=1)  # so that the kernel's runs are long
        return np.einsum("kc,c->k", _core.dirichlet_term(observed[which], expected[which], ratio), signs)

    def loss(log_precision: FloatArray, which: FloatArray) -> Any:
        return -log_bf(np.exp(log_precision), which.astype(int))

    if precisions is not None:
        return log_bf(precisions)  # type: ignore[no-any-return]
    from scipy.optimize.elementwise import find_minimum

    # A grid over log K, from near 0 to far beyond the total, brackets the peak.
    grid, each = -6 + (np.log(total[:, 0]) + 15) * np.linspace(0, 1, 20)[:, None], np.arange(len(tables))
    values = np.array([log_bf(precision) for precision in np.exp(grid)])
    bracket = grid[values.argmax(axis=0).clip(1, len(grid) - 2) + np.arange(-1, 2)[:, None], each]
    found = find_minimum(loss, tuple(bracket), args=(each,), tolerances={"xatol": 1e-5})
    peak = np.fmax(-found.f_x, values.max(axis=0))  # the first is NaN if the grid's best is at an end
    # The limits: 1 as K grows, and a multiple of K to this power as K shrinks.
    power = (observed > 0) @ signs
    return np.where(power < 0, np.inf, np.maximum(peak, log_bf(np.full(len(each), 1e-12))).clip(0))
