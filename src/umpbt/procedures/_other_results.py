"""Tests from another library's result, whose own p-value shows which distribution it assumed."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from umpbt._base.model import Model
from umpbt._base.result import Result
from umpbt._support.arrays import as_floats
from umpbt._support.threads import threaded
from umpbt._support.typing import Alternative, FloatArray
from umpbt._support.validation import common_shape, first_index
from umpbt.models._chi_squared import ChiSquared
from umpbt.models._fisher_f import FisherF
from umpbt.models._normal_mean import NormalMean
from umpbt.models._student_t import StudentT
from umpbt.procedures._options import Options
from umpbt.procedures._reported import Family, Reported, read_result

# Each family's model, and how many degrees of freedom that takes.
MODELS: dict[Family, tuple[Callable[..., Model], int]] = {
    "χ²": (ChiSquared, 1),
    "t": (StudentT, 1),
    "F": (FisherF, 2),
    "z": (NormalMean, 0),
}

LOG_TOLERANCE = 1e-5  # in log p, relative beyond 1; enough for results in float32
ROUNDING = 1e-15  # a p-value computed as 1 − cdf is no better than this
TELLING = 0.999  # unlike distributions agree on p-values above this, as they do on 0


class Reading(NamedTuple):
    """One way to read a result, and how the p-values that it gives compare with the result's own."""

    family: Family
    model: Model
    alternative: Alternative
    log_pvalue: FloatArray
    agrees: np.ndarray
    telling: bool  # some p-value agrees that could not do so by chance


@threaded
def from_result(
    result: Any,
    df: ArrayLike | None = None,
    *,
    alpha: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    log_gamma: ArrayLike | None = None,
    workers: int = 1,
) -> Result:
    """Test from the result of a χ², z, t or F test in SciPy or statsmodels.

    The p-value is recomputed under the distribution and side assumed, and must match the result's own.

    Parameters
    ----------
    result : object
        Anything with a ``statistic`` and a ``pvalue``, or a tuple ``(statistic, pvalue[, df])``.
    df : array_like or tuple, optional
        The degrees of freedom, where `result` does not hold them; for an F test, ``(dfn, dfd)``.
    alpha, gamma, log_gamma : array_like, optional
        At most one threshold, as in `Model.design`. The default is ``alpha=0.05``.
    workers : int, default 1
        Threads for large arrays; -1 means every core.

    Returns
    -------
    Result
        As from `from_chi2`, `from_z`, `from_t` or `from_f`.

    Raises
    ------
    ValueError
        If df is needed, or the result's p-value does not single out one of these distributions.

    Examples
    --------
    >>> from scipy import stats
    >>> result = umpbt.from_result(stats.chisquare([15, 12, 5]), df=2)
    >>> print(f"{result.design.model} {result.bf:.3f}")
    ChiSquared(df=2) 2.189
    """
    reported = read_result(result, df)
    reading = _choose(reported, list(_readings(reported)))
    options: Options = {"alpha": alpha, "gamma": gamma, "log_gamma": log_gamma}
    design = reading.model.design(alternative=reading.alternative, **options)
    statistic = reading.model._copy_statistic(reported.statistic, "result's statistic")
    known = {"log_pvalue": reading.log_pvalue[()]} if design.shape in ((), reading.log_pvalue.shape) else {}
    return Result(design, statistic, **known)


def _readings(reported: Reported) -> Iterator[Reading]:
    """Every family and side that the result leaves open."""
    degrees = [as_floats(df, "df") for df in reported.df]
    for df in degrees:
        common_shape(statistic=reported.statistic, df=df)
    # A test with no statistic may have no df either.
    degrees = [df if np.all(df > 0) else np.where(np.isnan(reported.statistic), 1, df) for df in degrees]
    for family, (make, takes) in MODELS.items():
        if takes == len(degrees) and reported.family in (None, family):
            model = make(*degrees)
            sides = model._alternatives
            for side in [reported.alternative] if reported.alternative in sides else sides:
                yield _read_as(reported, family, model, side)


def _read_as(reported: Reported, family: Family, model: Model, side: Alternative) -> Reading:
    statistic, theirs = reported.statistic, reported.pvalue
    log_pvalue = np.asarray(model._log_pvalue(statistic, side))
    with np.errstate(all="ignore"):
        close = np.abs(np.log(theirs) / log_pvalue - 1) <= LOG_TOLERANCE
        agrees = close
        if not close.all():
            ours = np.exp(log_pvalue)
            agrees = close | (np.abs(ours - theirs) <= ROUNDING + LOG_TOLERANCE * ours) | np.isnan(statistic)
    telling = bool(np.any(agrees & (theirs < TELLING) & (close | (theirs > ROUNDING / LOG_TOLERANCE))))
    return Reading(family, model, side, log_pvalue, agrees, telling)


def _choose(reported: Reported, readings: list[Reading]) -> Reading:
    possible = [reading for reading in readings if reading.agrees.all()]
    proven = [reading for reading in possible if reading.telling]
    if reported.family is None and not reported.df:
        # At 1, a χ² on one df and a two-sided z have the same p-value.
        if proven and not _read_as(reported, "χ²", ChiSquared(1), "greater").agrees.all():
            return proven[0]
    elif len({reading.family for reading in proven}) == 1:
        return proven[0]
    elif possible and (reported.family or len(reported.df) == 2):
        return possible[0]
    raise ValueError(_complaint(reported, readings, possible))


def _complaint(reported: Reported, readings: list[Reading], possible: list[Reading]) -> str:
    if reported.family == "F" and not readings:
        return "result holds an F statistic, so pass its degrees of freedom as df=(dfn, dfd)"
    if not readings or not (reported.df or reported.family):
        return (
            "result does not give its degrees of freedom, and is not clearly a z test: pass df for a χ² or t "
            "statistic, or df=(dfn, dfd) for F. No other statistic can be read"
        )
    if possible:
        return (
            "result does not name its distribution, and its p-value fits more than one; "
            "pass its statistic to from_chi2, from_t or from_f"
        )
    index = first_index(~readings[0].agrees)
    theirs = np.broadcast_to(reported.pvalue, readings[0].agrees.shape)[index]
    tried = ", ".join(
        f"{np.exp(max(reading.log_pvalue[index], -700)):.4g} as {reading.family} ({reading.alternative})"
        for reading in readings
    )
    return (
        f"result's p-value is {theirs:.4g}, but its statistic gives {tried}. "
        "Either df is wrong, or this is another kind of statistic; for F, pass df=(dfn, dfd)"
    )
