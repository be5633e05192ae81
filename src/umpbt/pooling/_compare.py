"""Posterior probabilities of models, from each one's test statistic against the smallest."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from umpbt import _core
from umpbt._base.densities import as_prior
from umpbt._base.priors import ChosenPrior
from umpbt._interop.fits import Fit, UnusableFitError, formula_of, is_fit
from umpbt._interop.frames import tidy_frame
from umpbt._interop.labels import Axis, Labelled, Labels, align, fit_to_shape, labels_of
from umpbt._interop.nesting import comparable_fits, count_constraints
from umpbt._support.evaluate import evaluate
from umpbt._support.immutable import Immutable, lazy
from umpbt._support.report import report, show, show_exp, table
from umpbt._support.typing import Float, FloatArray
from umpbt._support.validation import NON_NEGATIVE, NON_NEGATIVE_DATA, common_shape, refuse
from umpbt.models._effect_sizes import SAMPLE_SIZE, CohensF, CohensW
from umpbt.priors import GPrior, ZellnerSiow
from umpbt.procedures._likelihood_ratio import deviance_drop

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

DEFAULT_PRIOR = ZellnerSiow(1)


def compare_models(
    fits: Any,
    df: ArrayLike | None = None,
    n: ArrayLike | None = None,
    *,
    dfd: ArrayLike | None = None,
    prior: Any = None,
    prior_weights: ArrayLike | Mapping[Any, float] | None = None,
) -> ModelComparison:
    """The posterior probabilities of several models, from the test of each against the smallest.

    The smallest model must be nested in the others, which need not be nested in one another.

    Parameters
    ----------
    fits : sequence or mapping of fitted models, or array_like
        Fits by statsmodels to the same rows, of the classes that `likelihood_ratio_test` takes. They are named by a
        mapping's keys, or else by their formulas. Or give each model's χ² or F statistic against one smallest model,
        along the last axis. That model is then a candidate only if it is listed, as a statistic of 0 on 0 df.
    df : array_like, optional
        With statistics, how many parameters each model adds to the smallest.
    n : array_like, optional
        The number of observations, which sets the prior's scale. Fits supply it: their rows, counting frequency
        weights and binomial trials.
    dfd : array_like, optional
        Each model's residual degrees of freedom, if the statistics are F and not χ².
    prior : prior, default ZellnerSiow(1)
        The prior on the added effects: a g-prior, or any prior on Cohen's f or w. ``GPrior(n)`` is close to the BIC.
    prior_weights : array_like or mapping, optional
        The models' prior probabilities, or numbers in proportion to them. They are equal by default.

    Returns
    -------
    ModelComparison
        Each model's Bayes factor against the smallest, and its posterior probability.

    Raises
    ------
    ValueError
        If the smallest fit is not nested in another, if fits differ in anything but their terms, or if one did not
        maximise a likelihood.

    References
    ----------
    Johnson (2005). Bayes factors based on test statistics. *Journal of the Royal Statistical Society B* 67, 689–701.

    Hu and Johnson (2009). Bayesian model selection using test statistics. *Journal of the Royal Statistical Society B*
    71, 143–158.

    Examples
    --------
    One parameter gives a χ² of 12 against the smallest model. Two more raise it only to 16, which does not pay for
    them:

    >>> umpbt.compare_models([0, 12, 16], df=[0, 1, 3], n=100).posterior.round(3)
    array([0.03 , 0.866, 0.103])
    """
    chosen = DEFAULT_PRIOR if prior is None else require_fixed(as_prior(prior, "prior"))
    candidates = list(fits.values()) if isinstance(fits, Mapping) else fits
    if is_fit(candidates):
        raise TypeError("fits must be a list or a mapping of at least two fitted models, not one model")
    if _are_fits(candidates):
        if df is not None or dfd is not None:
            raise TypeError("df and dfd go only with statistics, since fitted models supply their own")
        names = _names(fits)
        statistics, df, dfd, observations = _test_against_smallest(list(candidates), names)
        fits, n = Labelled(statistics, axis_of("model", names)), observations if n is None else n
    elif df is None or n is None:
        raise TypeError("fits must be a list or a mapping of fitted models, or else statistics with their df and n")
    arguments = {"fits": fits, "df": df, "n": n, "dfd": dfd, "prior_weights": prior_weights}
    labels, given = align(labels_of(fits), **{name: _labelled(value) for name, value in arguments.items()})
    return _from_statistics(labels, chosen, **given)


def require_fixed(prior: ChosenPrior) -> ChosenPrior:
    """Refuse a prior that is not the same for every model."""
    if isinstance(prior, GPrior) and prior.g is None:
        raise ValueError("GPrior needs a g here, such as the sample size: the most powerful g cannot rank models")
    if prior.shape or any(map(np.isnan, prior.parameters.values())):
        raise ValueError(f"prior must have one number for each of its parameters, but is {prior!r}")
    return prior


def axis_of(what: str, names: list[Hashable]) -> Labels:
    """The labels of one axis. Tuples become several columns of a frame, which one name cannot cover."""
    return (Axis(None if any(isinstance(name, tuple) for name in names) else what, names),)


def _labelled(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return value
    return Labelled(np.array(list(value.values())), axis_of("model", list(value)))


def _are_fits(candidates: Any) -> bool:
    kinds = set(map(is_fit, candidates)) if isinstance(candidates, Sequence) else set()
    if len(kinds) > 1:
        raise TypeError("fits must hold only fitted models or only statistics, not some of each")
    return True in kinds


def _names(fits: Any) -> list[Hashable]:
    if isinstance(fits, Mapping):
        return list(fits)
    formulas: list[Hashable] = list(map(formula_of, fits))
    return formulas if all(formulas) and len(set(formulas)) == len(fits) else list(range(len(fits)))


def _test_against_smallest(fits: list[Any], names: list[Hashable]) -> tuple[FloatArray, FloatArray, Any, float]:
    """Each fit's χ² or F, its df, its dfd if the scale is estimated, and the number of observations."""
    called = [f"model {name!r}" for name in names]
    df, drops = np.zeros((2, len(fits)))
    try:
        described = comparable_fits(dict(zip(called, fits, strict=True)))
        first = int(np.argmin([fit.parameters for fit in described]))
        for k, fit in enumerate(described):
            if k != first:
                df[k] = count_constraints(fit, described[first], (called[k], called[first]))
                drops[k] = deviance_drop(fit, described[first], (called[k], called[first])) * (fit.scale or 1)
    except UnusableFitError as error:
        raise ValueError(
            f"{error}. Give fits of one kind to the same data, among them one that is nested in all the others, such "
            "as the intercept alone. If you know the comparison to be valid, give the statistics, df and n instead"
        ) from None
    if described[first].scale is None:
        return drops, df, None, described[first].observations
    dfd = np.array([fit.df_resid for fit in described])
    return drops / np.maximum(df, 1) * dfd / _residual_sums(described), df, dfd, described[first].observations


def _residual_sums(fits: list[Fit]) -> Any:
    """The closest fit's Pearson statistic, plus each one's excess deviance: for least squares, its own sum.

    Each fit's own Pearson statistic would add noise to the ranking, and could put a lower likelihood first.
    """
    closest = min(fits, key=lambda fit: fit.deviance)
    return (closest.scale or 1) * closest.df_resid + np.array([fit.deviance - closest.deviance for fit in fits])


@np.errstate(all="ignore")
def _from_statistics(
    labels: Labels, prior: ChosenPrior, fits: Any, df: Any, n: Any, dfd: Any, prior_weights: Any
) -> ModelComparison:
    statistic, df = NON_NEGATIVE_DATA.copy(fits, "the statistic"), NON_NEGATIVE.copy(df, "df", missing=True)
    weights = NON_NEGATIVE.view(1 if prior_weights is None else prior_weights, "prior_weights")
    n, smallest = SAMPLE_SIZE.view(n, "n", missing=True), df == 0
    shape = common_shape(fits=statistic, df=df, n=n, prior_weights=weights)
    if not shape or shape[-1] < 2:
        raise ValueError(f"fits must have at least two models along its last axis, but has shape {statistic.shape}")
    if n.ndim:
        differ = np.fmin.reduce(n, -1, keepdims=True) < n
        refuse(differ, "n", n, "the same for every model, since they must be fitted to the same data")
    refuse(smallest & (statistic > 0), "the statistic", statistic, "0 where df is 0, which is the smallest model")
    weights = np.broadcast_to(weights, (*weights.shape[:-1], shape[-1]))
    if not (most := weights.max(axis=-1, keepdims=True)).all():
        raise ValueError("prior_weights must not all be 0")

    added = np.where(smallest, np.nan, df)
    model = CohensW(n, added) if dfd is None else CohensF(n, added, dfd)
    log_bf = np.where(smallest, 0 * statistic, model.design(prior=prior).test(statistic).log_bf)
    shares = weights / most
    shape = np.broadcast_shapes(shape, log_bf.shape)
    columns = {"statistic": statistic, "df": df, "log_bf": log_bf, "prior": shares / shares.sum(-1, keepdims=True)}
    spread = {name: np.broadcast_to(values, shape) for name, values in columns.items()}
    settings = {"prior": repr(prior), "observations": show(n), "statistic": "chi-squared" if dfd is None else "F"}
    return ModelComparison(fit_to_shape(labels, shape), settings, **spread)


class ModelComparison(Immutable):
    """The outcome of `compare_models`. Its arrays have the models along the last axis, in the order given.

    Attributes
    ----------
    statistic, df : ndarray
        Each model's χ² or F against the smallest, and how many parameters it adds.
    log_bf : ndarray
        Each model's log Bayes factor against the smallest. The difference of two is that of one against the other.
    prior_probability : ndarray
        The prior weights, scaled to add up to 1.

    Examples
    --------
    >>> found = umpbt.compare_models({"null": 0, "age": 9.1, "age + sex": 10.2}, df=[0, 1, 2], n=200)
    >>> found.best, found.posterior.round(2)
    ('age', array([0.15, 0.74, 0.11]))
    """

    __module__ = "umpbt"

    statistic: FloatArray
    df: FloatArray
    log_bf: FloatArray
    prior_probability: FloatArray
    _labels: Labels
    _settings: dict[str, str]

    def __init__(
        self, labels: Labels, settings: dict[str, str], statistic: Float, df: Float, log_bf: Float, prior: Float
    ) -> None:
        self._set(_labels=labels, _settings=settings, statistic=statistic, df=df, log_bf=log_bf)
        self._set(prior_probability=prior)

    @property
    def names(self) -> list[Hashable]:
        """The models' names, or else their positions."""
        index = self._labels[-1].index if self._labels else None
        return list(range(self.log_bf.shape[-1]) if index is None else index)

    @lazy
    def bf(self) -> Float:
        """Each model's Bayes factor against the smallest, which may overflow to infinity."""
        return evaluate(_core.exp, (self.log_bf,))

    @lazy
    def log_posterior(self) -> FloatArray:
        """The natural logarithms of the posterior probabilities."""
        with np.errstate(all="ignore"):
            logs = np.where(self.prior_probability > 0, self.log_bf + np.log(self.prior_probability), -np.inf)
            top = np.fmax.reduce(logs, -1, keepdims=True)
            # One infinite Bayes factor takes all of the probability, but between two there is no choosing.
            alone = np.count_nonzero(logs == np.inf, axis=-1, keepdims=True) == 1
            logs = np.where(alone & (logs == np.inf), 0, logs - top)
            total = np.log(np.nansum(np.exp(logs), axis=-1, keepdims=True))
            return np.where(logs == -np.inf, logs, logs - total)

    @lazy
    def posterior(self) -> Float:
        """The posterior probabilities. A model whose statistic is missing has NaN, and the others share the whole."""
        return evaluate(_core.exp, (self.log_posterior,))

    @property
    def best(self) -> Any:
        """The name of the most probable model, or an array of them; None where none has a posterior."""
        names = np.fromiter([None, *self.names], object)
        logs = np.insert(np.fmax(self.log_posterior, -np.inf), 0, -np.inf, axis=-1)
        return names[logs.argmax(axis=-1)]

    @overload
    def to_frame(self, backend: Literal["pandas"] = ...) -> pd.DataFrame: ...
    @overload
    def to_frame(self, backend: Literal["polars"]) -> pl.DataFrame: ...
    def to_frame(self, backend: str = "pandas") -> Any:
        """A frame with one row for each model.

        Parameters
        ----------
        backend : {"pandas", "polars"}, default "pandas"
            The models' names become pandas's index, or the first column in Polars.

        Returns
        -------
        DataFrame
            Each model's statistic, degrees of freedom, Bayes factor, and prior and posterior probabilities.

        Examples
        --------
        >>> umpbt.compare_models([0, 9.1], df=[0, 1], n=200).to_frame().round(2)
           statistic   df    bf  log_bf  prior_probability  posterior
        0        0.0  0.0  1.00    0.00                0.5       0.16
        1        9.1  1.0  5.09    1.63                0.5       0.84
        """
        names = "statistic", "df", "bf", "log_bf", "prior_probability", "posterior"
        return tidy_frame({name: getattr(self, name) for name in names}, self._labels, backend)

    def __repr__(self) -> str:
        columns: dict[str, Any] = {
            "statistic": (show, self.statistic),
            "df": (show, self.df),
            "Bayes factor": (show_exp, self.log_bf),
            "prior": (show, self.prior_probability),
            "posterior": (show_exp, self.log_posterior),
        }
        indexes = [axis.index for axis in self._labels] or [None] * self.log_bf.ndim
        title = "Models compared with the smallest"
        return f"{report(title, self._settings)}\n{table(indexes, self.log_bf.shape, columns)}"
