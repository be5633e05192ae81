"""Adaptive quadrature in logarithms, which does not step over peaks.

A narrow peak underflows at every node, so no error estimate on the integrand's own scale can see it. But its
logarithm is rough there. So a panel's error is multiplied by how far the integrand could rise between the nodes,
and no panel is dismissed, however low, until its logarithm is smooth for its depth.

Every sum and error here is a logarithm, and an array has a row for each panel.
"""

from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from umpbt._support.quadrature import clenshaw_curtis_rule, log_total
from umpbt._support.typing import FloatArray

TOLERANCE = 1e-10
ORDER = 32
WARY_ROUNDS = 40  # what is still rough after so many is a jump or a pole, and hides nothing


(NODES, FINE), (_, COARSE) = clenshaw_curtis_rule(ORDER), clenshaw_curtis_rule(ORDER // 2)
MIRRORED = np.pad(np.arange(ORDER + 1), 4, "reflect")  # a function of the nodes is even in their angle


class Panels(NamedTuple):
    """What a rule finds. The error holds if nothing hides; cutting a settled panel would not lessen it."""

    value: FloatArray
    error: FloatArray
    rise: FloatArray
    settled: Any
    cuts: FloatArray


def clenshaw_curtis(logs: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The integral over [0, 1] from values at `NODES`, and its distance from the rule of half the order."""
    top = np.nan_to_num(logs.max(axis=1))
    values = np.exp(logs - top[:, None])
    return top + np.log(values @ FINE), top + np.log(np.abs(values @ FINE - values[:, ::2] @ COARSE))


def survey(theta: FloatArray, log_lik: FloatArray, logs: FloatArray) -> tuple[FloatArray, FloatArray]:
    """How far the log integrand `logs` could rise above its highest node, and where to cut each panel."""
    # A cluster of m heavy-tailed data between two nodes has an eighth difference of 20 m or more. It rises by
    # 2 m log(spacing / width), which is at most four times as much in float64.
    rough = 4 * np.abs(np.diff(log_lik[:, MIRRORED], 8))
    ceiling = logs + np.where(np.isfinite(rough), rough, 0)
    # A smooth peak rises above its highest node by less than it falls within two nodes.
    rows, best, top = np.arange(len(logs))[:, None], logs.argmax(axis=1)[:, None], logs.max(axis=1, keepdims=True)
    fall = top - logs[rows, MIRRORED[best + np.arange(2, 7)]].min(axis=1, keepdims=True)
    ceiling[rows, best] = np.fmax(ceiling[rows, best], top + fall)
    rise = np.fmax(ceiling.max(axis=1, keepdims=True) - top, 0)
    # Always in half, and on both sides of a suspect node if it stands out sharply.
    beside = np.where(rise > 10, ceiling.argmax(axis=1)[:, None] + [-1, 1], 0).clip(0, ORDER)
    places = np.hstack([beside, np.tile([0, ORDER // 2, ORDER], (len(logs), 1))])
    return rise[:, 0], np.sort(theta[rows, places])


def adapt(rule: Callable[[FloatArray, FloatArray], Panels], edges: FloatArray, most: int) -> tuple[Any, Any]:
    """The total from the first edge to the last, and its error, from about `most` panels at most."""
    low, high, kept = edges[:-1], edges[1:], np.empty((0, 8))
    for rounds in count():
        new = rule(low, high)
        doubt = np.fmax(new.error, new.error + new.rise * (rounds < WARY_ROUNDS))
        parts = new.value, np.where(new.settled, new.error, doubt), np.where(new.settled, -np.inf, doubt), new.cuts
        kept, most = np.vstack([kept, np.column_stack(parts)]), most - len(low)
        total, error, reducible = log_total(kept[:, :3].T)
        allowed = total + np.log(TOLERANCE + 1e-15 * abs(total)) if total > -np.inf else total
        worst = kept[:, 2] > allowed - np.log(len(kept))
        if reducible <= allowed or not 0 < 2 * worst.sum() <= most:
            break
        cuts, kept = kept[worst, 3:], kept[~worst]
        apart = np.diff(cuts) > 0
        low, high = cuts[:, :-1][apart], cuts[:, 1:][apart]
    return total, error
