"""The χ² test of goodness of fit."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._interop.counts import COUNT, IntoFrame, Names, Roles
from umpbt._interop.labels import align
from umpbt._support.threads import threaded
from umpbt._support.typing import FloatArray
from umpbt._support.validation import (
    Domain,
    check_flags,
    common_shape,
    describe_first,
    first_index,
    holds_anywhere,
    refuse,
)
from umpbt.procedures._designs import Options
from umpbt.procedures._tables.categories import read_categories
from umpbt.procedures._tables.counts import Statistic, conclude, refuse_untestable, table_statistics
from umpbt.procedures._tables.result import TableResult

WHOLE = Domain("a whole number", -1e15, 1e15, whole=True)

HARMLESS = 0.1  # n δ² / min p bounds the non-centrality that a total off by δ could add
ROUNDING = 1e-11  # a δ this small comes from computing the probabilities, however small the least of them


@threaded
def goodness_of_fit_test(
    observed: ArrayLike | IntoFrame | Mapping[Any, float],
    expected: ArrayLike | Mapping[Any, float] | None = None,
    *,
    categories: Names = None,
    counts: Names = None,
    by: Names = None,
    ddof: ArrayLike = 0,
    statistic: Statistic = "pearson",
    margins: bool | None = None,
    allow_sparse: bool = False,
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    workers: int = 1,
) -> TableResult:
    """Test whether counts follow the expected distribution.

    A category with nothing expected and nothing observed is dropped, and does not count towards the degrees of freedom.
    A single sample that cannot be tested raises an error. In a stack, which is an array of samples, it gives NaN.

    Parameters
    ----------
    observed : array_like, shape (..., k), dict or frame
        Counts, with the categories on the last axis. A missing count gives NaN. A frame with one
        column of counts, as from ``value_counts``, is one sample.
    expected : array_like, shape (..., k), or dict, optional
        Probabilities that sum to 1, or counts that sum to the observed total, up to an error too small
        to matter. The default is uniform. If both arguments have labels they are matched by label, and
        a category that `observed` lacks has a count of 0.
    categories : column name or list of them, optional
        The frame's classification, for one row to a subject. Levels are sorted, or are those that a
        categorical column declares, used or not. Subjects with a missing label are left out.
    counts : column name, optional
        How many subjects each row stands for. Without `categories`, a list of the columns of counts.
    by : column name or list of them, optional
        Test each group, as a labelled stack. Without `categories`, each row is a sample that this labels.
    ddof : int or array_like, default 0
        The number of parameters estimated from the counts: df is k − 1 − ddof.
    statistic : {"pearson", "likelihood-ratio", "neyman"}, default "pearson"
        Neyman's modified χ² divides by the observed counts, so none may be 0.
    margins : bool, optional
        Whether a category is the total of the others, as in `contingency_test`.
    allow_sparse : bool, default False
        Keep Pearson's statistic even where a few thinly expected cells inflate it. By default the
        likelihood-ratio statistic then takes its place, and the result's `sparse` is true.
    alpha, gamma, log_gamma : array_like, optional
        At most one threshold: the level of the classical test to match, the Bayes factor γ to exceed, or its
        logarithm. The default is ``alpha=0.05``.
    workers : int, default 1
        Threads for large stacks; -1 means every core.

    Returns
    -------
    TableResult
        The Bayes factor `~Result.bf` for a departure from `expected`, with the χ² statistic, the p-value, the decision
        and the expected counts.

    References
    ----------
    Nikooienejad and Johnson. On the existence of uniformly most powerful Bayesian tests with application to non-central
    chi-squared tests. arXiv:1804.01187.

    Examples
    --------
    Mendel's peas agree with the ratios 9:3:3:1, and the Bayes factor favours those by 11 to 1:

    >>> result = umpbt.goodness_of_fit_test([315, 108, 101, 32], np.array([9, 3, 3, 1]) / 16)
    >>> print(f"{result.statistic:.3f} {result.df:g} {result.bf:.3f}")
    0.470 3 0.090
    """
    check_flags(allow_sparse=allow_sparse)
    cells, weights, labels, samples = read_categories(observed, expected, Roles(by, categories, counts), margins)
    if cells.shape[:-1] != weights.shape[:-1] and weights.ndim > 1:
        cells = np.broadcast_to(cells, common_shape(observed=cells, expected=weights))
    stack, size = cells.shape[:-1], cells.shape[-1]
    spread = np.broadcast_to(weights, cells.shape) if stack else weights
    found = table_statistics(cells, spread, statistic, False, allow_sparse)
    if found.any_invalid:
        COUNT.view(cells, "observed")
    n = found.totals.reshape(stack)
    if expected is not None:
        _refuse_impossible(cells, weights, labels)
        _refuse_total(n, weights)

    samples, aligned = align(samples, ddof=ddof)
    estimated = WHOLE.view(aligned["ddof"], "ddof")
    adjusted = estimated.ndim > 0 or estimated != 0
    if adjusted:
        common_shape(observed=n, ddof=estimated)
        refuse(estimated >= size - 1, "ddof", estimated, f"below {size - 1}, to leave a degree of freedom")
    options: Options = {"alpha": alpha, "gamma": gamma, "log_gamma": log_gamma}
    factors = {"_row_totals": n, "_weights": weights, "_one_way": True}
    result = conclude(found, stack, samples, options, estimated if adjusted else None, **factors)
    if not stack and (np.isnan(result.statistic).any() if adjusted else math.isnan(found.statistic[0])):
        needs = "a count above 0, and at least ddof + 2 categories in which something is expected"
        refuse_untestable(result, cells, "observed", needs)
    return result


def _refuse_impossible(counts: np.ndarray, weights: FloatArray, labels: list[Any] | None) -> None:
    if np.count_nonzero(weights) < weights.size and (impossible := (counts > 0) & (weights == 0)).any():
        label = f" (labelled {labels[first_index(impossible)[-1]]!r})" if labels else ""
        cell = describe_first(impossible, "observed", counts)
        raise ValueError(f"{cell}{label}, but nothing is expected in that category")


def _refuse_total(n: FloatArray, weights: FloatArray) -> None:
    """Refuse a total that is neither 1 nor n: rescaling would hide a category that was left out."""
    total = np.einsum("...k->...", weights)
    if not holds_anywhere(abs(total - 1) > ROUNDING):
        return
    with np.errstate(all="ignore"):
        from_one, from_n = abs(total - 1), abs(total / n - 1)
        error = np.minimum(from_one, from_n)
        suspect = (error > ROUNDING) & (n > 0)
        if not suspect.any():
            return
        least = np.min(weights, axis=-1, where=weights > 0, initial=np.inf) / total
        faulty = suspect & (n * error**2 >= HARMLESS * least)
    if faulty.any():
        index = first_index(faulty)
        place = f" in sample {list(index)}" if index else ""
        raise ValueError(
            f"expected must sum to 1 or to the observed total of {n[index]:.15g}{place}, but sums to "
            f"{np.broadcast_to(total, faulty.shape)[index]:.10g}, which is off by {100 * error[index]:.3g}%. "
            "Add any category that was left out, such as a tail, or divide weights by their sum"
        )
