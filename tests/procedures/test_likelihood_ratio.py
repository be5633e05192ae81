"""The likelihood-ratio test."""

from types import SimpleNamespace

import hostile
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose, assert_array_equal

from umpbt import likelihood_ratio_test

SPECTOR = sm.datasets.spector.load_pandas().data
FULL, REDUCED = "GRADE ~ GPA + TUCE + PSI", "GRADE ~ GPA"
# statsmodels' state space models call numpy.require in a way that NumPy 2.6 deprecates.
IGNORE_STATSMODELS_REQUIRE = pytest.mark.filterwarnings("ignore:Passing several requirements:DeprecationWarning")


def logit(formula, data=SPECTOR):
    return smf.logit(formula, data).fit(disp=False)


@pytest.fixture(scope="module")
def clusters():
    rng = np.random.default_rng(3)
    group, x = np.repeat(np.arange(15), 8), rng.normal(size=120)
    y = rng.normal(size=15)[group] + (1 + rng.normal(size=15)[group]) * x + rng.normal(size=120)
    return pd.DataFrame({"group": group, "x": x, "y": y, "count": rng.negative_binomial(2, 0.3, 120)})


class TestLikelihoodRatio:
    def test_log_likelihoods(self):
        result = likelihood_ratio_test([-100, np.nan, -104, -1], [-104, -104, -104 + 1e-12, -np.inf], 2)
        assert_array_equal(result.statistic, [8, np.nan, 0, np.inf])
        assert_allclose(result.log_bf[0], 1.9946206000937636, 1e-13)  # mpmath

    @pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
    def test_agrees_with_statsmodels_despite_collinearity(self):
        full, reduced = smf.ols(FULL + " + I(2 * PSI)", SPECTOR).fit(), smf.ols(REDUCED + " - 1", SPECTOR).fit()
        result = likelihood_ratio_test(full, reduced)
        assert_allclose([result.statistic, result.pvalue, result.df], tuple(full.compare_lr_test(reduced)))

    @IGNORE_STATSMODELS_REQUIRE
    def test_counts_every_kind_of_parameter(self, clusters):
        def mixed(random):
            return smf.mixedlm("y ~ x", clusters, groups="group", re_formula=random).fit(reml=False)

        glm = smf.glm(FULL, SPECTOR, family=sm.families.Binomial())
        negative_binomial = smf.negativebinomial("count ~ x", clusters).fit(disp=False)
        series = np.random.default_rng(1).normal(size=(60, 4))
        pairs = [
            (sm.tsa.VAR(series).fit(2), sm.tsa.VAR(series[1:]).fit(1), 16),
            (mixed("~x"), mixed("~1"), 2),
            (negative_binomial, smf.poisson("count ~ x", clusters).fit(disp=False), 1),
            (glm.fit(), glm.fit_constrained("TUCE = 0, PSI = 0"), 2),
            (*(sm.tsa.ARIMA(clusters["y"], order=(lags, 0, 0)).fit() for lags in (3, 1)), 2),
            (
                sm.PHReg(SPECTOR["TUCE"], SPECTOR[["GPA", "PSI"]]).fit(),
                sm.PHReg(SPECTOR["TUCE"], SPECTOR[["GPA"]]).fit(),
                1,
            ),
            (SimpleNamespace(llf=-3, nobs=9, df_model=4), SimpleNamespace(llf=-5, nobs=9, df_model=1), 3),
        ]
        for full, reduced, df in pairs:
            result = likelihood_ratio_test(full, reduced)
            assert (result.statistic, result.df) == (2 * (full.llf - reduced.llf), df)

    def test_refuses_models_that_cannot_be_compared(self, clusters):
        reml = [smf.mixedlm(formula, clusters, groups="group").fit() for formula in ("y ~ x", "y ~ 1")]
        gee = [smf.gee(formula, "group", clusters).fit() for formula in ("y ~ x", "y ~ 1")]
        robust = [smf.rlm(formula, clusters).fit() for formula in ("y ~ x", "y ~ 1")]
        for models, message in [
            ((logit(REDUCED), logit(FULL)), "swapped"),
            ((logit(FULL, SPECTOR[1:]), logit(REDUCED)), "31 rows and reduced to 32"),
            ((logit(FULL), logit("PSI ~ GPA")), "different responses"),
            ((logit(REDUCED), logit("GRADE ~ PSI")), "do not differ in df"),
            (reml, "REML"),
            (gee, "estimating equations"),
            (robust, "no log-likelihood"),
        ]:
            with pytest.raises(ValueError, match=message):
                likelihood_ratio_test(*models)
        with pytest.raises(TypeError, match="one of each"):
            likelihood_ratio_test(logit(FULL), -20, 2)

    @IGNORE_STATSMODELS_REQUIRE
    def test_refuses_fits_without_a_valid_ratio(self, clusters):
        def pair(model, response="y", options=None, **more):
            return [model(f"{response} ~ {terms}", clusters, **more).fit(**options or {}) for terms in ("x", "1")]

        weights = clusters["count"] + 1
        for models, message in [
            (pair(smf.glm, "count", {"scale": "X2"}, family=sm.families.Poisson()), "quasi-likelihood"),
            (pair(smf.ols, options={"cov_type": "HC1"}), "robust"),
            (pair(smf.glm, options={"cov_type": "cluster", "cov_kwds": {"groups": clusters["group"]}}), "robust"),
            (pair(smf.quantreg), "no log-likelihood"),
            ((pair(smf.wls, weights=weights)[0], pair(smf.ols)[1]), "weight"),
            ((pair(smf.glm, var_weights=weights)[0], pair(smf.glm)[1]), "weight"),
            ([sm.tsa.ARIMA(clusters["y"], order=order).fit() for order in [(2, 0, 0), (1, 1, 0)]], "differenced"),
        ]:
            with pytest.raises(ValueError, match=f"{message}.*wald_test"):
                likelihood_ratio_test(*models)
        with pytest.raises(ValueError, match="different responses"):
            likelihood_ratio_test(pair(smf.ols, "I(y / 1e12)")[0], pair(smf.ols, "I(count / 1e12)")[1])
        full, reduced = pair(smf.wls, weights=weights)
        rescaled = pair(smf.gls, sigma=3 / weights)[1]
        assert_allclose(likelihood_ratio_test(full, rescaled).statistic, full.compare_lr_test(reduced)[0])

    @pytest.mark.parametrize(
        ("arguments", "message"),
        [
            (([-100, -100.001], -100, 2), r"full\[1\] is -100.001 .* swapped"),
            ((-100, -104), "df is needed"),
            ((-100, -104, 0), "df must be positive"),
            (([-1, -2], [-3, -4, -5], 1), "broadcast"),
            ((pd.Series([-1, -2], ["a", "b"]), pd.Series([-3, -4], ["b", "a"]), 1), "same index"),
        ],
    )
    def test_refusals(self, arguments, message):
        with pytest.raises(ValueError, match=message):
            likelihood_ratio_test(*arguments)

    def test_hostile_numbers(self):
        for full, reduced in zip(*(values.tolist() for values in hostile.grid(2)), strict=True):
            if full - reduced < -0.1:
                with pytest.raises(ValueError, match="swapped"):
                    likelihood_ratio_test(full, reduced, 2)
            else:
                assert_array_equal(likelihood_ratio_test(full, reduced, 2).statistic, max(2 * (full - reduced), 0))
        for held in hostile.layouts([-1, -2]).values():
            assert_array_equal(likelihood_ratio_test(held, np.array(-3), 1).statistic, [4, 2])
        assert likelihood_ratio_test([], [], 1).bf.shape == (0,)
