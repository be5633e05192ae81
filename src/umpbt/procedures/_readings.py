"""Which distribution, side and degrees of freedom another library's result assumed, as its own p-value shows."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from umpbt._base import Model
from umpbt._interop.results import BY_PVALUE, Family, Reported
from umpbt._support.arrays import as_floats
from umpbt._support.typing import Alternative, FloatArray
from umpbt._support.validation import common_shape, first_index
from umpbt.models._chi_squared import ChiSquared
from umpbt.models._fisher_f import FisherF
from umpbt.models._normal_mean import NormalMean
from umpbt.models._student_t import StudentT

# Each family's model, the degrees of freedom that it takes, and the call for a bare statistic.
FAMILIES: dict[Family, tuple[type[Model], tuple[str, ...], str]] = {
    "z": (NormalMean, (), "from_z(z, alternative=...)"),
    "χ²": (ChiSquared, ("df",), "from_chi2(statistic, df)"),
    "t": (StudentT, ("df",), "from_t(t, df, alternative=...)"),
    "correlation": (StudentT, ("df",), "from_t(r * (df / (1 - r**2))**0.5, df, alternative=...) with df = n - 2"),
    "F": (FisherF, ("dfn", "dfd"), "from_f(f, dfn, dfd)"),
}
EXACT = "For Fisher's exact test call fisher_test(table), and for McNemar's binomial_test(b, b + c)"

CHECK = 1e-5  # relative, in log p, for what a result says of itself; enough for results in float32
PROOF = 5e-13  # the same, for a distribution that is inferred: little more than both libraries' errors
ROUNDING = 2.0**-51  # of a p-value near 1, and so of any that was computed as 1 − cdf
UNDERFLOW = 1e-290  # below this a p-value may have lost its digits, or be 0
PERFECT = 1 - 1e-9  # the p-value of a correlation above this hangs on its last bits

NUMERATORS = np.arange(1.0, 201)[:, None]  # the dfn that are tried
BRACKETS = np.unique(np.geomspace(1, 1e8, 80).round()) - 0.5  # for a whole df; F's tail is not monotone in dfd


class Reading(NamedTuple):
    """One way to read a result, with the statistic and the p-values that it gives."""

    family: Family
    model: Model
    alternative: Alternative
    statistic: FloatArray
    log_pvalue: FloatArray


def find_reading(reported: Reported) -> Reading:
    """The only reading that gives the result's own p-values. Raises ValueError, saying what to call, if none does."""
    families = [reported.family] if reported.family else list(FAMILIES)
    given = [as_floats(df, "df") for df in reported.df]
    for df in given:
        common_shape(statistic=reported.statistic, df=df)
    if (empty := np.isnan(reported.pvalue)).any():  # no p-value, no test
        reported = reported._replace(statistic=np.where(empty, np.nan, reported.statistic))
    if empty.all():
        family = families[0] if reported.family else "F" if len(given) == 2 else "χ²"
        missing = [np.nan] * len(FAMILIES[family][1])
        return _read_as(reported, family, _sides(reported, family)[0], [*given, *missing][: len(missing)])
    stated = [
        _read_as(reported, family, side, given)
        for family in families
        if len(FAMILIES[family][1]) == len(given)
        for side in _sides(reported, family)
    ]
    found = [reading for reading in stated if _agrees(reported, reading).all()]
    agreed = bool(found)
    if not (reported.family or len(given) == 2):
        found = [reading for reading in found if _proves(reported, reading, CHECK if given else PROOF)]
    # At 1 a z has the p-value of a χ² or an F on one df, so those must be ruled out too.
    if not found or (not reported.family and np.all(reported.statistic == 1)):
        found += [reading for family in families for reading in _inferred(reported, family, given)]
    # The two one-sided readings agree only at a statistic of 0, where they give the same evidence.
    if len({(reading.family, reading.model, reading.alternative == "two-sided") for reading in found}) == 1:
        return found[0]
    raise ValueError(_complaint(reported, stated, unclear=agreed or bool(found)))


def _sides(reported: Reported, family: Family) -> tuple[Alternative, ...]:
    sides = FAMILIES[family][0].alternatives
    return (reported.alternative,) if reported.alternative in sides else sides


def _read_as(reported: Reported, family: Family, side: Alternative, degrees: list[Any]) -> Reading:
    statistic = reported.statistic
    if not all(np.all(df > 0) for df in degrees):  # an empty row may have no df either
        degrees = [np.where(np.isnan(statistic), np.nan, df) for df in degrees]
    if family == "correlation":
        with np.errstate(all="ignore"):
            statistic = statistic * np.sqrt(degrees[0] / ((1 - statistic) * (1 + statistic)))
    make, names, _ = FAMILIES[family]
    model = make(**dict(zip(names, degrees, strict=True)))
    return Reading(family, model, side, statistic, np.asarray(model.log_pvalue(statistic, side)))


def _rounding(reported: Reported) -> Any:
    """How far the result's p-values may be from the true ones. 1 − cdf is always a multiple of 2⁻⁵³."""
    subtracted = reported.by_subtraction and reported.pvalue % 2.0**-53 == 0
    return np.where(subtracted, ROUNDING, ROUNDING * np.minimum(reported.pvalue, 1) + UNDERFLOW)


def _agrees(reported: Reported, reading: Reading) -> np.ndarray:
    """Where the p-values are the same, as far as the result's own digits go."""
    theirs = reported.pvalue
    with np.errstate(all="ignore"):
        agrees: np.ndarray = np.abs(np.log(theirs) / reading.log_pvalue - 1) <= CHECK
        if agrees.all():
            return agrees
        ours = np.exp(reading.log_pvalue)
        agrees = agrees | (np.abs(ours - theirs) <= CHECK * ours + _rounding(reported)) | np.isnan(theirs)
    if reading.family == "correlation":
        agrees |= (np.abs(reported.statistic) > PERFECT) & (np.abs(ours - theirs) < 1e-4)
    return np.asarray(agrees)


def _proves(reported: Reported, reading: Reading, tolerance: float) -> bool:
    """Whether some p-value agrees too well for chance. None at or near 0 or 1 can, nor that of a statistic of 0."""
    with np.errstate(all="ignore"):
        size, noise = -reading.log_pvalue, _rounding(reported) / reported.pvalue
        close = np.abs(np.log(reported.pvalue) + size) <= tolerance * size + noise
    return bool(np.any(close & (noise < CHECK * np.minimum(size, 1)) & (reported.statistic != 0)))


def _inferred(reported: Reported, family: Family, given: list[Any]) -> Iterator[Reading]:
    """The readings with a whole df in place of each that is not given, solved from the most telling p-value."""
    unknown = len(FAMILIES[family][1]) - len(given)
    with np.errstate(all="ignore"):
        distance = np.nan_to_num(np.abs(np.log(-np.log(reported.pvalue)) - 1), nan=np.inf, posinf=np.inf)  # from e⁻ᵉ
    if unknown < 1 or not np.isfinite(distance).any():
        return
    best = np.unravel_index(distance.argmin(), distance.shape)
    statistic, pvalue, steps, *known = (
        np.broadcast_to(part, distance.shape)[best]
        for part in (reported.statistic, reported.pvalue, reported.df_steps, *given)
    )
    # An exact or a permutation test's p-value is a simple fraction, as those of t and F on a few df may be.
    if not reported.family and abs(Fraction(float(pvalue)).limit_denominator(10**4) / float(pvalue) - 1) < 1e-13:
        return
    # Hundreds of df are tried, so only a result that names its distribution is allowed any slack. The larger a df,
    # the less it moves the p-value, so the root itself must be whole too.
    tolerance, off_whole = (200 * PROOF, 1e-2) if reported.family else (PROOF, 1e-6)
    for side in _sides(reported, family):
        for *first, root in _solve(Reported(statistic, pvalue), family, side, [NUMERATORS] if unknown == 2 else known):
            last = round(root) + (reported.df_steps - steps)
            if abs(root - round(root)) < off_whole and np.all((last > 0) | np.isnan(reported.pvalue)):
                reading = _read_as(reported, family, side, [*(given or first), last])
                if _agrees(reported, reading).all() and _proves(reported, reading, tolerance):
                    yield reading


def _solve(one: Reported, family: Family, side: Alternative, first: list[Any]) -> Iterator[tuple[float, ...]]:
    """Every real last df that gives one statistic its p-value, after each dfn in `first` if there is one."""
    from scipy.optimize.elementwise import find_root

    def excess(last: FloatArray, *first: FloatArray) -> Any:
        return _read_as(one, family, side, [*first, last]).log_pvalue - np.log(one.pvalue)

    signs = np.sign(np.atleast_2d(excess(BRACKETS, *first)))
    rows, cells = np.nonzero(signs[:, :-1] * signs[:, 1:] < 0)
    if len(rows):
        chosen = [np.ravel(part)[rows] for part in first]
        yield from zip(
            *chosen, find_root(excess, (BRACKETS[cells], BRACKETS[cells + 1]), args=tuple(chosen)).x, strict=True
        )


def _complaint(reported: Reported, stated: list[Reading], unclear: bool) -> str:
    family = reported.family
    extreme = not np.any((reported.pvalue > UNDERFLOW) & (reported.pvalue < 1))
    if unclear or (extreme and not (family and stated)):
        if family:
            return f"result's p-value fits more than one side or df, as 0 and 1 do; call {FAMILIES[family][2]}"
        calls = "; ".join(f"for {name}, {call}" for name, (*_, call) in FAMILIES.items())
        return f"result's p-value fits more than one distribution, as 0 and 1 do. What to call: {calls}. {EXACT}"
    if stated and (family or reported.df):
        index = first_index(~_agrees(reported, stated[0]))
        theirs = np.broadcast_to(reported.pvalue, stated[0].log_pvalue.shape)[index]
        tried = ", ".join(
            f"{np.exp(max(reading.log_pvalue[index], -700)):.4g} as {reading.family} ({reading.alternative})"
            for reading in stated
            if not np.isnan(reading.log_pvalue[index])
        )
        return (
            f"result's p-value is {theirs:.4g}, but its statistic gives {tried or 'none'}. Either df is wrong, or the "
            f"p-value is rounded, exact, adjusted or by permutation, and then {BY_PVALUE}"
        )
    if family:
        pair = "df=(dfn, dfd)" if family == "F" else "df"
        return (
            f"result holds a {family} statistic, but no whole df gives its p-value. Pass {pair} if that is "
            f"fractional, as Welch's is, or varies, or the result is rounded; otherwise {BY_PVALUE}"
        )
    return (
        "result's statistic and p-value are not those of a z test, nor of a t, χ² or F test or a correlation on whole "
        f"df. {EXACT}. For any other test, or for rounded numbers, {BY_PVALUE}"
    )
