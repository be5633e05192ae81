"""Reading SciPy's and statsmodels' test results."""

from types import SimpleNamespace

import hostile
import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from statsmodels.stats import contingency_tables, oneway, proportion, weightstats

import umpbt
from umpbt import ChiSquared, FisherF, NormalMean, StudentT, from_result

TABLE = np.array([[104, 140, 52], [116, 117, 52], [28, 39, 11], [28, 12, 8]])
A, B, C = np.random.default_rng(5).normal([[0], [0.6], [0.2]], size=(3, 20))
SPECTOR = sm.datasets.spector.load_pandas().data
OLS, SMALL_OLS = (smf.ols(formula, SPECTOR).fit() for formula in ("GRADE ~ GPA + TUCE + PSI", "GRADE ~ GPA"))
LOGIT = smf.logit("GRADE ~ GPA + TUCE + PSI", SPECTOR).fit(disp=False)
SMALL_GLM = smf.glm("GRADE ~ GPA", SPECTOR, family=sm.families.Binomial()).fit()
BOTH = "TUCE = 0, PSI = 0"
Z = NormalMean()
PROPORTIONS = proportion.proportions_chisquare(np.array([10, 20, 30]), np.array([50, 50, 50]))

READABLE = {
    "chi2_contingency": (stats.chi2_contingency(TABLE), None, ChiSquared(6), "greater"),
    "underflowed": (stats.chi2_contingency(TABLE * 10**4), None, ChiSquared(6), "greater"),
    "chisquare": (stats.chisquare(TABLE), 3, ChiSquared(3), "greater"),
    "perfect fit": (stats.chisquare([5, 5, 5]), 2, ChiSquared(2), "greater"),
    "kruskal": (stats.kruskal(A, B, C), 2, ChiSquared(2), "greater"),
    "combine_pvalues": (stats.combine_pvalues([0.1, 0.02]), 4, ChiSquared(4), "greater"),
    "association": (sm.stats.Table(TABLE).test_nominal_association(), None, ChiSquared(6), "greater"),
    "1 - cdf": (sm.stats.Table(TABLE * 8).test_nominal_association(), None, ChiSquared(6), "greater"),
    "mcnemar": (contingency_tables.mcnemar(TABLE[:2, :2], exact=False), 1, ChiSquared(1), "greater"),
    "logit Wald": (LOGIT.wald_test(BOTH, scalar=True), None, ChiSquared(2), "greater"),
    "proportions_chisquare": (PROPORTIONS, 2, ChiSquared(2), "greater"),
    "logit terms": (LOGIT.wald_test_terms(scalar=True), None, ChiSquared([1] * 4), "greater"),
    "compare_lr_test": (OLS.compare_lr_test(SMALL_OLS), None, ChiSquared(2), "greater"),
    "score": (SMALL_GLM.score_test(SPECTOR[["TUCE", "PSI"]].to_numpy()), 2, ChiSquared(2), "greater"),
    "OLS Wald": (OLS.wald_test(BOTH, scalar=False), None, FisherF(2, 28), "greater"),
    "OLS terms": (OLS.wald_test_terms(scalar=True), None, FisherF([1] * 4, [28] * 4), "greater"),
    "compare_f_test": (OLS.compare_f_test(SMALL_OLS), (2, 28), FisherF(2, 28), "greater"),
    "f_oneway": (stats.f_oneway(A, B, C), (2, 57), FisherF(2, 57), "greater"),
    "anova_oneway": (oneway.anova_oneway([A, B, C], use_var="equal"), None, FisherF(2, 57), "greater"),
    "OLS t": (OLS.t_test("PSI = 0"), None, StudentT(28), "two-sided"),
    **{
        f"t, {side}": (stats.ttest_ind(A, B, alternative=side), None, StudentT(38), side)
        for side in ("two-sided", "greater", "less")
    },
    "t, underflowed": (stats.ttest_1samp(A, -1e20, alternative="greater"), None, StudentT(19), "greater"),
    "t tuple": (weightstats.ttest_ind(A, B, alternative="smaller"), None, StudentT(38), "less"),
    "logit z": (LOGIT.t_test(BOTH), None, Z, "two-sided"),
    "ranksums": (stats.ranksums(A, B, alternative="less"), None, Z, "less"),
    "z tuple": (weightstats.ztest(B, A), None, Z, "two-sided"),
    "proportions": (proportion.test_proportions_2indep(20, 35, 10, 30, alternative="larger"), None, Z, "greater"),
    "ordinal": (sm.stats.Table(TABLE).test_ordinal_association(), None, Z, "two-sided"),
}


@pytest.mark.parametrize("name", READABLE)
def test_finds_the_distribution_and_side(name):
    theirs, df, model, side = READABLE[name]
    ours = from_result(theirs, df, gamma=10)
    assert (ours.design.model, ours.design.alternative) == (model, side)
    pvalue = theirs[1] if isinstance(theirs, tuple) else getattr(theirs, "pvalues", None)
    assert_allclose(ours.pvalue, theirs.pvalue if pvalue is None else pvalue, 1e-9, 1e-15)
    assert_array_equal(ours.log_bf, model.design(gamma=10, alternative=side).log_bf(ours.statistic))


def test_the_same_as_from_the_statistic():
    assert_allclose(from_result(stats.chi2_contingency(TABLE)).log_bf, 1.2589422697961095, 1e-13)  # mpmath
    assert from_result(OLS.t_test("PSI = 0")).bf == pytest.approx(umpbt.from_t(OLS.tvalues["PSI"], df=28).bf)
    f = OLS.wald_test(BOTH, scalar=True)
    assert from_result(f).bf == umpbt.from_f(f.statistic, dfn=2, dfd=28).bf
    assert type(from_result(OLS.wald_test(BOTH, scalar=False)).bf) is np.float64


@pytest.mark.parametrize("fit", [LOGIT, OLS])
def test_terms_whose_numbers_are_wrapped_in_arrays(fit):
    assert_allclose(from_result(fit.wald_test_terms(scalar=False)).pvalue, fit.pvalues, 1e-9)


def test_a_missing_test_among_others():
    result = from_result(stats.ttest_1samp([B, np.full(20, np.nan)], 0, axis=1), alpha=[[0.05], [0.01]])
    assert_array_equal(np.isnan(result.log_pvalue), [[False, True]] * 2)


@pytest.mark.parametrize(
    ("result", "df", "message"),
    [
        (stats.chisquare([15, 12, 5]), None, "pass df"),
        (PROPORTIONS, None, "does not give its degrees of freedom"),
        (stats.chisquare([15, 12, 5]), 3, "df is wrong"),
        (stats.chi2_contingency(TABLE), 5, "df is wrong"),
        (stats.f_oneway(A, B, C), None, r"df=\(dfn, dfd\)"),
        (stats.f_oneway(A, B, C), 2, r"df=\(dfn, dfd\)"),
        (OLS.wald_test(BOTH, scalar=True), 2, "F statistic"),
        (OLS.compare_f_test(SMALL_OLS), None, r"df=\(dfn, dfd\)"),
        (stats.pearsonr(A, B), None, "No other statistic"),
        (stats.mannwhitneyu(A, B), 1, "another kind of statistic"),
        (stats.fisher_exact(TABLE[:2, :2]), 1, "another kind of statistic"),
        # These p-values would fit a z or χ² statistic by accident.
        (tuple(stats.chisquare([6, 10])), None, "not clearly a z test"),
        ((3000, 0.0), None, "not clearly a z test"),
        ((10, 1.0), None, "not clearly a z test"),
        ((5000, 0.0, 2), None, "from_chi2"),
        (([1, 2], 0.5), 1, "2 statistics"),
    ],
)
def test_refuses_what_it_cannot_confirm(result, df, message):
    with pytest.raises(ValueError, match=message):
        from_result(result, df)


@pytest.mark.parametrize("result", [3.2, None, OLS, stats.linregress(A, B)])
def test_refuses_what_is_no_test(result):
    with pytest.raises(TypeError, match="statistic and a pvalue"):
        from_result(result)


def test_hostile_numbers():
    for statistic, pvalue in zip(*hostile.grid(2), strict=True):
        theirs = SimpleNamespace(statistic=statistic, pvalue=pvalue, dof=2)
        if np.isnan(statistic) or (statistic >= 0 and abs(stats.chi2.sf(statistic, 2) - pvalue) < 1e-15):
            assert_array_equal(from_result(theirs).log_bf, umpbt.from_chi2(statistic, 2).log_bf)
        else:
            with pytest.raises(ValueError, match="p-value"):
                from_result(theirs)
    for statistics in (*hostile.layouts([1, 9]).values(), np.array([])):
        theirs = SimpleNamespace(statistic=statistics, pvalue=np.exp(-statistics / 2), dof=2)
        assert_array_equal(from_result(theirs).statistic, statistics)
