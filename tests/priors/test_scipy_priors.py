"""SciPy's distributions as priors: right to 1e-6, or an error."""

import pickle

import numpy as np
import pandas as pd
import pytest
from mpmath import mp
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

import umpbt

MODEL, Y = umpbt.NormalMean(25), np.array([-4, -0.3, 0, 0.45, 1.1, 6])


def log_g(y, theta):
    return 25 * theta * (y - theta / 2)


def under_normal(y, loc, scale):
    return stats.norm.logpdf(y, loc, np.hypot(scale, 0.2)) - stats.norm.logpdf(y, 0, 0.2)


def assert_accurate(found, expected):
    assert_allclose(found, expected, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize(
    "law", [stats.norm(0.3, 0.5), stats.Normal(mu=0.3, sigma=0.5), stats.Normal(mu=0.3, sigma=1) * 0.5 + 0.15]
)
def test_both_kinds(law):
    design = pickle.loads(pickle.dumps(MODEL.design(prior=law)))
    assert_accurate(design.log_bf(Y), under_normal(Y, 0.3, 0.5))
    assert "0.3" in repr(design)
    assert "0.3" in repr(design.test(0.1))


@pytest.mark.parametrize(
    ("law", "density", "edges"),
    [
        (stats.laplace(0.2, 0.3), lambda x: mp.exp(-abs(x - 0.2) / 0.3) / 0.6, [-7, -4, -1, 0.2, 1, 3, 6, 9]),
        (stats.triang(0.1, -1, 2), lambda x: min((x + 1) / 0.2, (1 - x) / 1.8), [-1, -0.8, 0, 0.8, 1]),
        (stats.uniform(0.2, 0.6), lambda x: 1 / 0.6, [0.2, 0.5, 0.8]),
        (stats.dgamma(0.5), lambda x: mp.exp(-abs(x)) / mp.sqrt(4 * mp.pi * abs(x)), [-7, -4, -1, 0, 1, 3, 6, 9]),
        (stats.arcsine(1, 1), lambda x: 1 / (mp.pi * mp.sqrt((x - 1) * (2 - x))), [1, 1.1, 1.9, 2]),
        (
            stats.vonmises_line(2),
            lambda x: mp.exp(2 * mp.cos(x)) / (2 * mp.pi * mp.besseli(0, 2)),
            np.r_[-3:4] * np.pi / 3,
        ),
    ],
)
def test_kinks_poles_and_bounded_supports(law, density, edges):
    with mp.workdps(25):
        expected = [float(mp.log(mp.quad(lambda x, y=y: mp.exp(log_g(y, x)) * density(x), edges))) for y in Y]
    assert_accurate(MODEL.design(prior=law).log_bf(Y), expected)


def test_poles_that_hold_most_of_the_mass():
    y = np.array([0, 1, 17, 40])
    expected = special.betaln(0.002 + y, 40.01 - y) - special.betaln(0.002, 0.01) + 40 * np.log(2)
    assert_accurate(umpbt.Binomial(40, 0.5).design(prior=stats.beta(0.002, 0.01)).log_bf(y), expected)
    expected = stats.nbinom.logpmf(y, 0.001, 0.001 / 3.001) - stats.poisson.logpmf(y, 6)
    assert_accurate(umpbt.Poisson(3, 2).design(prior=stats.gamma(0.001, scale=1000)).log_bf(y), expected)


@pytest.mark.parametrize(
    ("weight", "loc", "scale"), [(0.1, 0.52, 1e-9), (1e-5, 1.13, 1e-5), (0.01, 6.3, 1e-3), (1e-18, 5.9, 1e-4)]
)
def test_spikes_and_far_modes(weight, loc, scale):
    parts = [stats.Normal(mu=0, sigma=0.3), stats.Normal(mu=loc, sigma=scale)]
    expected = np.logaddexp(np.log1p(-weight) + under_normal(Y, 0, 0.3), np.log(weight) + under_normal(Y, loc, scale))
    assert_accurate(MODEL.design(prior=stats.Mixture(parts, weights=[1 - weight, weight])).log_bf(Y), expected)


def test_a_histogram():
    counts, edges = np.histogram(np.random.default_rng(0).normal(0.3, 0.3, 2000), 60)
    shares, y = counts / 2000 / np.diff(edges), Y[1:5]
    expected = np.log(np.diff(stats.norm.cdf(edges, y[:, None], 0.2)) @ shares) - stats.norm.logpdf(y, 0, 0.2)
    assert_accurate(MODEL.design(prior=stats.rv_histogram((counts, edges), density=False)).log_bf(y), expected)


def test_a_density_that_underflows_where_it_matters_is_an_error():
    class Bell(stats.rv_continuous):
        def _pdf(self, x):
            return np.exp(-x * x / 2) / np.sqrt(2 * np.pi)

        def _cdf(self, x):
            return special.ndtr(x)

    design = MODEL.design(prior=Bell())
    assert_accurate(design.log_bf(Y), under_normal(Y, 0, 1))
    with pytest.raises(RuntimeError, match=r"did not converge where y\[1\] is 60"):
        design.log_bf([1, 60])


@pytest.mark.parametrize(
    ("law", "atoms", "masses"),
    [
        (stats.poisson(2, loc=-0.7), np.arange(99) - 0.7, stats.poisson.pmf(np.arange(99), 2)),
        (stats.randint(-1, 3), np.arange(-1, 3), np.full(4, 0.25)),
        (stats.zipf(1.5, loc=-2), np.arange(-1, 98), stats.zipf.pmf(np.arange(1, 100), 1.5)),
        (stats.rv_discrete(values=([-0.5, 0, 0.25], [0.2, 0.3, 0.5])), np.array([-0.5, 0, 0.25]), np.r_[0.2, 0.3, 0.5]),
    ],
)
def test_discrete_priors_are_sums_and_a_side_leaves_out_the_null(law, atoms, masses):
    sides = ("two-sided", atoms == atoms, 1), ("less", atoms < 0, masses[atoms < 0].sum())
    for side, kept, share in (*sides, ("greater", atoms > 0, 1 - masses[atoms <= 0].sum())):
        expected = special.logsumexp(log_g(Y[:, None], atoms[kept]), b=masses[kept] / share, axis=1)
        assert_accurate(MODEL.design(prior=law, alternative=side).log_bf(Y), expected)


def test_a_discrete_prior_is_summed_as_far_as_the_data_and_no_further_than_it_can_be():
    design, k = MODEL.design(prior=stats.geom(0.5)), np.arange(1, 6000)
    assert_accurate(design.log_bf(5000.0), special.logsumexp(log_g(5000, k) - k * np.log(2)))
    with pytest.raises(RuntimeError, match="did not converge"):
        design.log_bf(1e8)


@pytest.mark.parametrize("make", [stats.norm, lambda loc, scale: stats.Normal(mu=loc, sigma=scale)])
def test_array_parameters(make):
    loc, scale = np.array([[0.1], [-0.4]]), np.array([[[0.2]], [[1.0]], [[1e-3]]])
    result = MODEL.design(prior=make(loc, scale)).test(Y)
    assert_accurate(result.log_bf, under_normal(Y, loc, scale))
    assert_array_equal(result[2, 1, 3].design.log_bf(Y), result.log_bf[2, 1])
    assert result[2, 1, 3].log_bf == MODEL.design(prior=make(-0.4, 1e-3)).log_bf(Y[3])
    assert len(result.to_frame()) == 36
    assert repr(result[1])


def test_a_frozen_distributions_parameters_are_copied_labelled_and_may_be_missing():
    means = pd.Series([1.0, np.nan, 3], index=list("abc"))
    design = MODEL.design(prior=stats.poisson(means))
    means.iloc[0] = 9
    frame = design.test(1.0).to_frame()
    assert list(frame.index) == list("abc")
    assert_array_equal(frame["prior_mu"], [1, np.nan, 3])
    k = np.arange(30)
    expected = special.logsumexp(log_g(1, k) + stats.poisson.logpmf(k, [[1], [np.nan], [3]]), axis=1)
    assert_accurate(frame["log_bf"], expected)


def test_priors_are_equal_by_family_and_parameters():
    one, same, wider, other = (
        MODEL.design(prior=law).prior
        for law in (stats.norm(0, 1), stats.norm(0, scale=1), stats.norm(0, 2), stats.cauchy(0, 1))
    )
    assert one == same
    assert hash(one) == hash(same)
    assert one not in (wider, other)


@pytest.mark.parametrize(
    ("law", "error", "message"),
    [
        (stats.vonmises(2), ValueError, "use vonmises_line"),
        (stats.norm(0, -1), ValueError, "valid parameters"),
        (stats.Normal(mu=0, sigma=-1), ValueError, "valid parameters"),
        (stats.multivariate_normal([0, 0]), TypeError, "univariate SciPy distribution"),
        (stats.Normal, TypeError, "univariate SciPy distribution"),
        (stats.gamma, TypeError, "missing 1 required"),
        (stats.uniform(-2, 1), ValueError, r"uniform\(loc=-2, scale=1\) has no mass above the null"),
        (stats.randint(-2, 1), ValueError, "has no mass above the null"),
    ],
)
def test_refusals(law, error, message):
    with pytest.raises(error, match=message):
        MODEL.design(prior=law, alternative="greater")
