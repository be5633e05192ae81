"""The likelihood-ratio test of nested models."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base.result import Result
from umpbt._support.arrays import shared_labels
from umpbt._support.threads import threaded
from umpbt._support.typing import Float
from umpbt._support.validation import POSITIVE, REAL_DATA, TINY, common_shape, describe_first
from umpbt.procedures._options import Options, chi2_design

# A larger model's log-likelihood may fall short by this much, through an optimiser's tolerance and through rounding.
ABSOLUTE_SLACK = 1e-6
RELATIVE_SLACK = 1e-12

ROBUST = ("hc", "hac", "nw-", "cluster", "robust")  # how the names of statsmodels' sandwich covariances begin
UNIT_SCALE = ("Binomial", "NegativeBinomial", "Poisson")


@threaded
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
        If the models are swapped, were fitted to different data or by REML, or do not differ in df; or
        if they have no valid likelihood ratio, as with a quasi-likelihood or a robust covariance.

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
    labels = shared_labels(("full", "reduced", "df"), full, reduced, df)
    statistic = _statistic(REAL_DATA.view(full, "full"), REAL_DATA.view(reduced, "reduced"))
    if df is None:
        raise ValueError("df is needed with log-likelihoods: the number of parameters that the reduced model lacks")
    options: Options = {"alpha": alpha, "gamma": gamma, "log_gamma": log_gamma}
    return Result(chi2_design(POSITIVE.copy(df, "df"), options), statistic, labels)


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
        if fault := _without_likelihood(fit):
            raise ValueError(f"{name} {fault}; use wald_test")
    if _differencing(full) != _differencing(reduced):
        raise ValueError(
            "full and reduced are differenced differently, so their likelihoods are of different data; "
            "refit with the same d and D, or use wald_test"
        )
    if _rows(full) != _rows(reduced):
        raise ValueError(
            f"full was fitted to {_rows(full):g} rows and reduced to {_rows(reduced):g}; "
            "drop the rows with missing values before fitting either"
        )
    if _differ(_responses(full), _responses(reduced)):
        raise ValueError("full and reduced were fitted to different rows, or to different responses")
    if _differ(_weighting(full), _weighting(reduced)):
        raise ValueError(
            "full and reduced weight their rows differently, so neither is nested in the other; "
            "refit with the same weights, or use wald_test"
        )


def _without_likelihood(fit: Any) -> str | None:
    """Why the fit's likelihood ratios would not be χ², if so."""
    model, covariance = getattr(fit, "model", None), str(getattr(fit, "cov_type", ""))
    if hasattr(fit, "cov_struct"):
        return "was fitted by estimating equations, which maximise no likelihood"
    if np.isnan(fit.llf).all():
        return "has no log-likelihood, since its llf is NaN"
    if type(getattr(model, "family", None)).__name__ in UNIT_SCALE and getattr(fit, "scale", 1) != 1:
        return f"has a scale of {float(fit.scale):.4g}, not 1, and so only a quasi-likelihood"
    clustered_cox = hasattr(model, "ties") and getattr(model, "groups", None) is not None
    if covariance.casefold().startswith(ROBUST) or clustered_cox:
        return "has a robust or clustered covariance, which a likelihood ratio would ignore"
    return None


def _differ(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether values of one shape differ in more than their order."""
    same_shape = first.shape == second.shape
    return same_shape and not np.allclose(np.sort(first, None), np.sort(second, None), atol=0, equal_nan=True)


def _differencing(fit: Any) -> tuple[int, int]:
    model = getattr(fit, "model", None)
    return getattr(model, "k_diff", 0), getattr(model, "k_seasonal_diff", 0) * getattr(model, "seasonal_periods", 0)


def _weighting(fit: Any) -> np.ndarray:
    """What each row's residual is multiplied by, up to a common factor."""
    model: Any = getattr(fit, "model", None)
    ones = np.ones(len(_responses(fit)))
    roots = model.whiten(ones) if hasattr(model, "whiten") else ones * np.sqrt(getattr(model, "var_weights", 1))
    return np.asarray(roots / np.abs(roots).max(initial=TINY))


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
    models, the `k_extra` parameters such as a dispersion. A vector autoregression gives it for one equation.
    """
    if hasattr(fit, "df_modelwc"):
        return float(fit.df_modelwc)
    if math.isfinite(getattr(fit, "df_resid", math.inf)):
        count = (_rows(fit) - fit.df_resid) * getattr(fit, "neqs", 1) + getattr(
            getattr(fit, "model", None), "k_extra", 0
        )
        return float(min(count, np.size(fit.params)) if hasattr(fit, "params") else count)
    if hasattr(fit, "df_model"):
        return float(fit.df_model)
    raise ValueError(f"df is needed, since a {type(fit).__name__} does not say how many parameters it has")
