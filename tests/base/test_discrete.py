"""The conventions for counts, and two-sided designs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats

import umpbt

Z_GAMMA = np.exp(stats.norm.isf(0.05) ** 2 / 2)
NULLS = [
    *((umpbt.Binomial(n, p), stats.binom(n, p)) for n in (1, 3, 6, 10, 25, 200) for p in (0.01, 0.3, 0.5, 0.9)),
    *((umpbt.Poisson(2, rate), stats.poisson(2 * rate)) for rate in (0.005, 0.4, 2, 30)),
    *((umpbt.NegativeBinomial(r, p), stats.nbinom(r, p)) for r, p in ((1, 0.01), (0.5, 0.2), (4, 0.5), (3, 0.99))),
    *(
        (umpbt.OddsRatio(a, b, s), stats.hypergeom(a + b, s, a))
        for a, b, s in ((12, 15, 10), (100, 100, 4), (9, 80, 50))
    ),
]
each_null = pytest.mark.parametrize(("model", "null"), NULLS, ids=[repr(model) for model, _ in NULLS])


def counts(null):
    low, high = null.support()
    return np.arange(low, min(high, 6000) + 1)


def classical_pvalues(null, y, tail):
    if tail:
        return null.sf(y - 1) if tail > 0 else null.cdf(y)
    mass = null.pmf(y)
    return 1 - (mass > mass[:, None] * (1 + 1e-7)) @ mass


@each_null
@pytest.mark.parametrize("alternative", ["greater", "less", "two-sided"])
def test_level_gives_the_classical_region(model, null, alternative):
    alpha, y = np.array([0.06 if alternative == "two-sided" else 0.2, 0.05, 1e-4]), counts(null)
    design = model.design(alpha=alpha, alternative=alternative)
    tail = {"greater": 1, "less": -1, "two-sided": 0}[alternative] * (
        -1 if type(model) is umpbt.NegativeBinomial else 1
    )
    region = classical_pvalues(null, y, tail)[:, None] <= alpha * (1 + 1e-12)
    result = design.test(y[:, None])
    assert_array_equal(result.reject, region)
    assert_array_equal(result.pvalue <= alpha, region)
    assert_allclose(design.size, null.pmf(y) @ region, rtol=1e-11)
    assert np.isfinite(result.log_bf).all()
    assert (design.gamma > 1).all()
    tails = [tail] if tail else [-1, 1]
    beyond = [each * y[:, None] > each * critical for each, critical in zip(tails, design.critical_values, strict=True)]
    assert_array_equal(np.any(beyond, axis=0), region)


@given(
    st.one_of(
        st.builds(lambda n, p: (umpbt.Binomial(n, p), stats.binom(n, p)), st.integers(1, 150), st.floats(0.001, 0.999)),
        st.builds(lambda m: (umpbt.Poisson(1, m), stats.poisson(m)), st.floats(0.001, 60)),
        st.builds(
            lambda r, p: (umpbt.NegativeBinomial(r, p), stats.nbinom(r, p)), st.floats(0.5, 9), st.floats(0.3, 0.99)
        ),
        st.builds(
            lambda a, b, c, d: (umpbt.OddsRatio(a + b, c + d, a + c), stats.hypergeom(a + b + c + d, a + c, a + b)),
            *[st.integers(1, 30)] * 4,
        ),
    ),
    st.floats(1e-6, 0.1),
    st.sampled_from(["greater", "less", "two-sided"]),
)
@settings(max_examples=300)
def test_any_count_rejects_by_its_pvalue_and_has_a_mean_bayes_factor_of_one(case, alpha, alternative):
    model, null = case
    y = counts(null)
    result = model.design(alpha=alpha, alternative=alternative).test(y)
    assert_array_equal(result.reject, result.pvalue <= alpha)
    assert null.pmf(y) @ result.reject <= alpha * (1 + 1e-12)
    assert_allclose(np.exp(result.log_bf + null.logpmf(y)).sum(), 1, rtol=1e-9)


@pytest.mark.parametrize(("model", "null"), [pair for pair in NULLS if type(pair[0]) is not umpbt.NegativeBinomial])
@pytest.mark.parametrize("alternative", ["greater", "less"])
def test_no_alternative_rejects_more_at_the_gamma_of_a_level(model, null, alternative):
    """A negative binomial can be both skewed and widely spread, and is then only nearly most powerful."""
    design, y = model.design(alternative=alternative), counts(null)[:400, None]
    grid = np.geomspace(1e-6, 1, 300)
    side = 1 if alternative == "greater" else -1
    top = 1 if hasattr(model, "p0") else 1e4
    thetas = model.null + side * grid * (top - model.null if side > 0 else model.null * (1 - 1e-9))
    rejects = model.log_bf(y, thetas) > design.log_gamma + 1e-9
    assert not (rejects & ~design.test(y).reject).any()


@pytest.mark.parametrize(
    ("result", "log_bf", "log_gamma", "reject"),
    [  # By enumerating each null distribution under the rule, apart from this library.
        (lambda: umpbt.fisher_test([[0, 8], [5, 13]]), 0.8005324974745331, 1.2280423017396067, False),
        (lambda: umpbt.fisher_test([[1, 5], [15, 5]]), 2.3364346115053163, 2.230518778319974, True),
        (lambda: umpbt.binomial_test(7, 27, 0.1), 2.425670856532299, 1.2280423017396067, True),
        (lambda: umpbt.poisson_test(5, 1, 0.36, alternative="greater"), 6.487346436627366, 2.556424742252436, True),
    ],
)
def test_evidence_under_the_default_level(result, log_bf, log_gamma, reject):
    found = result()
    assert_allclose([found.log_bf, found.design.log_gamma, found.reject], [log_bf, log_gamma, reject], rtol=1e-9)


def test_symmetric_null_has_a_symmetric_region():
    n = np.arange(1, 300)
    design = umpbt.Binomial(n, 0.5).design(alpha=0.05)
    assert_array_equal(
        np.maximum(np.ceil(design.critical_lower), 0), np.maximum(n - np.floor(design.critical_upper), 0)
    )


def test_evidence_moves_smoothly_with_the_parameters():
    for k, alternative in (5, "greater"), (1, "less"):
        log_bf = umpbt.poisson_test(k, 1, np.geomspace(0.05, 20, 4000), alternative=alternative).log_bf
        assert np.abs(np.diff(log_bf)).max() < 0.02


def test_gamma_is_the_z_tests_where_that_gives_the_region():
    design = umpbt.Poisson(1, 0.01).design(alternative="greater")
    assert_allclose([design.gamma, design.size], [Z_GAMMA, -np.expm1(-0.01)])


def test_a_skewed_two_sided_test_has_equal_tails():
    design = umpbt.NormalVariance([1, 5, 500], 1).design(alpha=[[0.05], [1e-9]])
    assert_allclose(design.critical_lower, stats.chi2.ppf(design.alpha / 2, design.model.n), rtol=1e-11)
    assert_allclose(design.critical_upper, stats.chi2.isf(design.alpha / 2, design.model.n), rtol=1e-11)
    assert_allclose(design.log_bf(design.critical_lower), design.log_bf(design.critical_upper), rtol=1e-11)


def test_a_level_that_would_reject_on_evidence_for_the_null_is_refused():
    with pytest.raises(umpbt.NoUMPBTError, match="so skewed a statistic"):
        umpbt.NegativeBinomial(0.05, 0.01).design()


def test_a_pvalue_of_exactly_alpha_rejects():
    result = umpbt.fisher_test([[3, 0], [0, 3]], alternative="greater")  # 1 in 20
    assert result.reject
    assert result.pvalue <= 0.05


def test_size_of_exactly_alpha_fits():
    n = np.arange(2, 60)
    assert_allclose(umpbt.Binomial(n, 0.5).design(alpha=0.5**n, alternative="greater").size, 0.5**n, rtol=1e-13)


@pytest.mark.parametrize("threshold", [{"gamma": 10}, {"gamma": 8}, {"alpha": 0.05}])
def test_design_that_cannot_reject(threshold):
    design = umpbt.Binomial(3, 0.5).design(alternative="greater", **threshold)
    assert (design.size, design.power(0.99)) == (0, 0)
    assert_allclose(design.theta, 2.5 / 3)
    assert not design.test([0, 1, 2, 3]).reject.any()
    assert "can never reject" in repr(design.test(3))


def test_powerless_alternative_stays_beyond_a_null_that_is_near_the_extreme():
    for threshold in {}, {"gamma": 4}:
        assert_allclose(umpbt.Binomial(3, 0.9).design(alternative="greater", **threshold).theta, 0.95)
        assert_allclose(umpbt.Poisson(1, 0.2).design(alternative="less", **threshold).theta, 0.1)
        assert_allclose(umpbt.NegativeBinomial(2, 0.6).design(alternative="greater", **threshold).theta, 2 / 2.5)
    theta = umpbt.OddsRatio(2, 2, 2).design(gamma=10, alternative="less").theta
    assert_allclose(stats.nchypergeom_fisher.mean(4, 2, 2, theta), 0.5)


@pytest.mark.parametrize("alternative", ["greater", "less"])
def test_size_agrees_with_reject_where_gamma_ties_with_a_count(alternative):
    model = umpbt.Binomial(np.arange(20, 200), 0.3)
    count = np.rint(model.n * (0.4 if alternative == "greater" else 0.2))
    design = model.design(log_gamma=model.log_bf(count, count / model.n), alternative=alternative)
    null = stats.binom(model.n, 0.3)
    beyond = null.sf(count) if alternative == "greater" else null.cdf(count - 1)
    assert_allclose(design.size, beyond + design.test(count).reject * null.pmf(count))


@pytest.mark.parametrize(
    ("model", "alternative", "limit"),
    [
        (umpbt.NormalMean(), "less", 0.5),
        (umpbt.NormalMean(), "two-sided", 0.2633),
        (umpbt.Binomial(50, 0.3), "two-sided", 0.2633),
        (umpbt.Binomial(10, 0.5), "greater", 0.5),
        (umpbt.NormalVariance(50, 1), "two-sided", 0.2633),
        (umpbt.Exponential(1, 1), "greater", np.exp(-1)),
        (umpbt.NormalVariance(4, 1), "less", stats.chi2.cdf(4, 4)),
    ],
)
def test_level_too_large_to_match(model, alternative, limit):
    assert model.design(alpha=limit - 1e-3, alternative=alternative).gamma > 1
    with pytest.raises(umpbt.NoUMPBTError, match=rf"alpha must be below {limit:.4g} .* alpha\[1\]"):
        model.design(alpha=[0.05, limit + 1e-3], alternative=alternative)


@pytest.mark.parametrize("alpha", [0.26, 0.05, 1e-10, 1e-300])
def test_two_sided_z_against_a_direct_solution(kernels, alpha):
    z = stats.norm.isf(alpha / 2)
    d = optimize.brentq(lambda d: np.logaddexp(d * z, -d * z) - d * d, 0.5, 50, xtol=1e-15)
    level = d * d / 2 - np.log(2)
    assert_allclose(kernels.normal_two_sided_match(alpha, 1, 0), [-d, d, -z, z, level], rtol=1e-13)
    assert_allclose(kernels.normal_two_sided(level, 1, 0), [-d, d, -z, z], rtol=1e-13)


class GenericNormal(umpbt.NormalMean):
    _solve = umpbt.Model._solve

    def quantile(self, alpha, tail):
        return self.match(alpha, tail).critical


class SymmetricNormal(GenericNormal):
    symmetric = True


@pytest.mark.parametrize("kind", [GenericNormal, SymmetricNormal])
@pytest.mark.parametrize("threshold", [{"alpha": [0.25, 0.05, 1e-100]}, {"gamma": [1.001, 3, 1e100]}])
def test_general_construction_gives_the_closed_form(kind, threshold):
    general, closed = kind([[1], [30]]).design(**threshold), umpbt.NormalMean([[1], [30]]).design(**threshold)
    for name in ("log_gamma", "theta_lower", "theta_upper", "critical_lower", "critical_upper", "size"):
        assert_allclose(getattr(general, name), getattr(closed, name), rtol=1e-11)
