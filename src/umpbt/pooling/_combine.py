"""The evidence of several studies for an effect that they share."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base import Model
from umpbt._base.densities import as_prior
from umpbt._interop.labels import Axis, align, fit_to_shape, labels_of, require_same
from umpbt._support.arrays import as_floats
from umpbt._support.threads import threaded
from umpbt._support.typing import Alternative
from umpbt._support.validation import common_shape
from umpbt.models._chi_squared import ChiSquared
from umpbt.models._effect_sizes import CohensF, CohensW
from umpbt.models._fisher_f import FisherF
from umpbt.models._student_t import StudentT
from umpbt.pooling._combination import Combination
from umpbt.pooling._joint import FAMILIES, stand_in
from umpbt.pooling._studies import Studies
from umpbt.pooling._totals import ADDITIVE, add_up

UNSIGNED = "has lost the direction of each effect; give signed statistics to NormalMean, CohensD or Correlation"
REFUSALS: dict[type, str] = {
    StudentT: "has a non-centrality for theta, which grows with each study's size; use CohensD(n, n2)",
    **dict.fromkeys([ChiSquared, FisherF, CohensF, CohensW], UNSIGNED),
}


@threaded
def combine(
    model: Model,
    y: ArrayLike,
    *,
    prior: Any = None,
    alternative: Alternative | None = None,
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    workers: int = 1,
) -> Combination:
    """Weigh the evidence of independent studies, of any sizes, for an effect θ that they share.

    Their likelihood ratios are multiplied at each θ, and the product is averaged over one prior. That is not the
    product of their Bayes factors: see :doc:`/reference/pooling`.

    Parameters
    ----------
    model : Model
        The studies' sizes, along the last axis: `NormalMean`, `CohensD`, `Correlation`, `Binomial`,
        `NegativeBinomial`, `Poisson`, `OddsRatio`, `Exponential` or `NormalVariance`, with one null for them all.
    y : array_like
        Their statistics, along the last axis. Any other axes hold separate sets of studies. A study is skipped if
        its statistic or a parameter is missing.
    prior : prior or SciPy distribution, optional
        The prior on θ. The default is the UMPBT's alternative for one study with all of the information.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        The side of the null on which θ lies.
    alpha, gamma, log_gamma : array_like, optional
        At most one threshold, as in `Model.design`. Arrays here, and in the prior, broadcast with the sets.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    Combination
        The Bayes factor of all the studies, the evidence after each, the shared estimate and a check of heterogeneity.

    Examples
    --------
    Three t tests of two groups each, of which the first two are weak evidence even together:

    >>> studies = umpbt.CohensD([20, 35, 50], [22, 30, 50])
    >>> result = umpbt.combine(studies, [2.1, 1.4, 2.8], prior=umpbt.priors.Cauchy(2**-0.5))
    >>> print(f"BF = {result.bf:.1f}, d = {result.estimate:.2f}")
    BF = 73.3, d = 0.51
    >>> np.exp(result.cumulative_log_bf).round(1)
    array([ 1.7,  2.6, 73.3])
    """
    _require_poolable(model)
    labels, given = align(model.labels, y=y)
    if (own := labels_of(y)) and own[-1].by_name and own[-1].name != labels[-1].name:
        raise ValueError(
            f"the studies lie along the last dimension, but that is {own[-1].name!r} in y and {labels[-1].name!r} in "
            "the model; transpose y, or broadcast the model's parameters like it"
        )
    statistics = model.data_domain.copy(given["y"], "y")
    shape = common_shape(y=statistics, model=model)
    if not shape or not shape[-1]:
        raise ValueError(f"y must have at least one study along its last axis, but has shape {statistics.shape}")
    if statistics.ndim > 1 and statistics.shape[-1] == 1 < shape[-1]:
        raise ValueError(
            f"y has shape {statistics.shape}, so each statistic would be counted as all {shape[-1]} studies; give the "
            "studies along its last axis, or as a Series in place of a frame of one column"
        )
    *set_labels, study_axis = fit_to_shape(labels, shape) or (Axis(),)

    # What belongs to a whole set may add axes before the studies'.
    chosen = None if prior is None else as_prior(prior, "prior")
    if chosen:
        require_same("prior", chosen.labels, tuple(set_labels))
    fixed = tuple(set_labels) or (chosen.labels if chosen else ())
    labels, threshold = align(fixed, alpha=alpha, gamma=gamma, log_gamma=log_gamma)
    threshold = {name: as_floats(value, name)[()] for name, value in threshold.items() if value is not None}
    sets = common_shape(**{"the sets of studies": np.broadcast_to(0, shape[:-1])}, prior=chosen, **threshold)

    studies = Studies(model, statistics, (*sets, shape[-1]))
    pooled, total = add_up(studies, studies.total) if studies.kind in ADDITIVE else (stand_in(studies), None)
    design = pooled.design(prior=chosen, alternative=alternative, **threshold)
    return Combination(studies, design, total, fit_to_shape(labels, sets), study_axis)


def _require_poolable(model: object) -> None:
    kind = type(model)
    if not isinstance(model, Model):
        raise TypeError(f"model must be a model with the studies' sizes, such as CohensD([20, 35]), not {model!r}")
    if kind not in ADDITIVE and kind not in FAMILIES:
        known = ", ".join(each.__name__ for each in (*ADDITIVE, *FAMILIES))
        raise ValueError(
            f"studies cannot be pooled by {kind.__name__}, which {REFUSALS.get(kind, f'is none of {known}')}"
        )
