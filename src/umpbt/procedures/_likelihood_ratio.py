"""The likelihood-ratio test of nested models."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._arrays import row_labels
from umpbt._result import Result
from umpbt._typing import Float
from umpbt._validation import POSITIVE, REAL_DATA, common_shape, describe_first
from umpbt.procedures._options import Options, chi2_design

# A larger model's log-likelihood may fall short by this much, through an optimiser's tolerance and through rounding.
ABSOLUTE_SLACK = 1e-6
RELATIVE_SLACK = 1e-12


def likelihood_ratio_test(
    full: Any,
    reduced: Any,
    df: ArrayLike | None = None,
    *,
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    workers: int = 1,
) -> Result:
    """Test a model against a reduced one nested in it, by twice the difference in log-likelihood.

    Parameters
    ----------
    full, reduced : array_like or fitted model
        Two maximised log-likelihoods, or two models fitted by maximum likelihood to the same rows, with
        statsmodels' attributes ``llf``, ``nobs`` and ``df_resid``.
    df : array_like, optional
        The number of constraints. Fitted models supply it.
    alpha, gamma, log_gamma : array_like, optional
        At most one threshold, as in `Model.design`. The default is ``alpha=0.05``.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    Result

    Raises
    ------
    ValueError
        If the models are swapped, were fitted to different data or by REML, or do not differ in df.

    Examples
    --------
    >>> print(f"{umpbt.likelihood_ratio_test(-100, -104, df=2).bf:.3f}")
    7.349
    """
    if _is_fitted(full) != _is_fitted(reduced):
        raise TypeError("full and reduced must be two fitted models or two log-likelihoods, not one of each")
    if _is_fitted(full):
        _require_comparable(full, reduced)
        df = _constraints(full, reduced) if df is None else df
        full, reduced = full.llf, reduced.llf
    labels, other_labels = row_labels(full), row_labels(reduced)
    if labels is not None and other_labels is not None and not labels.equals(other_labels):
        raise ValueError("full and reduced must have the same index, in the same order")
    statistic = _statistic(REAL_DATA.view(full, "full", workers), REAL_DATA.view(reduced, "reduced", workers))
    if df is None:
        raise ValueError("df is needed with log-likelihoods: the number of parameters that the reduced model lacks")
    options: Options = {"alpha": alpha, "gamma": gamma, "log_gamma": log_gamma, "workers": workers}
    return Result(chi2_design(POSITIVE.copy(df, "df"), options), statistic, workers, labels)


def _statistic(full: Float, reduced: Float) -> Float:
    if full.shape != reduced.shape:
        common_shape(full=full, reduced=reduced)
    with np.errstate(all="ignore"):
        statistic = full - reduced
        statistic *= 2
        if not (statistic < 0).any():
            return statistic
        swapped = (statistic < -2 * (ABSOLUTE_SLACK + RELATIVE_SLACK * np.abs(reduced))) | (statistic == -np.inf)
    if swapped.any():
        raise ValueError(
            f"{describe_first(swapped, 'full', full)} and {describe_first(swapped, 'reduced', reduced)}, but the full "
            "model's log-likelihood cannot be the lower: the models are swapped, not nested, or did not converge"
        )
    return np.maximum(statistic, 0)


def _is_fitted(model: object) -> bool:
    try:
        return not hasattr(model, "__array__") and hasattr(model, "llf")
    except NotImplementedError:
        raise ValueError(f"a {type(model).__name__} has no log-likelihood; use wald_test") from None


def _require_comparable(full: Any, reduced: Any) -> None:
    for name, fit in {"full": full, "reduced": reduced}.items():
        if getattr(fit, "reml", False) or getattr(fit, "method", None) == "REML":
            raise ValueError(f"{name} was fitted by REML, whose likelihoods are not comparable; refit with reml=False")
        if hasattr(fit, "cov_struct"):
            raise ValueError(f"{name} was fitted by estimating equations, which maximise no likelihood; use wald_test")
    if _rows(full) != _rows(reduced):
        raise ValueError(
            f"full was fitted to {_rows(full):g} rows and reduced to {_rows(reduced):g}; "
            "drop the rows with missing values before fitting either"
        )
    first, second = _responses(full), _responses(reduced)
    if first.shape == second.shape and not np.allclose(np.sort(first, None), np.sort(second, None), equal_nan=True):
        raise ValueError("full and reduced were fitted to different rows, or to different responses")


def _responses(fit: Any) -> np.ndarray:
    return np.asarray(getattr(getattr(fit, "model", None), "endog", []))


def _rows(fit: Any) -> float:
    """With frequency weights, `wnobs` counts the observations that the rows stand for."""
    return float(getattr(getattr(fit, "model", None), "wnobs", getattr(fit, "nobs", len(_responses(fit)))))


def _constraints(full: Any, reduced: Any) -> float:
    larger, smaller = _parameters(full), _parameters(reduced)
    if larger < smaller:
        raise ValueError("full has fewer parameters than reduced: the models are swapped")
    if larger == smaller:
        raise ValueError("full and reduced do not differ in df, so neither is nested in the other")
    return larger - smaller


def _parameters(fit: Any) -> float:
    """The number of free parameters.

    `df_resid` allows for collinearity and constraints, but leaves out variance components and, in some
    models, the `k_extra` parameters such as a dispersion.
    """
    if hasattr(fit, "df_modelwc"):
        return float(fit.df_modelwc)
    if math.isfinite(getattr(fit, "df_resid", math.inf)):
        count = _rows(fit) - fit.df_resid + getattr(getattr(fit, "model", None), "k_extra", 0)
        return float(min(count, np.size(fit.params)) if hasattr(fit, "params") else count)
    if hasattr(fit, "df_model"):
        return float(fit.df_model)
    raise ValueError(f"df is needed, since a {type(fit).__name__} does not say how many parameters it has")
