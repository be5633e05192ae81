"""statsmodels' fitted models as plain data, for the classes whose likelihoods are known to be comparable."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import scipy

from umpbt._support.typing import FloatArray

ROBUST = ("hc", "hac", "nw-", "cluster", "robust")  # how the names of the sandwich covariances begin
COUNTS = ("Binomial", "NegativeBinomial", "Poisson")  # the families whose scale is 1 unless it is estimated
SHORTFALL = 1e-4  # the gain in 2 log L that one more Newton step may promise at a maximum

NOT_CONVERGED = "did not converge; refit it with a larger maxiter or another method"
NOT_CLASSICAL = "has a robust or clustered covariance, which a likelihood ratio would ignore"

# Attributes of a model that change its likelihood, under what an error calls them.
SETTINGS = {
    "families": ("loglike_method", "parameterization", "inflation"),
    "groups": ("groups",),
    "strata": ("strata",),
    "status": ("status",),
    "entry times": ("entry",),
    "rules for ties": ("ties",),
    "differencing": ("orig_k_diff", "orig_k_seasonal_diff", "simple_differencing"),
    "initial states": ("loglikelihood_burn", "use_exact_diffuse", "enforce_stationarity"),
    "scales": ("concentrate_scale",),
}


class UnusableFitError(ValueError):
    """Says what a fit is or has that rules out a likelihood ratio."""


@dataclass(frozen=True)
class Fit:
    """What is needed to compare one fit with another.

    `deviance` and `parameters` may each leave out a constant that is the same for fits with equal `shared`.
    """

    rows: int
    shared: dict[str, tuple[Any, ...]]  # what comparable fits have in common: responses, families, weights...
    predictors: FloatArray
    offset: FloatArray
    parameters: int
    deviance: float  # −2 log L, times the scale if that is estimated
    observations: float  # the rows that count, each as often as its frequency weight and its binomial trials say
    scale: float | None = None  # its estimate, on `df_resid` degrees of freedom; None if it is known
    df_resid: float = np.inf
    more_predictors: dict[str, FloatArray] = field(default_factory=dict)  # of a precision, say
    terms: frozenset[tuple[str, Any]] = frozenset()  # the other parameters, each as (kind, which one)


def is_fit(value: Any) -> bool:
    """Whether this is a fitted model of any class, rather than numbers."""
    return not hasattr(value, "__array__") and (hasattr(value, "params") or hasattr(value, "llf"))


def formula_of(fit: Any) -> str | None:
    """The formula that the model was made from, if any."""
    formula = getattr(getattr(fit, "model", None), "formula", None)
    return formula if isinstance(formula, str) else None


def is_regularised(fit: Any) -> bool:
    """Whether this came from `fit_regularized`, with a refit or without."""
    return type(fit).__name__.startswith(("L1", "Regularized")) or getattr(fit, "regularized", None) is True


def describe_fit(fit: Any) -> Fit:
    """Describe a maximum-likelihood fit of a class in `READERS`, or raise UnusableFitError."""
    fit = getattr(fit, "results_constrained", None) or fit  # the same fit, without the constrained parameters
    model = getattr(fit, "model", fit)
    kind = type(model).__name__
    # A subclass, such as GEE of GLM, may maximise anything.
    if kind not in READERS or not type(model).__module__.startswith("statsmodels."):
        raise UnusableFitError(f"is a fit of {kind}, and only statsmodels' {', '.join(READERS)} can be checked")
    if is_regularised(fit):
        raise UnusableFitError("is regularised, so it does not maximise the likelihood")
    if model.endog is None:
        raise UnusableFitError("has had its data removed")
    if str(getattr(fit, "cov_type", "")).lower().startswith(ROBUST):
        raise UnusableFitError(NOT_CLASSICAL)
    if not (getattr(fit, "mle_retvals", None) or {}).get("converged", getattr(fit, "converged", True)):
        raise UnusableFitError(NOT_CONVERGED)
    described = READERS[kind](fit)
    if not np.isfinite(described.deviance):
        raise UnusableFitError("has no finite log-likelihood")
    return described


def unit_columns(matrix: FloatArray) -> FloatArray:
    """The columns scaled to length 1, so that ranks and residuals do not depend on their units."""
    lengths = np.linalg.norm(matrix, axis=0)
    return np.asarray(matrix[:, lengths > 0] / lengths[lengths > 0])


def _rank(matrix: FloatArray) -> int:
    columns = unit_columns(matrix)
    return int(np.linalg.matrix_rank(columns)) if columns.size else 0


def _linear(fit: Any, deviance: float, *, constant: bool = False, used: Any = slice(None), **shared: Any) -> Fit:
    """What every model with a linear predictor has. `constant` says that it has an intercept without a column."""
    model, rows = fit.model, len(fit.model.endog)
    columns = [np.ones((rows, int(constant))), *([] if model.exog is None else [model.exog])]
    predictors = np.column_stack(columns)[used]
    offsets = [getattr(model, name, None) for name in ("offset", "exposure")]  # the exposure is held as its log
    offset = sum((np.asarray(part) for part in offsets if part is not None), np.zeros(rows))[used]
    settings = {what: tuple(getattr(model, name, None) for name in names) for what, names in SETTINGS.items()}
    settings["families"] += (type(model).__name__,)
    common = {"responses": (np.ravel(model.endog),), **settings, **shared}
    return Fit(rows, common, predictors, offset, _rank(predictors), float(deviance), len(predictors))


def _link(link: Any) -> tuple[Any, ...]:
    """A link's values, since one function has several classes and one class several functions."""
    return (link(np.array([0.2, 0.7])),)


def _generalised(
    fit: Any, family: tuple[Any, ...], link: Any, roots: FloatArray, deviance: float, known_scale: float | None
) -> Fit:
    """A linear or generalised linear model. `roots` are the square roots of the rows' weights."""
    model = fit.model
    repeats = getattr(model, "freq_weights", np.ones(len(roots)))
    used = (roots != 0) & (repeats != 0) if np.ndim(getattr(model, "sigma", 0)) < 2 else np.full(len(roots), True)
    weights = (roots, repeats, getattr(model, "wendog", roots * np.ravel(model.endog)).ravel())
    described = _linear(
        fit, deviance, used=used, families=family, links=_link(link), weights=weights, scales=(known_scale,)
    )
    trials = np.square(roots) if family[0] == "Binomial" else 1
    described = replace(described, observations=float(np.sum((repeats * trials)[used])))
    if known_scale is not None:
        return replace(described, deviance=described.deviance / known_scale)
    df_resid = float(repeats[used].sum()) - described.parameters
    pearson = float(getattr(fit, "pearson_chi2", deviance))
    if not (df_resid > 0 and pearson > 0):
        raise UnusableFitError("fits its rows exactly, which leaves nothing to estimate the scale from")
    return replace(described, scale=pearson / df_resid, df_resid=df_resid)


def _least_squares(fit: Any) -> Fit:
    known_scale = fit.cov_kwds["scale"] if fit.cov_type in ("fixed scale", "fixed_scale") else None
    roots = fit.model.whiten(np.ones(len(fit.model.endog)))
    described = _generalised(fit, ("Gaussian",), np.positive, roots, fit.ssr, known_scale)
    return replace(described, offset=np.zeros_like(described.offset))  # OLS accepts one, but does not fit it


def _glm(fit: Any) -> Fit:
    """Where the scale is estimated each `llf` has its own, so only the deviances can be compared."""
    model, family = fit.model, fit.model.family
    name, weights = type(family).__name__, model.var_weights * model.n_trials
    kind = (name, *(getattr(family, shape) for shape in ("alpha", "var_power") if hasattr(family, shape)))
    if name in COUNTS and fit.scale == 1:
        _require_counts(model.endog, weights)
        return _generalised(fit, kind, family.link, np.sqrt(weights), -2 * fit.llf, 1)
    known_scale = model.scaletype if isinstance(model.scaletype, float) and model.scaletype == fit.scale else None
    return _generalised(fit, kind, family.link, np.sqrt(weights), fit.deviance, known_scale)


def _discrete_glm(fit: Any) -> Fit:
    """The discrete models that are generalised linear ones under another name."""
    logit, ndtri = scipy.special.logit, scipy.special.ndtri
    glms = {"Logit": ("Binomial", logit), "Probit": ("Binomial", ndtri), "Poisson": ("Poisson", np.log)}
    family, link = glms[type(fit.model).__name__]
    _require_counts(fit.model.endog)
    return _generalised(fit, (family,), link, np.ones(len(fit.model.endog)), -2 * fit.llf, 1)


def _require_counts(responses: FloatArray, weights: Any = 1) -> None:
    """Rates and proportions are counts once they are weighted, even if they were rounded to three decimals."""
    counts = responses * weights
    if np.any(np.abs(counts - np.round(counts)) > 5e-4 * weights):
        raise UnusableFitError("has weighted responses that are not counts; fit a GLM with scale='X2'")


def _counts(fit: Any) -> Fit:
    _require_counts(fit.model.endog)
    described = _linear(fit, -2 * fit.llf)
    inflation = getattr(fit.model, "exog_infl", None)
    return described if inflation is None else _with_predictors(described, "inflation", inflation)


def _with_predictors(described: Fit, name: str, matrix: Any) -> Fit:
    matrix = np.asarray(matrix, float).reshape(described.rows, -1)
    return replace(described, more_predictors={name: matrix}, parameters=described.parameters + _rank(matrix))


def _multinomial(fit: Any) -> Fit:
    described = _linear(fit, -2 * fit.llf)
    return replace(described, parameters=described.parameters * (fit.model.J - 1))


def _ordered(fit: Any) -> Fit:
    return _linear(fit, -2 * fit.llf, constant=True, links=_link(fit.model.distr.ppf))


def _beta(fit: Any) -> Fit:
    described = _linear(fit, -2 * fit.llf, links=_link(fit.model.link) + _link(fit.model.link_precision))
    return _with_predictors(described, "precision", fit.model.exog_precision)


def _conditional(fit: Any) -> Fit:
    """Cox's and the conditional logit's results do not keep the optimiser's verdict, so their score is read."""
    if type(fit.model).__name__ == "PHReg" and fit.model.groups is not None:
        raise UnusableFitError(NOT_CLASSICAL)
    params = np.asarray(fit.params)
    score = fit.model.score(params)
    if not abs(score @ np.linalg.pinv(fit.model.hessian(params)) @ score) < SHORTFALL:
        raise UnusableFitError(NOT_CONVERGED)
    return _linear(fit, -2 * fit.llf, constant=True)


def _mixed(fit: Any) -> Fit:
    model = fit.model
    if fit.reml or model.reml:  # `llf` is computed when it is read, as the model was last fitted
        raise UnusableFitError("was fitted by REML, whose likelihoods are not comparable; refit it with reml=False")
    if any(option is not None for option in (fit.cov_pen, model.fe_pen, fit.freepat)):
        raise UnusableFitError("is regularised, or has some parameters held fixed")
    described = _linear(fit, -2 * fit.llf)
    components = frozenset(("variance", _fingerprint(blocks)) for blocks in model.exog_vc.mats)
    random = model.exog_re if model.k_re else np.empty((described.rows, 0))
    parameters = described.parameters + model.k_re2 + model.k_vc
    return replace(described, parameters=parameters, more_predictors={"random effects": random}, terms=components)


def _fingerprint(blocks: list[Any]) -> int:
    """Tells a variance component by its matrix in each group, whatever it is called."""
    dense = (block.toarray() if hasattr(block, "toarray") else np.asarray(block) for block in blocks)
    return hash(tuple(block.astype(float).tobytes() for block in dense))


def _arima(fit: Any) -> Fit:
    model = fit.model
    if fit.fixed_params or not getattr(fit, "mle_retvals", None):
        raise UnusableFitError("has some parameters held fixed, or was not fitted by the default method")
    if model.state_regression:
        raise UnusableFitError("has its coefficients in the state, where the likelihood does not count them")
    described = _linear(fit, -2 * fit.llf, seasons=(model.orig_k_seasonal_diff * model.seasonal_periods,))
    # Names such as "ar.L2", "ma.S.L12" and "intercept".
    names = set(model.param_names) - set(model.exog_names if model.exog is not None else ())
    terms = frozenset(name.partition(".L")[::2] for name in names)
    return replace(described, parameters=described.parameters + len(terms), terms=terms)


READERS: dict[str, Callable[[Any], Fit]] = {
    **dict.fromkeys(["OLS", "WLS", "GLS"], _least_squares),
    "GLM": _glm,
    **dict.fromkeys(["Logit", "Probit", "Poisson"], _discrete_glm),
    **dict.fromkeys(["NegativeBinomial", "NegativeBinomialP", "GeneralizedPoisson"], _counts),
    **dict.fromkeys(["ZeroInflatedPoisson", "ZeroInflatedNegativeBinomialP"], _counts),
    "MNLogit": _multinomial,
    "OrderedModel": _ordered,
    "BetaModel": _beta,
    **dict.fromkeys(["ConditionalLogit", "PHReg"], _conditional),
    "MixedLM": _mixed,
    **dict.fromkeys(["ARIMA", "SARIMAX"], _arima),
}
