"""The BIC's Bayes factor for a result, wherever its sample size is known."""

from typing import Any, NamedTuple

import numpy as np
import scipy

from umpbt import _core
from umpbt._base import Result
from umpbt._base.curve import SIDES
from umpbt._support.evaluate import evaluate
from umpbt.models._binomial import Binomial
from umpbt.models._correlation import Correlation
from umpbt.models._effect_sizes import CohensD, CohensF, CohensW
from umpbt.models._gamma import GammaScale
from umpbt.models._normal_mean import NormalMean
from umpbt.models._odds_ratio import OddsRatio
from umpbt.models._own.exponential_family import ExponentialFamily
from umpbt.procedures._tables.result import TableResult


class Deviance(NamedTuple):
    """Twice the gain in log-likelihood from `df` parameters, in n observations."""

    y: Any
    df: Any
    n: Any


def _deviance(result: Result) -> Deviance | None:
    model, y = result.design.model, result.statistic
    if isinstance(result, TableResult):
        return Deviance(y, result.df, result.n)
    match model:
        case CohensW(n=n, df=df):
            return Deviance(y, df, n)
        case CohensF(n=n, dfn=dfn, dfd=dfd):
            return Deviance(n * np.log1p(y * (dfn / dfd)), dfn, n)
        case CohensD(n=n, n2=n2, df=df):
            total = n if n2 is None else n + n2
            return Deviance(total * np.logaddexp(0, 2 * np.log(np.abs(y)) - np.log(df)), 1.0, total)
        case Correlation(n=n):
            return Deviance(-n * (np.log1p(y) + np.log1p(-y)), 1.0, n)
        case OddsRatio(n1=n1, n2=n2):
            total = n1 + n2
        case NormalMean(n=n) | Binomial(n=n) | GammaScale(n=n) | ExponentialFamily(n=n) if len(model.alternatives) > 1:
            total = n
        case _:
            return None
    # A side may have no estimate: at the null mean, or at the end of a continuous range, where the gain is unbounded.
    gain = np.fmax(np.fmax(*(model.log_g(y, model.estimate(y, side)) for side in SIDES.values())), 0)
    unbounded = ((y == model.extreme(-1)) | (y == model.extreme(1))) & (not model.discrete)
    return Deviance(np.select([np.isnan(y - model.neutral), unbounded], [np.nan, np.inf], 2 * gain), 1.0, total)


def bic_of_result(result: Result) -> Any:
    """The log Bayes factor, or None without a sample size: n = 1 is what a model of a bare statistic has.

    One side of two has the prior probability ½, and the posterior one Φ(z) for the signed root z of the deviance.
    """
    model, alternative = result.design.model, result.design.alternative
    if (deviance := _deviance(result)) is None or np.all(deviance.n <= 1):
        return None
    y, df, n = deviance._replace(n=np.where(deviance.n > 1, deviance.n, np.nan))
    log_bf = evaluate(_core.bic_factor, (y, df, n))
    if alternative == "two-sided" or len(model.alternatives) == 1:
        return log_bf
    root = np.sqrt(y / 2)
    towards = SIDES[alternative] * model.direction * (result.statistic - model.neutral) >= 0
    for_side, against = log_bf + np.log1p(scipy.special.erf(root)), np.log(scipy.special.erfcx(root)) - np.log(n) / 2
    return np.where(towards, for_side, against)
