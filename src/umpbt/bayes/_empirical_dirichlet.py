"""The Bayes factor of a Dirichlet prior that is centred on a table's own margins."""

import numpy as np

from umpbt import _core
from umpbt._support.typing import FloatArray
from umpbt.bayes._maximise import maximise

GRID = np.linspace(0, 1, 20)  # over the logarithm of the precision


def log_bfs(tables: FloatArray, precisions: FloatArray | None) -> FloatArray:
    """The log Bayes factor of each table at its precision, or at the best one."""
    rows, columns = np.einsum("kij->ki", tables), np.einsum("kij->kj", tables)  # exact, being whole
    total = rows.sum(axis=1, keepdims=True)
    cells, means = tables.reshape(len(tables), -1), (rows[:, :, None] * (columns / total)[:, None])
    # The total is the normalising term of the cells' probability, less those of both margins.
    observed = np.hstack([cells, total, rows, columns])
    expected = np.hstack([means.reshape(cells.shape), total, rows, columns])
    signs = np.where(np.arange(observed.shape[1]) <= cells.shape[1], 1.0, -1.0)

    def log_bf(precision: FloatArray) -> FloatArray:
        ratio = (precision / total)[:, :, None].repeat(len(signs), axis=2)  # so that the kernel's runs are long
        terms = _core.dirichlet_term(observed[:, None], expected[:, None], ratio)
        return np.einsum("kpc,c->kp", terms, signs)  # type: ignore[no-any-return]

    if precisions is not None:
        return log_bf(precisions[:, None])[:, 0]
    grid = -6 + (np.log(total) + 15) * GRID
    _, peak = maximise(lambda log_precision: log_bf(np.exp(log_precision)), grid, rounds=3)
    # The limits: 1 as K grows, and a multiple of K to this power as K shrinks.
    power = (observed > 0) @ signs
    return np.where(power < 0, np.inf, np.maximum(peak, log_bf(np.full_like(total, 1e-12))[:, 0]).clip(0))
