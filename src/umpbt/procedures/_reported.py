"""What another library's test result says about itself, under SciPy's and statsmodels' various names."""

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from umpbt._support.arrays import as_floats
from umpbt._support.typing import Alternative, FloatArray

Family: TypeAlias = Literal["χ²", "t", "F", "z"]

STATISTIC_NAMES = ("zscore", "statistic", "test_statistic")
PVALUE_NAMES = ("pvalue", "pvalues", "p_value")
CHI2_DF_NAMES = ("dof", "df_diff", "k_constraint", "df_constraints", "degrees_of_freedom")
DISTRIBUTIONS: dict[str, Family] = {"chi2": "χ²", "t": "t", "f": "F", "norm": "z", "normal": "z"}

# The results that give their distribution by their type alone.
TYPES: dict[Family, tuple[str, ...]] = {
    "χ²": (
        *("AlexanderGovernResult", "BartlettResult", "FlignerResult", "FriedmanchisquareResult", "KruskalResult"),
        *("MedianTestResult", "NormaltestResult", "Power_divergenceResult", "_Bunch"),
    ),
    "t": ("TtestResult",),
    "F": ("F_onewayResult", "LeveneResult"),
    "z": ("KurtosistestResult", "LogRankResult", "RanksumsResult", "SkewtestResult"),
}

# statsmodels' `alternative`, and the codes that SciPy's t tests keep.
SIDES: dict[object, Alternative] = {
    **dict.fromkeys(["greater", "larger", 1], "greater"),
    **dict.fromkeys(["less", "smaller", -1], "less"),
    **dict.fromkeys(["two-sided", 0], "two-sided"),
}


class Reported(NamedTuple):
    """A test result's numbers. `family` and `alternative` are None where it does not give them."""

    statistic: FloatArray
    pvalue: FloatArray
    df: tuple[Any, ...]  # none, one, or an F test's two
    family: Family | None
    alternative: Alternative | None


def read_result(result: Any, df: Any) -> Reported:
    """Read an object or a tuple (statistic, pvalue[, df]). A `df` that is not None replaces its own."""
    statistic, pvalue, family = _first(result, STATISTIC_NAMES), _first(result, PVALUE_NAMES), _family(result)
    own_df = _own_df(result, family)
    if isinstance(result, tuple) and pvalue is None and len(result) > 1:
        statistic, pvalue, own_df = result[0], result[1], _third_as_df(result)
    if statistic is None or pvalue is None:
        raise TypeError(
            f"result must have a statistic and a pvalue, as SciPy's and statsmodels' tests do, but a "
            f"{type(result).__name__} does not; for a bare statistic use from_chi2, from_z, from_t or from_f"
        )
    statistic, pvalue = _numbers(statistic, "result's statistic"), _numbers(pvalue, "result's pvalue")
    if statistic.size != pvalue.size:
        raise ValueError(f"result has {statistic.size} statistics, but {pvalue.size} p-values")
    shape = () if pvalue.size == 1 and hasattr(result, "distribution") else pvalue.shape  # statsmodels pads with axes
    df = own_df if df is None else df
    is_pair = (isinstance(df, tuple) and family in (None, "F")) or (isinstance(df, list) and family == "F")
    degrees = () if df is None or family == "z" else tuple(df) if is_pair and len(df) == 2 else (df,)
    sides = np.ravel(_first(result, ("alternative", "_alternative"))).tolist()
    return Reported(
        statistic.reshape(shape), pvalue.reshape(shape), degrees, family, SIDES.get(sides[0]) if sides else None
    )


def _third_as_df(result: tuple[Any, ...]) -> Any:
    """A tuple's third item, unless that has more axes than the statistic, as tables of counts do."""
    if len(result) != 3:
        return None
    parts = result[2] if isinstance(result[2], tuple) else (result[2],)
    return result[2] if all(np.ndim(part) <= np.ndim(result[0]) for part in parts) else None


def _numbers(values: Any, name: str) -> FloatArray:
    """In a table of tests, statsmodels may wrap each number in an array of its own."""
    if isinstance(values, np.ndarray) and values.dtype.kind == "O" and values.ndim == 1:
        values = [value.item() if isinstance(value, np.ndarray) and value.size == 1 else value for value in values]
    return as_floats(values, name)


def _first(result: object, names: tuple[str, ...]) -> Any:
    return next((value for name in names if (value := getattr(result, name, None)) is not None), None)


def _family(result: object) -> Family | None:
    if declared := DISTRIBUTIONS.get(str(getattr(result, "distribution", "")).lower()):
        return declared
    if hasattr(result, "zscore"):
        return "z"
    if _first(result, CHI2_DF_NAMES) is not None:
        return "χ²"
    return next((family for family, names in TYPES.items() if type(result).__name__ in names), None)


def _own_df(result: object, family: Family | None) -> Any:
    """In statsmodels, a χ² contrast's df is its `df_denom`, and a table of F tests has that as a column."""
    one = _first(result, ("df_num", "df", *CHI2_DF_NAMES))
    denominator = _first(result, ("df_denom",))
    if denominator is None:
        denominator = getattr(getattr(result, "table", None), "df_denom", None)
    if one is not None and denominator is not None and family in (None, "F"):
        return one, denominator
    return denominator if one is None else one
