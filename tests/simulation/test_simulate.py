"""Simulating designs."""

import pickle

import hostile
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats

import umpbt

DESIGN = umpbt.ChiSquared(6).design()


def assert_agrees(study, power):
    assert np.all(np.abs(study.rate - power) <= 4.5 * np.sqrt(power * (1 - power) / study.replicates))


@pytest.mark.parametrize("df", [0.4, 1, [[0.5], [6]], [[1.5], [200]]])
def test_chi_squared_rates(df):
    theta = np.array([1e-9, 3, 20])
    study = umpbt.simulate(umpbt.ChiSquared(df).design(), theta, replicates=50_000, rng=1)
    power = stats.ncx2.sf(stats.chi2.isf(0.05, df), df, theta)
    assert_agrees(study, power)
    assert_allclose(study.power, power)
    assert_allclose(study.standard_error, np.sqrt(power * (1 - power) / 50_000), rtol=0.1)


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize(
    ("model", "theta"),
    [
        (umpbt.NormalMean(10), [-0.7, 0.5]),
        (umpbt.NormalVariance(12, 1), [0.5, 2]),
        (umpbt.Binomial([30, 70], 0.3), [0.15, 0.4]),
        (umpbt.NegativeBinomial(10, 0.4), [0.25, 0.55]),
        (umpbt.Poisson(10, 2), [1.2, 3]),
        (umpbt.Exponential(15, 1), [0.6, 1.5]),
        (umpbt.OddsRatio(30, 40, 25), [0.3, 3]),
        (umpbt.StudentT(8), [-2, 1]),
    ],
    ids=repr,
)
def test_every_model_agrees_with_its_exact_power(model, theta, alternative):
    design = model.design(alternative=alternative)
    assert_agrees(umpbt.simulate(design, theta, replicates=10_000, rng=2), design.power(theta))


def test_a_users_model_needs_its_distribution():
    def log_g(y, theta):
        return y * theta - theta**2 / 2

    design = umpbt.CustomModel(log_g, 0, distribution=stats.norm).design(alpha=[[0.05], [0.01]], alternative="greater")
    power = stats.norm.sf(stats.norm.isf([[0.05], [0.01]]) - [0, 2])
    assert_agrees(umpbt.simulate(design, [0, 2], replicates=10_000, rng=1), power)
    with pytest.raises(ValueError, match="no distribution"):
        umpbt.simulate(umpbt.CustomModel(log_g, 0).design(gamma=3), 1)


def test_mean_log_bf():
    def integrand(y):
        return (stats.ncx2.logpdf(y, 6, DESIGN.theta) - stats.chi2.logpdf(y, 6)) * stats.ncx2.pdf(y, 6, 10)

    study = umpbt.simulate(DESIGN, 10, replicates=600_000, rng=3, keep_log_bf=True)
    assert abs(study.mean_log_bf - integrate.quad(integrand, 0, 200)[0]) < 4 * stats.sem(study.log_bf)
    assert_allclose(study.mean_log_bf, study.log_bf.mean(), rtol=1e-12)
    assert study.rate == np.mean(study.log_bf > DESIGN.log_gamma)
    assert len(np.unique(study.log_bf)) == study.replicates


def test_thresholds_share_their_draws_and_nothing_else_does():
    design = umpbt.ChiSquared([[4], [4]]).design(gamma=[3, 3, 10])
    log_bf = umpbt.simulate(design, 5, replicates=100, rng=1, keep_log_bf=True).log_bf
    assert log_bf.shape == (2, 3, 100)
    assert_array_equal(log_bf[:, 0], log_bf[:, 1])
    assert_array_equal(log_bf[:, 0].argsort(), log_bf[:, 2].argsort())
    assert not np.any(log_bf[0] == log_bf[1])


def test_a_grid_longer_than_a_block():
    study = umpbt.simulate(DESIGN, np.zeros(50_000), replicates=7, rng=1)
    assert abs(study.rate.mean() - 0.05) < 0.002


def test_frame_printing_and_immutability():
    theta = np.array([0.0, 10])
    study = umpbt.simulate(umpbt.ChiSquared(6).design(gamma=[[3], [10]]), theta, replicates=1000, rng=1)
    theta[0] = 99
    frame = study.to_frame()
    assert list(frame.true_theta) == [0, 10, 0, 10]
    assert list(frame.gamma) == [3, 3, 10, 10]
    assert_array_equal(frame.rate, study.rate.ravel())
    assert "exact power" in repr(study)
    assert repr(pickle.loads(pickle.dumps(study))) == repr(study)
    assert study.log_bf is None
    with pytest.raises(ValueError, match="read-only"):
        study.rate[0] = 1


def test_scalars_in_scalars_out():
    study = umpbt.simulate(DESIGN, np.array(3.0), replicates=1e2, rng=1)
    assert {type(value) for value in (study.rate, study.standard_error, study.mean_log_bf)} == {np.float64}


@pytest.mark.parametrize("df", [0.5, 1, 6])
def test_hostile_theta(df):
    design = umpbt.ChiSquared(df).design()
    for theta in hostile.VALUES:
        if not 0 <= theta < np.inf:
            with pytest.raises(ValueError, match="theta"):
                umpbt.simulate(design, theta)
            continue
        study = umpbt.simulate(design, theta, replicates=200, rng=1)
        assert study.rate == 1 if theta > 1e3 else study.rate < 0.7
        if theta > 1e3:  # log g is about √(θ* y)
            assert_allclose(study.mean_log_bf, np.sqrt(design.theta) * np.sqrt(theta), rtol=1e-6)


def test_layouts_and_empty_grids():
    theta = np.array([[0.0, 1, 2], [3, 4, 5]])
    plain = umpbt.simulate(DESIGN, theta, replicates=50, rng=1).mean_log_bf
    for held in hostile.layouts(theta).values():
        assert_array_equal(umpbt.simulate(DESIGN, held, replicates=50, rng=1).mean_log_bf, plain)
    assert umpbt.simulate(DESIGN, [], rng=1).to_frame().empty


@pytest.mark.parametrize(
    ("options", "error", "naming"),
    [
        *(({"replicates": value}, ValueError, "replicates") for value in (0, -1, 2.5, np.nan, np.inf, 10**30)),
        ({"replicates": [10, 20]}, TypeError, "replicates"),
        ({"replicates": 10**14, "keep_log_bf": True}, ValueError, "memory"),
        ({"replicates": 10**15, "theta": [1, 2]}, ValueError, "replicates"),
        ({"design": umpbt.ChiSquared(np.ones((10**4, 1))).design(), "theta": np.ones(10**5)}, ValueError, "memory"),
        ({"design": umpbt.ChiSquared([1, 2]).design(), "theta": [1, 2, 3]}, ValueError, "broadcast"),
        ({"design": umpbt.ChiSquared(1)}, TypeError, "design"),
        ({"workers": 0}, ValueError, "workers"),
        ({"rng": "seed"}, TypeError, "rng"),
        ({"rng": -1}, ValueError, "rng"),
    ],
)
def test_refusals(options, error, naming):
    with pytest.raises(error, match=naming):
        umpbt.simulate(**{"design": DESIGN, "theta": 1, **options})


def test_vast_effects_are_drawn_rightly_or_refused():
    assert umpbt.simulate(umpbt.FisherF(1, 30).design(), 1e22, replicates=1000, rng=1).rate == 1
    for model, theta in [(umpbt.Poisson(1, 3), 1e30), (umpbt.NegativeBinomial(5, 0.5), 1e-30)]:
        with pytest.raises(ValueError, match="theta must be such that the counts"):
            umpbt.simulate(model.design(), theta, replicates=10, rng=1)


def test_counts_that_numpy_would_draw_with_bias_are_refused():
    for model, theta in [(umpbt.Poisson(1e13, 1), 1), (umpbt.NegativeBinomial(4e14, 0.5), 0.5)]:
        with pytest.raises(ValueError, match="stay below 1e12"):
            umpbt.simulate(model.design(), theta)
    with pytest.raises(ValueError, match="n must be at most 1e12"):
        umpbt.simulate(umpbt.Binomial(1e15, 1e-13).design(), 1e-13)
    for model, theta in [(umpbt.Poisson(1e12, 1), 1), (umpbt.Binomial(1e12, 0.3), 0.3)]:
        assert_agrees(umpbt.simulate(model.design(), theta, rng=1), 0.05)


def test_costly_draws_come_in_short_blocks(monkeypatch):
    """An interrupt waits for the block in hand."""
    sizes = []
    monkeypatch.setattr(umpbt.OddsRatio, "draw", lambda _, __, size, ___: sizes.append(size[0]) or np.zeros(size))
    umpbt.simulate(umpbt.OddsRatio(5e10, 5e10, 5e10).design(gamma=3, alternative="less"), 1, replicates=5000)
    assert sum(sizes) == 5000
    assert max(sizes) < 3000


def test_a_point_keeps_its_numbers_in_any_grid():
    alone = umpbt.simulate(umpbt.StudentT(8).design(gamma=5), 2, replicates=40_000, rng=1)
    design = umpbt.StudentT([[[3]], [[8]]]).design(gamma=np.arange(2, 22))
    among = umpbt.simulate(design, [[0], [2]], replicates=40_000, rng=1)
    for name in "rate", "for_null", "mean_log_bf":
        assert getattr(among, name)[1, 1, 3] == getattr(alone, name)
    assert among.log_bf_quantile(0.3)[1, 1, 3] == alone.log_bf_quantile(0.3)
    assert np.all(np.diff(among.rate) <= 0)  # every threshold met the same draws


def test_evidence_rates_and_quantiles_agree_with_the_exact_ones():
    design = umpbt.CohensD(200).design(prior=umpbt.priors.Cauchy(0.7), gamma=[[3], [10]])
    study = umpbt.simulate(design, [0, 0.2], replicates=50_000, rng=1)
    assert_allclose(study.for_null, design.evidence_rates([0, 0.2]).for_null, atol=0.01)
    assert_allclose(study.log_bf_quantile(0.6), [design.log_bf_quantile(0.6, [0, 0.2])] * 2, atol=0.07)


def test_a_vast_grid_keeps_no_quantiles():
    study = umpbt.simulate(DESIGN, np.arange(20_000.0).reshape(2, -1), replicates=3, rng=1, keep_log_bf=True)
    assert_allclose(study.log_bf.mean(axis=-1), study.mean_log_bf)
    assert study.mean_log_bf[0].mean() < study.mean_log_bf[1].min()
    with pytest.raises(ValueError, match="too large to keep quantiles"):
        study.log_bf_quantile(0.5)
