"""What a test's result says about itself, under SciPy's, statsmodels' and pingouin's various names.

An object's attributes and a frame's columns are read alike, as fields.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from umpbt._interop.fits import is_regularised
from umpbt._interop.labels import Axis, Labels, align, is_a, labels_of
from umpbt._interop.sparse_results import may_be_sparse
from umpbt._support.arrays import as_floats
from umpbt._support.typing import Alternative, FloatArray

Family: TypeAlias = Literal["z", "χ²", "t", "correlation", "F"]
Fields: TypeAlias = dict[str, Any]

# The fields that hold a statistic, the most telling first, each with the distribution that its name shows.
STATISTICS: dict[str, Family | None] = {
    **dict.fromkeys(["zscore", "zstat", "zstatistic", "z"], "z"),
    **dict.fromkeys(["F", "F Value"], "F"),
    **dict.fromkeys(["chi2", "Chi2", "H", "Q", "lb_stat"], "χ²"),
    **dict.fromkeys(["t", "tvalues"], "t"),
    **dict.fromkeys(["r", "rvalue"], "correlation"),
    **dict.fromkeys(["statistic", "test_statistic", "T", "W"], None),  # pingouin's T may be Bartlett's χ²
}
PVALUES = (
    *("pvalue", "pvalues", "p_value", "lb_pvalue", "PR(>F)", "Pr(>F)", "Pr > F", "P>|t|", "P>|z|"),
    *("p_unc", "p-unc", "p_val", "p-val", "pval", "p_approx", "p-approx"),
)
DF_PAIRS = (
    *[("df_num", "df_denom"), ("df_constraint", "df_denom"), ("df_diff", "df_resid"), ("Num DF", "Den DF")],
    *[("ddof1", "ddof2"), ("DF1", "DF2"), ("df1", "df2")],
)
CHI2_DFS = ("dof", "df_diff", "k_constraint", "df_constraint", "df_constraints", "degrees_of_freedom")
DFS = (*CHI2_DFS, "df", "DF", "df_f", "ddof1", "df_denom", "df_resid_inference", "df_resid")
FIELDS = frozenset(
    [
        *(*STATISTICS, *PVALUES, *DFS, *(name for pair in DF_PAIRS for name in pair)),
        *("distribution", "use_t", "alternative", "_alternative", "n", "BF10", "test", "p_GG_corr", "p-GG-corr"),
    ]
)

# Where statsmodels wraps a frame of tests.
TABLES = {"AnovaResults": "anova_table", "MultiCompResult": "result_frame", "WaldTestResults": "table"}
DISTRIBUTIONS: dict[str, Family] = {"chi2": "χ²", "t": "t", "f": "F", "norm": "z", "normal": "z"}

# The results that give their distribution by their type alone.
TYPES: dict[str, Family] = {
    **dict.fromkeys(["AlexanderGovernResult", "BartlettResult", "CochransQResult", "FlignerResult"], "χ²"),
    **dict.fromkeys(["Epps_Singleton_2sampResult", "FriedmanchisquareResult", "KruskalResult"], "χ²"),
    **dict.fromkeys(["MedianTestResult", "NormaltestResult", "Power_divergenceResult"], "χ²"),
    **dict.fromkeys(["BrunnerMunzelResult", "TtestResult", "Ttest_indResult"], "t"),
    **dict.fromkeys(["F_onewayResult", "LeveneResult"], "F"),
    **dict.fromkeys(["KurtosistestResult", "LogRankResult", "RanksumsResult", "SkewtestResult"], "z"),
    **dict.fromkeys(["DiscreteMargins", "GEEMargins", "VARResultsWrapper"], "z"),
    **dict.fromkeys(["Proportions2indepTestResult", "ScoreTestProportionsResult"], "z"),
    "PearsonRResult": "correlation",
}

# statsmodels' and pingouin's `alternative`, and the codes that SciPy's t tests keep.
SIDES: dict[object, Alternative] = {
    **dict.fromkeys(["greater", "larger", 1], "greater"),
    **dict.fromkeys(["less", "smaller", -1], "less"),
    **dict.fromkeys(["two-sided", 0], "two-sided"),
}

BY_PVALUE = "from_pvalue(p) gives the evidence of a z test with the same p-value"
# The results that are no z, t, χ² or F test, by their type, a field or their `distribution`, and what to call instead.
OTHERS = {
    (
        "AnsariResult",
        "MannwhitneyuResult",
        "PageTrendTestResult",
        "SomersDResult",
        "WilcoxonResult",
        "U_val",
        "W_val",
    ): (f"a rank test; {BY_PVALUE}"),
    ("PermutationTestResult", "MonteCarloTestResult"): f"a resampling test; {BY_PVALUE}",
    ("Anderson_ksampResult", "CramerVonMisesResult", "KstestResult", "ShapiroResult", "normal"): (
        f"a test of a distribution's shape; {BY_PVALUE}"
    ),
    ("BarnardExactResult", "BoschlooExactResult", "OddsRatioResult"): "of a 2×2 table; call fisher_test(table)",
    ("QuantileTestResult",): "a sign test; call binomial_test(k, n, p0) with the count below the quantile",
    ("Poisson",): "an exact test of a rate; call poisson_test(k, exposure, rate0)",
    ("binomial", "poisson"): "an exact test of two rates; call binomial_test(k1, k1 + k2, first share of the exposure)",
    ("DunnettResult", "TukeyHSDResult", "TukeyHSDResults", "mean_A"): (
        f"adjusted for many comparisons; call from_t for one of them unadjusted, or else {BY_PVALUE}"
    ),
    ("EquivalenceOnewayResult", "TostPoissonResult", "TostProbSuperiorResult", "TostProportionsResult", "bound"): (
        "a test of equivalence, whose null is no single point; call from_t or from_z for each one-sided test"
    ),
    ("MultivariateTestResults",): 'several tables; call from_result(result[term]["stat"])',
    ("AndersonResult",): f"without a p-value; pass method= to anderson for one, and then {BY_PVALUE}",
}


class Reported(NamedTuple):
    """A result's numbers. What it does not say is None, or is left out of `df`."""

    statistic: FloatArray
    pvalue: FloatArray
    family: Family | None = None
    df: tuple[Any, ...] = ()  # one, or an F test's two
    alternative: Alternative | None = None
    labels: Labels = ()
    df_steps: Any = 0  # where df is not given: the tests' df, less one number that they share
    by_subtraction: bool = True  # the p-value may have been computed as 1 − cdf, as SciPy's never are
    sparse: bool = False  # of a table that may be too sparse for its statistic


def read_result(result: Any, df: Any) -> Reported:
    """Read an object, a frame or a tuple (statistic, pvalue, ...). A `df` that is not None replaces its own."""
    fields = _fields(result)
    by_position = isinstance(result, tuple) and len(result) > 1 and not (_name(fields, PVALUES) or _advice(result))
    reported = _read_tuple(result) if by_position else _read_fields(result, fields)
    if df is None or reported.family == "z":
        return reported
    family = reported.family
    is_pair = (isinstance(df, tuple) and family in (None, "F")) or (isinstance(df, list) and family == "F")
    given = {"dfn": df[0], "dfd": df[1]} if is_pair and len(df) == 2 else {"df": df}
    return reported._replace(df=tuple(align(reported.labels, **given)[1].values()))


def _read_tuple(result: tuple[Any, ...]) -> Reported:
    if hasattr(result[-1], "columns"):  # pingouin's tables of counts, and then its tests
        return _read_fields(result[-1], _fields(result[-1]), result[0] if len(result) == 3 else None)
    if isinstance(result[1], tuple):  # statsmodels' p-value of equivalence, and then its two tests
        raise ValueError("result holds two one-sided tests; call from_result on result[1] or result[2]")
    reported, rest = Reported(*_numbers(result[0], result[1])), result[2:]
    if len(rest) == 2 and np.ndim(rest[1]) > 1 > reported.statistic.ndim:  # chi2_contingency's, unpacked
        return reported._replace(family="χ²", df=rest[:1], sparse=may_be_sparse(reported.statistic, rest[1]))
    if len(rest) != 1 or isinstance(rest[0], str):
        return reported
    parts = rest[0] if isinstance(rest[0], tuple) else rest
    if all(np.ndim(part) <= reported.statistic.ndim for part in parts):
        return reported._replace(df=parts)
    if len(parts) == 2:  # the observed and expected counts of proportions_chisquare
        return reported._replace(family="χ²", sparse=may_be_sparse(reported.statistic, parts[1], parts[0]))
    return reported


def _read_fields(result: Any, fields: Fields, expected: Any = None) -> Reported:
    kind = type(result).__name__
    if (table := getattr(result, TABLES.get(kind, ""), None)) is not None:
        return _read_fields(table, _fields(table))
    name = _name(fields, STATISTICS)
    if name not in ("zstat", "zstatistic") and (advice := _advice(result)):
        raise ValueError(f"result is {advice}")
    if not (name and _name(fields, PVALUES)):
        raise TypeError(
            f"result must have a statistic and a pvalue, as tests and fitted models do, but this {kind} does not; "
            "for bare numbers call from_chi2, from_z, from_t, from_f or from_pvalue"
        )
    statistic, pvalue = _numbers(fields[name], fields[_name(fields, PVALUES)])
    if pvalue.size == 1 and "distribution" in fields:  # statsmodels pads with axes
        statistic, pvalue = statistic.reshape(()), pvalue.reshape(())
    family = _family(kind, fields, name)
    side = fields.get("alternative", fields.get("_alternative"))
    if name in ("tvalues", "t") or kind == "ContrastResults":
        side = "two-sided"
    reported = Reported(
        statistic,
        pvalue,
        family,
        () if family == "z" else _own_df(fields, statistic),
        SIDES.get(next(np.asarray(side).flat, None)),
        _labels(result, fields[name]),
        by_subtraction=not type(result).__module__.startswith("scipy."),
    )
    return _amend(reported, result, fields, expected)


def _amend(reported: Reported, result: Any, fields: Fields, expected: Any) -> Reported:
    """Allow for what is peculiar to one kind of result."""
    kind, statistic, pvalue = type(result).__name__, reported.statistic, reported.pvalue
    if kind == "PearsonRResult":
        return reported._replace(df=(result._n - 2,))
    if kind == "LinregressResult":  # t² = df r² / (1 − r²)
        with np.errstate(all="ignore"):
            df = np.round(np.divide(result.slope, result.stderr) ** 2 * (1 - statistic**2) / statistic**2)
        known = np.unique(df[np.isfinite(df)])
        return reported._replace(df=(known[0],) if len(known) == 1 else (df,) if len(known) else ())
    if kind == "MixedLMResultsWrapper":  # the rest are variances, which have no z test
        fixed, names = slice(result.k_fe), result.model.exog_names
        return reported._replace(statistic=statistic[fixed], pvalue=pvalue[fixed], labels=(Axis(index=names[fixed]),))
    if kind == "Chi2ContingencyResult":
        return reported._replace(sparse=may_be_sparse(statistic, result.expected_freq))
    if kind == "MedianTestResult" and result.table is not None:
        return reported._replace(df=(result.table.shape[1] - 1,), sparse=may_be_sparse(statistic, None, result.table))
    if "lb_stat" in fields:  # the lags, less the fitted model's parameters
        return reported._replace(df_steps=np.asarray(reported.labels[0].index if reported.labels else 0))
    if "r" in fields and "n" in fields:  # df is less by 2, and by any covariates
        rows, is_pearson = as_floats(fields["n"], "result's n"), "BF10" in fields
        return reported._replace(df=(rows - 2,) if is_pearson else (), df_steps=rows)
    if "chi2" in fields and {"pearson", "log-likelihood"} <= set(tests := list(np.ravel(fields.get("test", [])))):
        pearson, g = tests.index("pearson"), statistic[tests.index("log-likelihood")]
        sparse = may_be_sparse(statistic[pearson], expected, g=g)
        return Reported(statistic[pearson], pvalue[pearson], "χ²", (np.ravel(reported.df)[pearson],), sparse=sparse)
    if (corrected := fields.get("p_GG_corr", fields.get("p-GG-corr"))) is not None:  # Greenhouse and Geisser's
        plain = np.isnan(corrected := as_floats(corrected, "result's pvalue"))
        epsilon = np.where(plain, 1, result["eps"])
        df = tuple(np.maximum(np.asarray(part) * epsilon, 1) for part in reported.df)
        return reported._replace(pvalue=np.where(plain, pvalue, corrected), df=df)
    return reported


def _advice(result: Any) -> str | None:
    if is_regularised(result):
        return "a regularised fit, whose estimates are shrunk or selected; call from_result on an ordinary fit"
    marks = {type(result).__name__, str(getattr(result, "distribution", ""))} - set(DISTRIBUTIONS)
    marks.update(getattr(result, "columns", ()))
    return next((advice for names, advice in OTHERS.items() if marks.intersection(names)), None)


def _family(kind: str, fields: Fields, name: str) -> Family | None:
    if declared := TYPES.get(kind) or DISTRIBUTIONS.get(str(fields.get("distribution")).lower()):
        return declared
    if "use_t" in fields:
        return "t" if fields["use_t"] else "z"
    if name == "T" and "dof" in fields:
        return "t"
    if STATISTICS[name] or "df_denom" in fields:
        return STATISTICS[name] or "F"
    # statsmodels gives the χ² tests of its tables a `df`, and its exact McNemar test, of the same type, none.
    return "χ²" if _name(fields, ("df",) if kind == "_Bunch" else CHI2_DFS) else None


def _own_df(fields: Fields, statistic: FloatArray) -> tuple[Any, ...]:
    for dfn, dfd in DF_PAIRS:
        if dfn in fields and dfd in fields:
            return fields[dfn], fields[dfd]
    if (df := fields.get(_name(fields, DFS))) is None:
        return ()
    if "F" in fields and statistic.ndim and np.isnan(statistic[-1:]).any():
        return df, np.asarray(df)[-1]  # an analysis of variance, whose last row is the residuals'
    if isinstance(df, np.ndarray) and df.size and not any(df.strides):
        return (df.flat[0],)  # SciPy broadcasts one df over its tests, and one design is quicker than many
    return df if isinstance(df, tuple) else (df,)


def _labels(result: Any, statistic: Any) -> Labels:
    """The names of the terms or coefficients."""
    if is_a(result, "pandas", "DataFrame"):
        column = next((name for name in ("Source", "names", "Type") if name in result.columns), None)
        return labels_of(result if column is None else result.set_index(column))[:1]
    names = getattr(getattr(result, "model", None), "exog_names", None)  # which a fit to plain arrays has too
    return labels_of(statistic) or (
        (Axis(index=list(names)),) if names and np.shape(statistic) == (len(names),) else ()
    )


def _numbers(statistic: Any, pvalue: Any) -> tuple[FloatArray, FloatArray]:
    statistic, pvalue = _floats(statistic, "result's statistic"), _floats(pvalue, "result's pvalue")
    if statistic.size != pvalue.size:
        raise ValueError(f"result has {statistic.size} statistics, but {pvalue.size} p-values")
    return statistic.reshape(pvalue.shape), pvalue


def _floats(values: Any, name: str) -> FloatArray:
    """In a table of tests, statsmodels may wrap each number in an array of its own."""
    if getattr(values, "dtype", None) == np.dtype(object) and values.ndim == 1:
        values = [value.item() if isinstance(value, np.ndarray) and value.size == 1 else value for value in values]
    return as_floats(values, name)


def _fields(result: Any) -> Fields:
    """The fields that a result has, of those in `FIELDS`."""
    if hasattr(result, "columns"):
        return {name: result[name] for name in FIELDS.intersection(result.columns)}
    if isinstance(result, Mapping) or hasattr(result, "iloc"):  # a frame's row too
        return {name: result[name] for name in FIELDS if name in result}
    return {name: value for name in FIELDS if (value := getattr(result, name, None)) is not None}


def _name(fields: Fields, names: Iterable[str]) -> str:
    """The first of the names that is among the fields, or the empty string."""
    return next(filter(fields.__contains__, names), "")
