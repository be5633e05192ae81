"""Whether another library's χ² result is of a table too sparse for Pearson's X², from what it shows of the table.

The rule is that of `_kernels/tables/statistics.pxd`, and needs the likelihood-ratio statistic G. Where the observed
counts are not shown, the least G of any table with that X² and those expected counts stands in for it.
"""

from typing import Any

import numpy as np

from umpbt._support.typing import FloatArray

RATIO, GAP, SCARCE = 1.25, 2, 50  # sparse: X² > RATIO G, X² > G + GAP, and some cell expects fewer than SCARCE


def may_be_sparse(x2: Any, expected: Any, observed: Any = None, *, g: float | None = None) -> bool:
    """False only if the rule cannot apply. Needs the expected counts, the observed ones or G."""
    if observed is not None:
        observed = np.asarray(observed, float)
        expected = np.outer(observed.sum(1), observed.sum(0)) / observed.sum() if expected is None else expected
    if expected is not None:
        expected = np.asarray(expected, float)
        if not (x2 > GAP and expected.min() < SCARCE):
            return False
    if g is None:
        tables = [observed] if observed is not None else _two_by_twos(x2, expected) if expected.shape == (2, 2) else []
        g = min(_g(table, expected) for table in tables) if tables else _least_g(x2, expected)
    return bool(x2 > max(RATIO * g, g + GAP))


def _g(observed: FloatArray, expected: FloatArray) -> float:
    filled = observed > 0
    return float(2 * (observed[filled] @ np.log(observed[filled] / expected[filled]) + (expected - observed).sum()))


def _two_by_twos(x2: float, expected: FloatArray) -> list[FloatArray]:
    """The tables of counts that give this X², with Yates's correction or without. Every cell is off by the same δ."""
    delta = np.sqrt(x2 / np.sum(1 / expected))
    tables = [expected + sign * (delta + yates) * (2 * np.eye(2) - 1) for sign in (1, -1) for yates in (0, 0.5)]
    return [table.round() for table in tables if table.min() > -0.5 and np.allclose(table, table.round(), 0, 1e-6)]


def _least_g(x2: float, expected: FloatArray) -> float:
    """A lower bound on G.

    A cell that holds E(1 + d) adds E d² to X², and less than that to G only if d > 0, by the share
    w(d) = 1 − 2((1 + d) log(1 + d) − d)/d², which rises with d. With r and c for its row's and its column's shares of
    the total, E d² ≤ (1 − r)(1 − c) X², and it cannot hold more than its row or column. Its excess must be made up
    in its row, so that it uses up E d²/(1 − c) of X². The most that X² − G can be is then found by spending X² on
    the cells in order of w(1 − c), each up to its limit. The same holds with 1 − r.
    """
    rows = columns = np.zeros(())  # with more than two axes, the margins are not used
    most = np.sqrt(x2 / expected)
    if expected.ndim == 2:
        rows, columns = (expected.sum(axis, keepdims=True) / expected.sum() for axis in (1, 0))
        most = np.minimum(most * np.sqrt((1 - rows) * (1 - columns)), 1 / np.maximum(rows, columns) - 1)
    shares = 1 - 2 * ((1 + most) * np.log1p(most) - most) / most**2
    gaps = []
    for own in (1 - columns, 1 - rows):
        yields, limits = np.ravel(shares * own), np.ravel(expected * most**2 / own)
        order = np.argsort(-yields)
        gaps.append(yields[order] @ np.diff(np.minimum(np.cumsum(limits[order]), x2), prepend=0))
    return float(x2 - min(gaps))
