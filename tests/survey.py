"""Common results of SciPy, statsmodels and pingouin, and what `from_result` should make of each.

Every entry is a function of a `Data`. The degrees of freedom are the textbooks', for the sizes of those data.
"""

from functools import cached_property

import numpy as np
import pandas as pd
import pingouin as pg
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats import contingency_tables as tables
from statsmodels.stats import diagnostic, meta_analysis, multivariate, nonparametric, oneway, proportion, rates
from statsmodels.stats import weightstats as weighted
from statsmodels.tsa import stattools

from umpbt import Binomial, ChiSquared, FisherF, NormalMean, StudentT

Z, BOTH = NormalMean(), "two-sided"
PERMUTE = {"n_resamples": 99, "rng": 0}


class Data:
    """Three samples of n, whose means differ by `effect`, and fits and tables to go with them."""

    def __init__(self, seed, effect=0.5, n=20):
        rng = np.random.default_rng(seed)
        self.n = n
        self.a, self.b, self.c = self.samples = rng.normal([[0], [effect], [effect / 3]], size=(3, n))
        self.near = effect * self.a + rng.normal(size=n)
        self.table = rng.poisson(200 + 60 * effect * np.eye(3))
        self.square = self.table[:2, :2] + [[0, round(40 * effect)], [0, 0]]
        self.small = rng.integers(1, n // 2 + 2, (2, 2))
        self.long = pd.DataFrame(
            {"y": self.samples.ravel(), "g": np.repeat(list("abc"), n), "s": np.tile(np.arange(n), 3)}
            | {"x": rng.normal(size=3 * n), "k": rng.integers(0, 2, 3 * n), "m": rng.integers(0, 2, 3 * n)}
        ).assign(h=lambda frame: frame["s"] % 2)

    @cached_property
    def ols(self):
        return smf.ols("y ~ g + x", self.long).fit()

    @cached_property
    def less(self):
        return smf.ols("y ~ x", self.long).fit()

    @cached_property
    def logit(self):
        return smf.logit("k ~ g + x", self.long).fit(disp=False)

    @cached_property
    def var(self):
        return sm.tsa.VAR(self.samples[:2].T).fit(1)

    @property
    def strata(self):
        return tables.StratifiedTable([self.square, self.table[1:, 1:]])


def welch(d):
    """Welch and Satterthwaite's df, for two samples of equal size."""
    variances = d.samples[:2].var(axis=1)
    return StudentT((d.n - 1) * variances.sum() ** 2 / (variances**2).sum())


def sided(name, test, model, sides=("two-sided", "greater", "less")):
    return {
        f"{name}, {side}": (lambda d, theirs=theirs: test(d, theirs), model, side)
        for theirs, side in zip(sides, ("two-sided", "greater", "less"), strict=True)
    }


LARGER = ("two-sided", "larger", "smaller")
NAN = np.nan

# Each gives the result, and then the model, or a class if the df depend on the data, and the side if it has two.
# NaN stands for the df of an empty row.
READ = {
    # SciPy
    **sided("ttest_ind", lambda d, side: stats.ttest_ind(d.a, d.b, alternative=side), StudentT(38)),
    "ttest_ind, Welch": (lambda d: stats.ttest_ind(d.a, d.b, equal_var=False), welch, BOTH),
    "ttest_ind, trimmed": (lambda d: stats.ttest_ind(d.a, d.b, trim=0.2), StudentT(22), BOTH),
    "ttest_rel": (lambda d: stats.ttest_rel(d.a, d.b), StudentT(19), BOTH),
    "ttest_1samp, array": (lambda d: stats.ttest_1samp(d.samples, 0, axis=1), StudentT(19), BOTH),
    "ttest_1samp, p = 0": (lambda d: stats.ttest_1samp(d.a, -1e20, alternative="greater"), StudentT(19), "greater"),
    **sided(
        "ttest_ind_from_stats",
        lambda d, side: stats.ttest_ind_from_stats(d.a[0], 1, 10, d.b[0], 2, 12, alternative=side),
        StudentT(20),
    ),
    "ttest_ind_from_stats, large": (
        lambda d: stats.ttest_ind_from_stats(0.02 + d.a[0] / 1e3, 1, 50000, 0, 1, 50000),
        StudentT(99998),
        BOTH,
    ),
    "mstats.ttest_ind": (lambda d: stats.mstats.ttest_ind(d.a, d.b), StudentT(38), BOTH),
    **sided("pearsonr", lambda d, side: stats.pearsonr(d.a, d.near, alternative=side), StudentT(18)),
    "pearsonr, array": (lambda d: stats.pearsonr(d.samples, d.near, axis=-1), StudentT(18), BOTH),
    "pearsonr, perfect": (lambda d: stats.pearsonr(d.a, 3 * d.a + 1), StudentT(18), BOTH),
    **sided("spearmanr", lambda d, side: stats.spearmanr(d.long.x, d.long.y, alternative=side), StudentT(58)),
    "spearmanr, matrix": (lambda d: stats.spearmanr(d.samples.T), StudentT(18), BOTH),
    "pointbiserialr": (lambda d: stats.pointbiserialr(d.long.k, d.long.y), StudentT(58), BOTH),
    **sided("linregress", lambda d, side: stats.linregress(d.a, d.near, alternative=side), StudentT(18)),
    **sided("binomtest", lambda d, side: stats.binomtest(d.small[0, 0] + 8, 30, 1 / 6, side), Binomial(30, 1 / 6)),
    "binomtest, a half": (lambda d: stats.binomtest(d.small[0, 0], 30), Binomial(30, 0.5), BOTH),
    "binomtest, far tail": (lambda d: stats.binomtest(d.table[0, 0], 9000, 0.005), Binomial(9000, 0.005), BOTH),
    "chisquare": (lambda d: stats.chisquare(d.table.ravel()), ChiSquared(8)),
    "chisquare, array": (lambda d: stats.chisquare(d.table), ChiSquared(2)),
    "chisquare, far tail": (lambda d: stats.chisquare([d.small[0, 0], 300, 100]), ChiSquared(2)),
    "power_divergence": (lambda d: stats.power_divergence(d.table.ravel(), lambda_=0, ddof=1), ChiSquared(7)),
    "chi2_contingency": (lambda d: stats.chi2_contingency(d.table), ChiSquared(4)),
    "chi2_contingency, Yates": (lambda d: stats.chi2_contingency(d.square), ChiSquared(1)),
    "chi2_contingency, p = 0": (lambda d: stats.chi2_contingency(d.table * 10**4), ChiSquared(4)),
    "chi2_contingency, unpacked": (lambda d: tuple(stats.chi2_contingency(d.table)), ChiSquared(4)),
    "kruskal": (lambda d: stats.kruskal(*d.samples), ChiSquared(2)),
    "friedmanchisquare": (lambda d: stats.friedmanchisquare(*d.samples, d.near), ChiSquared(3)),
    "median_test": (lambda d: stats.median_test(*d.samples), ChiSquared(2)),
    "bartlett": (lambda d: stats.bartlett(*d.samples), ChiSquared(2)),
    "fligner": (lambda d: stats.fligner(*d.samples), ChiSquared(2)),
    "alexandergovern": (lambda d: stats.alexandergovern(*d.samples), ChiSquared(2)),
    "normaltest": (lambda d: stats.normaltest(d.long.y), ChiSquared(2)),
    "jarque_bera": (lambda d: stats.jarque_bera(d.a), ChiSquared(2)),
    "epps_singleton_2samp": (lambda d: stats.epps_singleton_2samp(d.a, d.near), ChiSquared(4)),
    "combine_pvalues, Fisher": (lambda d: stats.combine_pvalues(stats.norm.sf(d.near)), ChiSquared(40)),
    "combine_pvalues, Stouffer": (lambda d: stats.combine_pvalues(stats.norm.sf(d.a), "stouffer"), Z, "greater"),
    "f_oneway": (lambda d: stats.f_oneway(*d.samples), FisherF(2, 57)),
    "f_oneway, array": (lambda d: stats.f_oneway(*d.samples.reshape(3, 5, 4)), FisherF(2, 12)),
    "f_oneway, many groups": (lambda d: stats.f_oneway(*d.samples.T), FisherF(19, 40)),
    "f_oneway, far tail": (lambda d: stats.f_oneway(d.a, d.b + 100, d.c), FisherF(2, 57)),
    "levene": (lambda d: stats.levene(*d.samples), FisherF(2, 57)),
    **sided("ranksums", lambda d, side: stats.ranksums(d.a, d.b, alternative=side), Z),
    "wilcoxon, asymptotic": (lambda d: stats.wilcoxon(d.a, d.b, method="asymptotic"), Z, BOTH),
    "mood": (lambda d: stats.mood(d.a, d.near), Z, BOTH),
    "skewtest": (lambda d: stats.skewtest(d.long.y), Z, BOTH),
    "kurtosistest": (lambda d: stats.kurtosistest(d.long.y, alternative="less"), Z, "less"),
    "logrank": (lambda d: stats.logrank(np.exp(d.a), np.exp(d.b)), Z, BOTH),
    # statsmodels' tests
    **sided("weightstats.ttest_ind", lambda d, side: weighted.ttest_ind(d.a, d.b, side), StudentT(38), LARGER),
    "weightstats.ttest_ind, Welch": (lambda d: weighted.ttest_ind(d.a, d.b, usevar="unequal"), welch, BOTH),
    "ttest_mean": (lambda d: weighted.DescrStatsW(d.samples.T).ttest_mean(), StudentT(19), BOTH),
    **sided("ztest", lambda d, side: weighted.ztest(d.a, d.c, alternative=side), Z, LARGER),
    "ztest, far tail": (lambda d: weighted.ztest(d.a, value=-4), Z, BOTH),
    "proportions_ztest": (lambda d: proportion.proportions_ztest(d.table[0, :2], [4000, 4100]), Z, BOTH),
    "proportions_chisquare": (lambda d: proportion.proportions_chisquare(d.table[0], d.table.sum(0)), ChiSquared(2)),
    **sided(
        "test_proportions_2indep",
        lambda d, side: proportion.test_proportions_2indep(d.small[0, 0], 35, 10, 30, alternative=side),
        Z,
        LARGER,
    ),
    "test_proportions_2indep, p = 0": (
        lambda d: proportion.test_proportions_2indep(120000, 10**6, 150000, 10**6, method="wald"),
        Z,
        BOTH,
    ),
    "test_poisson": (lambda d: rates.test_poisson(d.small[0, 0], 10, 0.33, method="score"), Z, BOTH),
    "test_poisson_2indep": (lambda d: rates.test_poisson_2indep(d.small[0, 0], 10, 12, 11), Z, BOTH),
    "mcnemar": (lambda d: tables.mcnemar(d.square, exact=False, correction=False), ChiSquared(1)),
    "cochrans_q": (lambda d: tables.cochrans_q(d.samples.T > 0), ChiSquared(2)),
    "test_nominal_association": (lambda d: tables.Table(d.table).test_nominal_association(), ChiSquared(4)),
    "test_nominal_association, p = 0": (lambda d: tables.Table(d.table * 99).test_nominal_association(), ChiSquared(4)),
    "test_ordinal_association": (lambda d: tables.Table(d.table).test_ordinal_association(), Z, BOTH),
    "symmetry": (lambda d: tables.SquareTable(d.table).symmetry(), ChiSquared(3)),
    "homogeneity": (lambda d: tables.SquareTable(d.table).homogeneity(), ChiSquared(2)),
    "test_null_odds": (lambda d: d.strata.test_null_odds(), ChiSquared(1)),
    "test_equal_odds": (lambda d: d.strata.test_equal_odds(), ChiSquared(1)),
    "anova_oneway": (lambda d: oneway.anova_oneway(d.samples, use_var="equal"), FisherF(2, 57)),
    "anova_oneway, Welch": (lambda d: oneway.anova_oneway(d.samples), FisherF),
    "test_scale_oneway": (lambda d: oneway.test_scale_oneway(d.samples, method="equal"), FisherF(2, 57)),
    "rank_compare_2indep": (lambda d: nonparametric.rank_compare_2indep(d.a, d.near), StudentT, BOTH),
    "rank_compare_2indep, z": (lambda d: nonparametric.rank_compare_2indep(d.a, d.near, use_t=False), Z, BOTH),
    "test_mvmean": (lambda d: multivariate.test_mvmean(d.samples.T), FisherF(3, 17)),
    "test_cov_oneway": (lambda d: multivariate.test_cov_oneway([np.cov(d.a, d.b), np.eye(2)], [20, 20]), FisherF),
    "test_homogeneity": (lambda d: meta_analysis.combine_effects(d.a, d.c**2 + 1).test_homogeneity(), ChiSquared(19)),
    "survdiff": (lambda d: sm.duration.survdiff(np.exp(d.long.y), d.long.k, d.long.g), ChiSquared(2)),
    "runstest_1samp": (lambda d: sm.stats.runstest_1samp(d.long.x), Z, BOTH),
    "stattools.jarque_bera": (lambda d: sm.stats.jarque_bera(d.a), ChiSquared(2)),
    "het_breuschpagan": (lambda d: diagnostic.het_breuschpagan(d.ols.resid, d.ols.model.exog), ChiSquared(3)),
    "het_white": (lambda d: diagnostic.het_white(d.less.resid, d.less.model.exog), ChiSquared(2)),
    "het_arch": (lambda d: diagnostic.het_arch(d.long.x, 3), ChiSquared(3)),
    "het_goldfeldquandt": (lambda d: diagnostic.het_goldfeldquandt(d.long.y, d.less.model.exog), FisherF(28, 28)),
    "acorr_breusch_godfrey": (lambda d: diagnostic.acorr_breusch_godfrey(d.ols, 2), ChiSquared(2)),
    "acorr_ljungbox": (lambda d: diagnostic.acorr_ljungbox(d.long.y, 3), ChiSquared([1, 2, 3])),
    "acorr_ljungbox, fitted": (
        lambda d: diagnostic.acorr_ljungbox(d.a, 4, model_df=2),
        ChiSquared,
        None,
        [NAN, NAN, 1, 2],
    ),
    "linear_reset": (lambda d: diagnostic.linear_reset(d.ols, use_f=True), FisherF(2, 54)),
    "linear_rainbow": (lambda d: diagnostic.linear_rainbow(d.less), FisherF(30, 28)),
    "grangercausalitytests": (
        lambda d: stattools.grangercausalitytests(d.samples[:2].T, 1)[1][0]["ssr_ftest"],
        FisherF(1, 16),
    ),
    "test_causality": (lambda d: d.var.test_causality(0, 1), FisherF(1, 32)),
    "test_whiteness": (lambda d: d.var.test_whiteness(5), ChiSquared(16)),
    # statsmodels' fits, and the tests and tables that come from them
    "OLS": (lambda d: d.ols, StudentT(56), BOTH),
    "OLS, arrays": (lambda d: sm.OLS(d.near, sm.add_constant(d.a)).fit(), StudentT(18), BOTH),
    "OLS, p = 0": (lambda d: sm.OLS(d.long.x + 1e9, np.ones(60)).fit(), StudentT(59), BOTH),
    "OLS, robust": (lambda d: smf.ols("y ~ x", d.long).fit(cov_type="HC3"), Z, BOTH),
    "OLS, clustered": (lambda d: d.ols.get_robustcov_results("cluster", groups=d.long.s), StudentT(19), BOTH),
    "Logit": (lambda d: d.logit, Z, BOTH),
    "MNLogit": (lambda d: smf.mnlogit("I(k + m) ~ x", d.long).fit(disp=False), Z, BOTH),
    "GLM": (lambda d: smf.glm("k ~ x", d.long, family=sm.families.Poisson()).fit(), Z, BOTH),
    "GEE": (lambda d: smf.gee("y ~ x", "s", d.long).fit(), Z, BOTH),
    "RLM": (lambda d: smf.rlm("y ~ x", d.long).fit(), Z, BOTH),
    "QuantReg": (lambda d: smf.quantreg("y ~ x", d.long).fit(), StudentT(58), BOTH),
    "MixedLM": (lambda d: smf.mixedlm("I(y + s) ~ x", d.long, groups="s").fit(), Z, BOTH),
    "PHReg": (lambda d: smf.phreg("np.exp(y) ~ x + k", d.long).fit(), Z, BOTH),
    "ARIMA": (lambda d: sm.tsa.ARIMA(d.long.x, order=(1, 0, 0)).fit(), Z, BOTH),
    "AutoReg": (lambda d: sm.tsa.AutoReg(d.long.x, 2).fit(), Z, BOTH),
    "VAR": (lambda d: d.var, Z, BOTH),
    "get_margeff": (lambda d: d.logit.get_margeff(), Z, BOTH),
    "summary2's table": (lambda d: d.ols.summary2().tables[1], StudentT(56), BOTH),
    "t_test": (lambda d: d.ols.t_test("x = 0"), StudentT(56), BOTH),
    "t_test, z": (lambda d: d.logit.t_test("x = 0, Intercept = 0"), Z, BOTH),
    "t_test_pairwise": (lambda d: d.ols.t_test_pairwise("g"), StudentT(56), BOTH),
    "f_test": (lambda d: d.ols.f_test("x = 0, Intercept = 0"), FisherF(2, 56)),
    "wald_test": (lambda d: d.logit.wald_test("x = 0, Intercept = 0", scalar=True), ChiSquared(2)),
    "wald_test_terms, F": (lambda d: d.ols.wald_test_terms(scalar=True), FisherF([1, 2, 1], 56)),
    "wald_test_terms, χ²": (lambda d: d.logit.wald_test_terms(scalar=True), ChiSquared([1, 2, 1])),
    "score_test": (lambda d: smf.glm("y ~ x", d.long).fit().score_test(d.ols.model.exog[:, 1:3]), ChiSquared(2)),
    "compare_f_test": (lambda d: d.ols.compare_f_test(d.less), FisherF(2, 56)),
    "compare_lr_test": (lambda d: d.ols.compare_lr_test(d.less), ChiSquared(2)),
    "anova_lm": (lambda d: sm.stats.anova_lm(d.ols), FisherF([2, 1, 56], 56)),
    "anova_lm, type 3": (lambda d: sm.stats.anova_lm(d.ols, typ=3), FisherF([1, 2, 1, 56], 56)),
    "anova_lm, no residuals": (lambda d: sm.stats.anova_lm(d.ols, typ=2)[:-1], FisherF([2, 1], 56)),
    "anova_lm, one row": (lambda d: sm.stats.anova_lm(d.ols, typ=2).loc["g"], FisherF(2, 56)),
    "anova_lm, two fits": (lambda d: sm.stats.anova_lm(d.less, d.ols), FisherF, None, [NAN, 2], [NAN, 56]),
    "AnovaRM": (lambda d: sm.stats.AnovaRM(d.long, "y", "s", ["g"]).fit(), FisherF(2, 38)),
    "MANOVA's table": (lambda d: sm.MANOVA.from_formula("y + x ~ h", d.long).mv_test()["h"]["stat"], FisherF(2, 57)),
    # pingouin
    **sided("pg.ttest", lambda d, side: pg.ttest(d.a, d.b, alternative=side), StudentT(38)),
    "pg.ttest, Welch": (lambda d: pg.ttest(d.a, d.b, correction=True), welch, BOTH),
    "pg.pairwise_tests": (lambda d: pg.pairwise_tests(d.long, "y", "g", padjust="holm"), StudentT(38), BOTH),
    **sided("pg.corr", lambda d, side: pg.corr(d.a, d.near, alternative=side), StudentT(18)),
    "pg.corr, Spearman": (lambda d: pg.corr(d.long.x, d.long.y, method="spearman"), StudentT(58), BOTH),
    "pg.partial_corr": (lambda d: pg.partial_corr(d.long, "x", "y", "k"), StudentT(57), BOTH),
    "pg.pairwise_corr": (
        lambda d: pg.pairwise_corr(d.long[["x", "y", "s"]].assign(s=d.long.s[5:])),
        StudentT([58, 53, 53]),
        BOTH,
    ),
    "pg.rm_corr": (lambda d: pg.rm_corr(d.long, "x", "y", "s"), StudentT(39), BOTH),
    "pg.anova": (lambda d: pg.anova(d.long, "y", "g"), FisherF(2, 57)),
    "pg.anova, detailed": (lambda d: pg.anova(d.long, "y", "g", detailed=True), FisherF([2, 57], 57)),
    "pg.anova, two-way": (lambda d: pg.anova(d.long, "y", ["g", "h"]), FisherF([2, 1, 2, 54], 54)),
    "pg.welch_anova": (lambda d: pg.welch_anova(d.long, "y", "g"), FisherF),
    "pg.ancova": (lambda d: pg.ancova(d.long, "y", "g", "x"), FisherF([2, 1, 56], 56)),
    "pg.rm_anova": (lambda d: pg.rm_anova(d.long, "y", "g", "s", correction=False), FisherF(2, 38)),
    "pg.rm_anova, corrected": (lambda d: pg.rm_anova(d.long, "y", "g", "s", correction=True, detailed=True), FisherF),
    "pg.mixed_anova": (lambda d: pg.mixed_anova(d.long, "y", "g", "s", "h", correction=True), FisherF),
    "pg.intraclass_corr": (lambda d: pg.intraclass_corr(d.long, "s", "g", "y"), FisherF(19, [40, 38, 38] * 2)),
    "pg.multivariate_ttest": (lambda d: pg.multivariate_ttest(d.samples.T), FisherF(3, 17)),
    "pg.homoscedasticity": (lambda d: pg.homoscedasticity(d.long, "y", "g"), FisherF(2, 57)),
    "pg.homoscedasticity, Bartlett": (lambda d: pg.homoscedasticity(d.long, "y", "g", "bartlett"), ChiSquared(2)),
    "pg.kruskal": (lambda d: pg.kruskal(d.long, "y", "g"), ChiSquared(2)),
    "pg.friedman": (lambda d: pg.friedman(d.long, "y", "g", "s"), ChiSquared(2)),
    "pg.cochran": (lambda d: pg.cochran(d.long, "k", "g", "s"), ChiSquared(2)),
    "pg.box_m": (lambda d: pg.box_m(d.long, ["x", "y"], "g"), ChiSquared(6)),
    "pg.sphericity": (lambda d: pg.sphericity(d.long, "y", "g", "s"), ChiSquared(2)),
    "pg.chi2_independence": (lambda d: pg.chi2_independence(d.long, "g", "k"), ChiSquared(2)),
    "pg.chi2_mcnemar": (lambda d: pg.chi2_mcnemar(d.long, "k", "m"), ChiSquared(1)),
    "pg.linear_regression": (lambda d: pg.linear_regression(d.long[["x", "k"]], d.long.y), StudentT(57), BOTH),
    "pg.logistic_regression": (lambda d: pg.logistic_regression(d.long[["x"]], d.long.k), Z, BOTH),
}

# Tests of the four kinds whose results do not hold enough, and what the error should say.
TOO_LITTLE = {
    "f_oneway, Welch": (lambda d: stats.f_oneway(*d.samples, equal_var=False), r"df=\(dfn, dfd\)"),
    "ttest_ind_from_stats, Welch": (lambda d: stats.ttest_ind_from_stats(d.a[0], 1, 10, 0, 2, 12, False), "Welch"),
    "brunnermunzel": (lambda d: stats.brunnermunzel(d.a, d.near), "from_pvalue"),
    "chisquare, p = 0": (lambda d: stats.chisquare([9000, 10, 10]), "from_chi2"),
    "f_oneway, p = 0": (lambda d: stats.f_oneway(*np.tile([d.a, d.b + 9, d.c], 50)), "from_f"),
    "ranksums, p = 0": (lambda d: stats.ranksums(np.arange(2000), np.arange(2000) + 1e4), "from_z"),
    "ztest, p = 0": (lambda d: weighted.ztest(d.a, value=100), "from_z"),
    "linregress, p = 0": (lambda d: stats.linregress(np.tile(d.a, 50), np.tile(9 * d.a + d.b, 50)), "from_t"),
    "binomtest, p = 1": (lambda d: stats.binomtest(5, 10), r"binomial_test\(5, 10, p0"),
}

# Other kinds of test, and the function that the error should name.
OTHER = {
    "mannwhitneyu": (lambda d: stats.mannwhitneyu(d.a, d.b), "from_pvalue"),
    "wilcoxon": (lambda d: stats.wilcoxon(d.a, d.b), "from_pvalue"),
    "ansari": (lambda d: stats.ansari(d.a, d.b), "from_pvalue"),
    "kendalltau": (lambda d: stats.kendalltau(d.a, d.near), "from_pvalue"),
    "kendalltau, asymptotic": (lambda d: stats.kendalltau(d.a, d.near, method="asymptotic"), "from_pvalue"),
    "somersd": (lambda d: stats.somersd(d.table), "from_pvalue"),
    "chatterjeexi": (lambda d: stats.chatterjeexi(d.a, d.near), "from_pvalue"),
    "page_trend_test": (lambda d: stats.page_trend_test(d.samples.T), "from_pvalue"),
    "shapiro": (lambda d: stats.shapiro(d.a), "from_pvalue"),
    "ks_2samp": (lambda d: stats.ks_2samp(d.a, d.b), "from_pvalue"),
    "cramervonmises": (lambda d: stats.cramervonmises(d.a, "norm"), "from_pvalue"),
    "anderson_ksamp": (lambda d: stats.anderson_ksamp(d.samples), "from_pvalue"),
    "permutation_test": (
        lambda d: stats.permutation_test((d.a,), np.mean, permutation_type="samples", **PERMUTE),
        "from_pvalue",
    ),
    "ttest_ind, permuted": (
        lambda d: stats.ttest_ind(d.a, d.b, method=stats.PermutationMethod(**PERMUTE)),
        "from_pvalue",
    ),
    "pearsonr, permuted": (
        lambda d: stats.pearsonr(d.a, d.b, method=stats.PermutationMethod(**PERMUTE)),
        "from_pvalue",
    ),
    "fisher_exact": (lambda d: stats.fisher_exact(d.small), "fisher_test"),
    "barnard_exact": (lambda d: stats.barnard_exact(d.small), "fisher_test"),
    "boschloo_exact": (lambda d: stats.boschloo_exact(d.small), "fisher_test"),
    "odds_ratio": (lambda d: stats.contingency.odds_ratio(d.small), "fisher_test"),
    "quantile_test": (lambda d: stats.quantile_test(d.a), "binomial_test"),
    "poisson_means_test": (lambda d: stats.poisson_means_test(d.small[0, 0], 10, 9, 11), "from_pvalue"),
    "tukey_hsd": (lambda d: stats.tukey_hsd(*d.samples), "from_t"),
    "dunnett": (lambda d: stats.dunnett(d.a, d.b, control=d.c), "from_t"),
    "mcnemar, exact": (lambda d: tables.mcnemar(d.small), "binomial_test"),
    "mcnemar, exact, far tail": (lambda d: tables.mcnemar([[5, 100], [400, 5]]), "binomial_test"),
    "mcnemar, exact, p = 0": (lambda d: tables.mcnemar([[5, 100], [4000, 5]]), "binomial_test"),
    "test_poisson, exact": (lambda d: rates.test_poisson(5, 10, 0.3, method="exact-c"), "poisson_test"),
    "test_poisson_2indep, exact": (
        lambda d: rates.test_poisson_2indep(5, 10, 9, 9, method="exact-cond"),
        "binomial_test",
    ),
    "pairwise_tukeyhsd": (lambda d: sm.stats.multicomp.pairwise_tukeyhsd(d.long.y, d.long.g), "from_t"),
    "ttost_ind": (lambda d: weighted.ttost_ind(d.a, d.b, -1, 1), r"from_result on result\[1\]"),
    "tost_proportions_2indep": (lambda d: proportion.tost_proportions_2indep(20, 35, 10, 30, -0.5, 0.5), "from_z"),
    "lilliefors": (lambda d: diagnostic.lilliefors(d.a), "from_pvalue"),
    "normal_ad": (lambda d: diagnostic.normal_ad(d.a), "from_pvalue"),
    "adfuller": (lambda d: stattools.adfuller(d.long.x.cumsum()), "from_pvalue"),
    "kpss": (lambda d: stattools.kpss(d.long.x), "from_pvalue"),
    "coint": (lambda d: stattools.coint(d.a, d.b), "from_pvalue"),
    "MANOVA": (lambda d: sm.MANOVA.from_formula("y + x ~ g", d.long).mv_test(), r"from_result\(result\[term\]"),
    "pg.mwu": (lambda d: pg.mwu(d.a, d.b), "from_pvalue"),
    "pg.wilcoxon": (lambda d: pg.wilcoxon(d.a, d.b), "from_pvalue"),
    "pg.corr, Kendall": (lambda d: pg.corr(d.a, d.near, method="kendall"), "from_pvalue"),
    "pg.pairwise_tukey": (lambda d: pg.pairwise_tukey(d.long, "y", "g"), "from_t"),
    "pg.pairwise_gameshowell": (lambda d: pg.pairwise_gameshowell(d.long, "y", "g"), "from_t"),
    "pg.normality": (lambda d: pg.normality(d.a), "from_pvalue"),
    "pg.tost": (lambda d: pg.tost(d.a, d.b), "from_t"),
}
