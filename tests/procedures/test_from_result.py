"""Reading SciPy's, statsmodels' and pingouin's test results."""

from types import SimpleNamespace

import hostile
import numpy as np
import pandas as pd
import pingouin as pg
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from published import CANCER
from scipy import stats
from statsmodels.stats import contingency_tables, oneway, proportion, weightstats

import umpbt
from umpbt import ChiSquared, FisherF, StudentT, from_result

pytestmark = pytest.mark.filterwarnings("ignore:The inplace keyword")  # pingouin's use of pandas

A, B, C = np.random.default_rng(5).normal([[0], [0.6], [0.2]], size=(3, 20))
SPECTOR = sm.datasets.spector.load_pandas().data
OLS, SMALL_OLS = (smf.ols(formula, SPECTOR).fit() for formula in ("GRADE ~ GPA + TUCE + PSI", "GRADE ~ GPA"))
LOGIT = smf.logit("GRADE ~ GPA + TUCE + PSI", SPECTOR).fit(disp=False)
BOTH = "TUCE = 0, PSI = 0"

WELCH = oneway.anova_oneway([A, B, C])

# Results with the df that a caller may give. The survey has those that need none.
READABLE = {
    "chisquare": (stats.chisquare(CANCER), 3, ChiSquared(3), "greater"),
    "perfect fit": (stats.chisquare([5, 5, 5]), 2, ChiSquared(2), "greater"),
    "underflowed": (stats.chisquare([9000, 5, 5]), 2, ChiSquared(2), "greater"),
    "float32": (stats.kruskal(*np.float32([A, B, C])), 2, ChiSquared(2), "greater"),
    "combine_pvalues": (stats.combine_pvalues([0.1, 0.02]), 4, ChiSquared(4), "greater"),
    "1 - cdf": (sm.stats.Table(CANCER * 6).test_nominal_association(), 6, ChiSquared(6), "greater"),
    "mcnemar": (contingency_tables.mcnemar(CANCER[:2, :2], exact=False), 1, ChiSquared(1), "greater"),
    "compare_f_test": (OLS.compare_f_test(SMALL_OLS), (2, 28), FisherF(2, 28), "greater"),
    "f_oneway": (stats.f_oneway(A, B, C), (2, 57), FisherF(2, 57), "greater"),
    "f_oneway, dfn": (stats.f_oneway(A, B, C), 2, FisherF(2, 57), "greater"),
    "Welch": ((WELCH.statistic, WELCH.pvalue), WELCH.df, FisherF(*WELCH.df), "greater"),
    "t tuple": (weightstats.ttest_ind(A, B, alternative="smaller")[:2], 38, StudentT(38), "less"),
    "spearmanr": (stats.spearmanr(range(4), [0, 1, 3, 2]), 2, StudentT(2), "two-sided"),
}


@pytest.mark.parametrize("name", READABLE)
def test_finds_the_distribution_and_side(name):
    theirs, df, model, side = READABLE[name]
    ours = from_result(theirs, df, gamma=10)
    assert (ours.design.model, ours.design.alternative) == (model, side)
    pvalue = theirs[1] if isinstance(theirs, tuple) else theirs.pvalue
    assert_allclose(ours.pvalue, pvalue, 1e-5 if name == "float32" else 1e-9, 1e-15)
    assert_array_equal(ours.log_bf, model.design(gamma=10, alternative=side).log_bf(ours.statistic))


def test_the_same_as_from_the_statistic():
    assert_allclose(from_result(stats.chi2_contingency(CANCER)).log_bf, 1.2589422697961095, 1e-13)  # mpmath
    assert from_result(OLS.t_test("PSI = 0")).bf == pytest.approx(umpbt.from_t(OLS.tvalues["PSI"], df=28).bf)
    f = OLS.wald_test(BOTH, scalar=True)
    assert from_result(f).bf == umpbt.from_f(f.statistic, dfn=2, dfd=28).bf
    assert type(from_result(OLS.wald_test(BOTH, scalar=False)).bf) is np.float64


@pytest.mark.parametrize("fit", [LOGIT, OLS])
def test_terms_whose_numbers_are_wrapped_in_arrays(fit):
    assert_allclose(from_result(fit.wald_test_terms(scalar=False)).pvalue, fit.pvalues, 1e-9)


def test_a_correlation_is_its_slopes_t():
    slope = sm.OLS(B, sm.add_constant(A)).fit().tvalues[1]
    for theirs in (stats.pearsonr(A, B), stats.linregress(A, B), tuple(stats.pearsonr(A, B))):
        assert_allclose(from_result(theirs).statistic, slope, 1e-12)


def test_coefficients_and_terms_keep_their_names():
    arrays = sm.OLS(B, sm.add_constant(A)).fit()
    mixed = smf.mixedlm("I(TUCE + 9 * PSI) ~ GPA", SPECTOR, groups="PSI").fit()
    for theirs, names in [
        (OLS, ["Intercept", "GPA", "TUCE", "PSI"]),
        (arrays, ["const", "x1"]),
        (mixed, ["Intercept", "GPA"]),
        (sm.MixedLM(mixed.model.endog, mixed.model.exog, mixed.model.groups).fit(), ["const", "x1"]),
        (sm.stats.anova_lm(OLS), ["GPA", "TUCE", "PSI", "Residual"]),
        (LOGIT.wald_test_terms(scalar=True), ["Intercept", "GPA", "TUCE", "PSI"]),
        (pg.anova(SPECTOR, "GPA", "PSI", detailed=True), ["PSI", "Within"]),
    ]:
        assert list(from_result(theirs).to_frame().index) == names


def test_labelled_arguments_follow_the_names():
    alpha = pd.Series({"PSI": 0.05, "TUCE": 0.05, "GPA": 0.001, "Intercept": 0.01})
    assert_array_equal(from_result(OLS, alpha=alpha).reject, OLS.pvalues <= alpha[OLS.pvalues.index])
    terms = sm.stats.anova_lm(smf.ols("GPA ~ TUCE + PSI", SPECTOR).fit())
    assert_allclose(from_result(terms, df=(terms["df"][::-1], 29)).pvalue, terms["PR(>F)"])
    choices = smf.mnlogit("I(GRADE + PSI) ~ GPA", SPECTOR).fit(disp=False)
    assert_allclose(from_result(choices)["GPA"].pvalue, choices.pvalues.loc["GPA"])


def test_repeated_measures_take_the_corrected_pvalue():
    theirs = pg.rm_anova(pd.DataFrame({"a": A, "b": 3 * B, "c": C}), correction=True)
    assert_allclose(from_result(theirs).pvalue, theirs["p_GG_corr"], 1e-10)


@given(st.integers(1, 60), st.integers(3, 5000), st.floats(-40, -0.1))
def test_infers_whole_degrees_of_freedom(dfn, dfd, log_pvalue):
    for theirs, model in [(stats.chi2(dfd), ChiSquared(dfd)), (stats.f(dfn, dfd), FisherF(dfn, dfd))]:
        statistic = theirs.isf(max(np.exp(log_pvalue), 1e-12)) * 1.0123456789
        assert from_result((statistic, theirs.sf(statistic))).design.model == model


class TestSparseTables:
    """The likelihood-ratio statistic of [[2, 1], [1, 996]] is 21, and Pearson's 443."""

    SPARSE = np.array([[2, 1], [1, 996]])

    def test_every_result_that_shows_its_counts_is_refused(self):
        rows = pd.DataFrame(np.argwhere(self.SPARSE).repeat(self.SPARSE.ravel(), axis=0), columns=["a", "b"])
        with pytest.warns(UserWarning, match="Low count"):
            pingouins = pg.chi2_independence(rows, "a", "b")
        for theirs in [
            stats.chi2_contingency(self.SPARSE),
            stats.chi2_contingency(self.SPARSE, correction=False),
            tuple(stats.chi2_contingency(self.SPARSE)),
            stats.chi2_contingency([[2, 1, 0], [1, 500, 496]]),
            stats.chi2_contingency([self.SPARSE, self.SPARSE]),
            proportion.proportions_chisquare(self.SPARSE[:, 0], self.SPARSE.sum(1)),
            stats.median_test([1, 1, 0], [1] + [0] * 996),
            pingouins,
            pingouins[2],
        ]:
            with pytest.raises(ValueError, match="contingency_test"):
                from_result(theirs)

    @pytest.mark.parametrize("shape", [(2, 2), (2, 3), (4, 3)])
    def test_no_sparse_table_passes(self, shape, rng):
        outcomes = set()
        for _ in range(300):
            table = rng.poisson(rng.lognormal(2, rng.uniform(0, 2), shape))
            if table.sum(0).all() and table.sum(1).all():
                sparse = bool(umpbt.contingency_test(table).sparse)
                try:
                    refused = not from_result(stats.chi2_contingency(table, correction=False)).pvalue >= 0
                except ValueError:
                    refused = True
                outcomes.add((sparse, refused))
        # Only a 2×2 table can be worked out from its statistic.
        assert outcomes == {(False, False), (True, True), (False, shape != (2, 2))}

    @pytest.mark.parametrize("table", [CANCER, [[3, 1], [1, 3]], [[8, 2], [1, 5]], [[900, 50, 50], [50, 500, 450]]])
    def test_ordinary_tables_pass(self, table):
        theirs = stats.chi2_contingency(table)
        assert from_result(theirs).statistic == theirs.statistic


def test_a_missing_test_needs_no_df():
    for test in (stats.kruskal, stats.f_oneway, stats.ranksums, stats.spearmanr, stats.linregress):
        assert np.isnan(from_result(test(A, B * np.nan)).log_bf)


def test_a_missing_test_among_others():
    result = from_result(stats.ttest_1samp([B, np.full(20, np.nan)], 0, axis=1), alpha=[[0.05], [0.01]])
    assert_array_equal(np.isnan(result.log_pvalue), [[False, True]] * 2)


@pytest.mark.parametrize(
    ("result", "df", "message"),
    [
        (stats.chisquare([300, 100, 100]), 20, "df is wrong"),
        (stats.chisquare([9000, 100, 100]), 14000, "df is wrong"),
        (contingency_tables.mcnemar([[5, 100], [400, 5]]), 1, "exact"),
        (contingency_tables.mcnemar([[5, 100], [4000, 5]]), 1, "binomial_test"),
        (stats.chisquare([15, 12, 5]), 3, "df is wrong"),
        (stats.chi2_contingency(CANCER), 5, "df is wrong"),
        (stats.f_oneway(A, B, C), (2, 50), "df is wrong"),
        (stats.f_oneway(A, B, C), 3, r"df=\(dfn, dfd\)"),
        (stats.mannwhitneyu(A, B), 1, "from_pvalue"),
        (stats.fisher_exact(CANCER[:2, :2]), 1, "exact"),
        (LOGIT.model.fit_regularized(alpha=0.1, disp=False), None, "regularised"),
        # These p-values would fit a z or χ² statistic by accident.
        (tuple(stats.chisquare([6, 10])), None, "more than one distribution"),
        ((3000, 0.0), None, "more than one distribution"),
        ((10, 1.0), None, "more than one distribution"),
        ((0, 0.5), None, "more than one distribution"),
        ((5000, 0.0, 2), None, "from_chi2"),
        (([1, 2], 0.5), 1, "2 statistics"),
    ],
)
def test_refuses_what_it_cannot_confirm(result, df, message):
    with pytest.raises(ValueError, match=message):
        from_result(result, df)


@pytest.mark.parametrize("result", [3.2, None, A, SPECTOR, SPECTOR["GPA"], OLS.model])
def test_refuses_what_is_no_test(result):
    with pytest.raises(TypeError, match="statistic and a pvalue"):
        from_result(result)


def test_hostile_numbers():
    for statistic, pvalue in zip(*hostile.grid(2), strict=True):
        theirs = SimpleNamespace(statistic=statistic, pvalue=pvalue, dof=2)
        if np.isnan(pvalue):
            assert np.isnan(from_result(theirs).log_bf)
        elif statistic >= 0 and np.isclose(stats.chi2.sf(statistic, 2), pvalue, 1e-5, 1e-15 if pvalue == 0 else 1e-290):
            assert_array_equal(from_result(theirs).log_bf, umpbt.from_chi2(statistic, 2).log_bf)
        else:
            with pytest.raises(ValueError, match="p-value"):
                from_result(theirs)
    for statistics in (*hostile.layouts([1, 9]).values(), np.array([])):
        theirs = SimpleNamespace(statistic=statistics, pvalue=np.exp(-statistics / 2), dof=2)
        assert_array_equal(from_result(theirs).statistic, statistics)
