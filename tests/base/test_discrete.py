"""The conventions for counts, and two-sided designs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats

import umpbt
from umpbt._base.discrete import critical_count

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


@each_null
@pytest.mark.parametrize("alternative", ["greater", "less"])
def test_level_gives_the_largest_region_that_fits(model, null, alternative):
    alpha, y = np.array([0.2, 0.05, 1e-4]), counts(null)[:, None]
    design = model.design(alpha=alpha, alternative=alternative)
    upper = (alternative == "greater") != isinstance(model, umpbt.NegativeBinomial)
    region = (null.sf(y - 1) if upper else null.cdf(y)) <= alpha * (1 + 1e-12)
    result = design.test(y)
    assert_array_equal(result.reject, region)
    assert_allclose(design.size, (null.pmf(y) * region).sum(axis=0), rtol=1e-11)
    assert np.isfinite(result.log_bf).all()
    assert (design.gamma > 1).all()
    tail = 1 if upper else -1
    assert_array_equal(np.floor(tail * design.critical_value), tail * critical_count(null, alpha, tail))


@each_null
@pytest.mark.parametrize("alpha", [0.1, 0.05, 0.001])
def test_two_sided_level_takes_the_least_gamma_that_fits(model, null, alpha):
    design, y = model.design(alpha=alpha), counts(null)
    least = umpbt.NormalMean().design(alpha=alpha).log_gamma
    size = null.pmf(y) @ design.test(y).reject
    assert_allclose(design.size, size, rtol=1e-11)
    assert size <= alpha * (1 + 1e-12)
    assert design.log_gamma >= least
    if design.log_gamma > least:
        milder = model.design(log_gamma=np.linspace(least, design.log_gamma * (1 - 1e-8), 20))
        assert (null.pmf(y) @ milder.test(y[:, None]).reject > alpha).all()


def test_symmetric_null_has_a_symmetric_region():
    n = np.arange(1, 300)
    design = umpbt.Binomial(n, 0.5).design(alpha=0.05)
    assert_array_equal(
        np.maximum(np.ceil(design.critical_lower), 0), np.maximum(n - np.floor(design.critical_upper), 0)
    )


def test_default_threshold_is_that_of_the_z_test():
    assert_allclose(umpbt.Poisson(1, 0.35).design(alternative="greater").gamma, Z_GAMMA, rtol=1e-14)
    assert umpbt.Binomial(20, 0.3).design().gamma == umpbt.NormalMean().design().gamma
    near, next_to_it = umpbt.poisson_test(5, 1, [0.35, 0.36], alternative="greater").bf
    assert 1 < near / next_to_it < 1.2


def test_rare_events_put_the_critical_value_between_the_mean_and_the_next_count():
    design = umpbt.Poisson(1, 0.01).design(alpha=0.05, alternative="greater")
    assert_allclose([design.theta, design.critical_value, design.size], [0.505, 0.505, -np.expm1(-0.01)])
    assert_allclose(umpbt.Binomial(10, 0.999).design(alpha=0.05, alternative="less").theta, 0.9495)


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
    assert_allclose(umpbt.Binomial(3, 0.9).design(alternative="greater").theta, 0.95)
    assert_allclose(umpbt.Poisson(1, 0.2).design(alternative="less").theta, 0.1)
    assert_allclose(umpbt.NegativeBinomial(2, 0.6).design(alternative="greater").theta, 2 / 2.5)
    theta = umpbt.OddsRatio(2, 2, 2).design(gamma=10, alternative="less").theta
    assert_allclose(stats.nchypergeom_fisher.mean(4, 2, 2, theta), 0.5)


@pytest.mark.parametrize("alternative", ["greater", "less"])
def test_size_agrees_with_reject_where_gamma_ties_with_a_count(alternative):
    model = umpbt.Binomial(np.arange(20, 200), 0.3)
    matched = model.design(alpha=0.05, alternative=alternative)
    design = model.design(gamma=matched.gamma, alternative=alternative)
    rejected = design.test(matched.critical_value).reject
    assert_allclose(design.size, matched.size + rejected * stats.binom.pmf(matched.critical_value, model.n, 0.3))


@pytest.mark.parametrize(
    ("model", "alternative", "limit"),
    [
        (umpbt.NormalMean(), "less", 0.5),
        (umpbt.NormalMean(), "two-sided", 0.2633),
        (umpbt.Binomial(50, 0.3), "two-sided", 0.2633),
        (umpbt.Binomial(10, 0.5), "greater", stats.binom.sf(4, 10, 0.5)),
        (umpbt.Poisson(1, 3.5), "less", stats.poisson.cdf(4, 3.5)),
        (umpbt.Exponential(1, 1), "greater", np.exp(-1)),
        (umpbt.NormalVariance(4, 1), "less", stats.chi2.cdf(4, 4)),
    ],
)
def test_level_too_large_to_match(model, alternative, limit):
    assert model.design(alpha=limit - 1e-3, alternative=alternative).gamma > 1
    with pytest.raises(umpbt.NoUMPBTError, match=rf"alpha must be below {limit:.4g} .* alpha\[1\]"):
        model.design(alpha=[0.05, limit + 1e-3], alternative=alternative)


def test_skewed_two_sided_level_too_large_to_match():
    model = umpbt.Exponential(2, 1)
    limit = model.design(gamma=1 + 1e-12).size
    assert model.design(alpha=limit - 1e-6).gamma > 1
    with pytest.raises(umpbt.NoUMPBTError, match=f"below {limit:.4g}"):
        model.design(alpha=limit + 1e-6)


@pytest.mark.parametrize("alpha", [0.26, 0.05, 1e-10, 1e-300])
def test_two_sided_z_against_a_direct_solution(kernels, alpha):
    z = stats.norm.isf(alpha / 2)
    d = optimize.brentq(lambda d: np.logaddexp(d * z, -d * z) - d * d, 0.5, 50, xtol=1e-15)
    level = d * d / 2 - np.log(2)
    assert_allclose(kernels.normal_two_sided_match(alpha, 1, 0), [-d, d, -z, z, level], rtol=1e-13)
    assert_allclose(kernels.normal_two_sided(level, 1, 0), [-d, d, -z, z], rtol=1e-13)


class GenericNormal(umpbt.NormalMean):
    _two_sided = umpbt.Model._two_sided


class SymmetricNormal(GenericNormal):
    _symmetric = True


@pytest.mark.parametrize("kind", [GenericNormal, SymmetricNormal])
@pytest.mark.parametrize("threshold", [{"alpha": [0.25, 0.05, 1e-100]}, {"gamma": [1.001, 3, 1e100]}])
def test_general_construction_gives_the_closed_form(kind, threshold):
    general, closed = kind([[1], [30]]).design(**threshold), umpbt.NormalMean([[1], [30]]).design(**threshold)
    for name in ("log_gamma", "theta_lower", "theta_upper", "critical_lower", "critical_upper", "size"):
        assert_allclose(getattr(general, name), getattr(closed, name), rtol=1e-11)
