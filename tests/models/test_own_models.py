"""Users' models, which must reproduce the built-in ones."""

import pickle

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hostile import VALUES, layouts
from numpy.testing import assert_allclose, assert_array_equal
from reference import thetas
from scipy import optimize, special, stats

import umpbt
from umpbt import CustomModel, ExponentialFamily, NoUMPBTError

POSITIVE = (0, np.inf)


def half_square(theta):
    return theta**2 / 2


def normal_log_g(y, mu):
    return mu * y - mu**2 / 2


def families(eta, normalizer, theta0, n, **options):
    """One family both ways."""

    def log_g(y, theta):
        return y * (eta(theta) - eta(theta0)) - n * (normalizer(theta) - normalizer(theta0))

    return ExponentialFamily(eta, normalizer, theta0, n=n, **options), CustomModel(log_g, theta0, **options)


def binomials(n, p0):
    options = {"bounds": (0, 1), "distribution": lambda p: stats.binom(n, p)}
    return umpbt.Binomial(n, p0), *families(special.logit, lambda p: -np.log1p(-p), p0, n, **options)


def rebuilt():
    """Each built-in model, with its copies."""
    yield binomials(30, 0.2)
    yield (
        umpbt.Poisson(1, 7),
        CustomModel(
            lambda y, mu: stats.poisson.logpmf(y, mu) - stats.poisson.logpmf(y, 7),
            7,
            bounds=POSITIVE,
            distribution=stats.poisson,
        ),
    )
    yield binomials(3, 0.4)  # often unable to reject
    yield binomials(10**6, 1e-7)  # rare events
    options = {"bounds": POSITIVE, "distribution": lambda mean: stats.gamma(7, scale=mean)}
    yield umpbt.Exponential(7, 3e8), *families(lambda mean: -1 / mean, np.log, 3e8, 7, **options)
    options = {"bounds": (0, 1), "distribution": lambda p: stats.nbinom(5, p)}  # y falls as θ rises
    yield umpbt.NegativeBinomial(5, 0.3), *families(lambda p: np.log1p(-p), lambda p: -np.log(p), 0.3, 5, **options)
    options = {"bounds": POSITIVE, "distribution": lambda theta: stats.ncx2(6, theta)}
    yield umpbt.ChiSquared(6), CustomModel(lambda y, t: np.log(special.hyp0f1(3, t * y / 4)) - t / 2, 0, **options)
    yield (
        umpbt.ChiSquared(6),
        CustomModel(lambda y, t: stats.ncx2.logpdf(y, 6, t) - stats.chi2.logpdf(y, 6), 0, **options),
    )
    yield (
        umpbt.NormalMean(mu0=-500, sigma=0.01),
        CustomModel(
            lambda y, mu: stats.norm.logpdf(y, mu, 0.01) - stats.norm.logpdf(y, -500, 0.01),
            -500,
            distribution=lambda mu: stats.Normal(mu=mu, sigma=0.01),
        ),
    )


PAIRS = [pytest.param(model, own, id=f"{model}-{type(own).__name__}") for model, *copies in rebuilt() for own in copies]
NORMALS = [
    ExponentialFamily(np.positive, half_square, 0, distribution=stats.norm),
    CustomModel(normal_log_g, 0, distribution=stats.norm),
]
normals = pytest.mark.parametrize("model", NORMALS, ids=["family", "custom"])


@pytest.mark.parametrize(("model", "own"), PAIRS)
@pytest.mark.parametrize("threshold", [{"gamma": [1.2, 4, 1000]}, {"alpha": [0.01, 1e-4]}], ids=["gamma", "alpha"])
def test_rebuilt_models_give_the_built_in_answers(model, own, threshold, rng):
    assert own.alternatives == model.alternatives
    slow = "alpha" in threshold and type(own) is CustomModel and type(model) is not umpbt.Exponential
    for alternative in model.alternatives[-2:] if slow else model.alternatives:  # one two-sided match is enough
        expected, found = (each.design(**threshold, alternative=alternative) for each in (model, own))
        assert_allclose(thetas(found), thetas(expected), rtol=1e-8)
        assert_allclose(found.critical_values, expected.critical_values, rtol=1e-8, atol=1e-9)
        assert_allclose([found.log_gamma, found.size], [expected.log_gamma, expected.size], rtol=1e-8)
        theta = thetas(expected)[-1]
        assert_allclose(found.power(theta), expected.power(theta), rtol=1e-8)
        assert_allclose(own.boundary(theta, gamma=3), model.boundary(theta, gamma=3), rtol=1e-9)
        y = own.draw(theta, (20, len(theta)), rng)
        ours, theirs = found.test(y), expected.test(y)
        assert_allclose([ours.log_bf, ours.log_pvalue], [theirs.log_bf, theirs.log_pvalue], rtol=1e-7, atol=1e-7)
        assert_array_equal(ours.reject, theirs.reject)


@pytest.mark.parametrize(("centre", "scale"), [(0, 1e-12), (0, 1e12), (1e6, 3), (-3e15, 1e10)])
def test_no_scale_is_assumed(centre, scale):
    # Adding and subtracting 20 rounds as a difference of two log densities does.
    model = CustomModel(lambda y, mu: ((y - centre) / scale) ** 2 / 2 - ((y - mu) / scale) ** 2 / 2 - 20 + 20, centre)
    for alternative, side in (("greater", 2), ("less", -2)):
        assert model.design(log_gamma=2, alternative=alternative).theta - centre == pytest.approx(
            side * scale, rel=1e-8, abs=0
        )


def test_a_bayes_factor_that_is_bounded_in_y():
    own = CustomModel(lambda t, delta: stats.nct.logpdf(t, 8, delta) - stats.t.logpdf(t, 8), 0)
    expected, found = (each.design(gamma=[3, 300], alternative="less") for each in (umpbt.StudentT(8), own))
    assert_allclose([found.theta, found.critical_value], [expected.theta, expected.critical_value], rtol=1e-7)
    logistic = CustomModel(lambda y, theta: stats.logistic.logpdf(y, theta) - stats.logistic.logpdf(y), 0)
    assert logistic.boundary(1, gamma=3) == np.inf  # g is below exp θ


def test_the_optimum_minimises_equation_22():
    def r(shape):
        return (np.log(5) + 12 * (special.gammaln(shape) - special.gammaln(2))) / (shape - 2)

    best = optimize.minimize_scalar(r, bounds=(2.01, 9), options={"xatol": 1e-10})
    for model in families(np.positive, special.gammaln, 2, 12, bounds=POSITIVE):
        design = model.design(gamma=5, alternative="greater")
        assert (design.theta, design.critical_value) == (
            pytest.approx(best.x, rel=1e-7),
            pytest.approx(best.fun, rel=1e-13),
        )


def test_a_bound_on_theta_can_be_the_alternative():
    for model in families(np.positive, half_square, 0, 1, bounds=(0, 1), distribution=stats.norm):
        design = model.design(log_gamma=2)
        assert_allclose([design.theta, design.critical_value], [1, 2.5])
        assert model.design().log_gamma == pytest.approx(stats.norm.isf(0.05) - 0.5)


def test_an_alternative_near_a_bound_is_not_taken_for_the_bound():
    """Next to a bound g is flat to within rounding, which must not pass for its peak."""
    log_gamma = np.geomspace(1e-3, 30, 200)
    for n in (0.3, 1, 2, 7, 40):
        for model in families(np.positive, half_square, 0, n, bounds=(-0.3, 1)):
            found = model.design(log_gamma=log_gamma, alternative="greater").theta
            assert_allclose(found, np.minimum(np.sqrt(2 * log_gamma / n), 1), rtol=1e-8)


def test_sample_sizes_broadcast():
    n = np.array([[5], [400], [10**9]])
    model = ExponentialFamily(
        special.logit, lambda p: -np.log1p(-p), 0.3, n=n, bounds=(0, 1), distribution=lambda p: stats.binom(n, p)
    )
    found, expected = (
        each.design(alpha=[0.05, 0.001], alternative="greater") for each in (model, umpbt.Binomial(n, 0.3))
    )
    assert_allclose(found.theta - 0.3, expected.theta - 0.3, rtol=1e-4)
    assert_allclose(found.size, expected.size)
    with pytest.raises(ValueError, match=r"within the support, but y\[0, 0\] is 6"):
        model.log_bf(6, 0.5)


def test_without_a_distribution():
    for model in families(np.log, np.positive, 2, 3, bounds=POSITIVE, support=POSITIVE, discrete=True):
        result = model.design(gamma=3).test(12)
        assert result.log_bf == pytest.approx(umpbt.Poisson(3, 2).design(gamma=3).log_bf(12))
        assert np.isnan(result.pvalue)
        assert "size" not in repr(result) + repr(result.design) + str(result.to_frame().columns)
        for call in (model.design, lambda r=result: r.design.power(3)):
            with pytest.raises(ValueError, match="need the model's distribution"):
                call()


@pytest.mark.parametrize(
    "log_g",
    [
        lambda y, theta: np.log1p(y**2) - np.log1p((y - theta) ** 2),  # Cauchy
        lambda y, theta: 50 * np.log((99 + 100 * y**2) / (99 + 100 * (y - theta) ** 2)),  # equation 30
        lambda y, theta: np.log(np.cosh(theta * y)) - theta**2 / 2,
        lambda y, theta: stats.t.logpdf(y, 30, 1e4 + theta) - stats.t.logpdf(y, 30, 1e4),
    ],
)
def test_a_g_that_is_not_monotone_is_refused(log_g):
    with pytest.raises(ValueError, match=r"monotone in y.*umpbt\.existence\.check"):
        CustomModel(log_g, 0, bounds=POSITIVE)


def test_bad_models_are_refused():
    for build, error, message in [
        (lambda: ExponentialFamily(np.sin, half_square, 0), ValueError, "eta must be monotone.*existence"),
        (lambda: ExponentialFamily(np.square, lambda t: t**4, 0), ValueError, "eta must be monotone"),
        (lambda: ExponentialFamily(np.positive, lambda t: -(t**2), 0), ValueError, "must be convex"),
        (lambda: ExponentialFamily(np.log, np.positive, 0), ValueError, "finite at theta0"),
        (lambda: ExponentialFamily(1, half_square, 0), TypeError, "eta must be a function"),
        (lambda: ExponentialFamily(np.sum, half_square, 0), ValueError, "eta must be vectorised"),
        (lambda: CustomModel(lambda y, t: np.exp(normal_log_g(y, t)), 0), ValueError, "0 at theta0"),
        (lambda: CustomModel(normal_log_g, 0, bounds=(1, 2)), ValueError, "bounds must be"),
        (lambda: CustomModel(normal_log_g, [0, 1]), ValueError, "one number"),
        (lambda: CustomModel(normal_log_g, 0, support=(1, 0)), ValueError, "support must be"),
        (lambda: CustomModel(normal_log_g, 0, distribution=stats.norm()), TypeError, "distribution must be a function"),
        (lambda: CustomModel(lambda y, t: normal_log_g(y, t + np.sin(3 * t)), 0), ValueError, "one peak in theta"),
        (lambda: CustomModel(normal_log_g, 0, support=(-1, 1)).design(gamma=9), NoUMPBTError, "of 18 .* largest"),
    ]:
        with pytest.raises(error, match=message):
            build()


@pytest.mark.parametrize("threshold", [{}, {"alpha": [0.2, 1e-4]}, {"gamma": 3}, {"gamma": 1e4}], ids=str)
def test_a_g_that_levels_off_is_refused(threshold):
    """Beyond the classical critical value these equal γ, so the power would be 0."""
    laplace = CustomModel(lambda y, t: abs(y) - abs(y - t), 0, distribution=stats.laplace)
    uniform = CustomModel(
        lambda y, t: np.where(y <= t, -np.log(t), -np.inf), 1, bounds=(0, 1), distribution=lambda t: stats.uniform(0, t)
    )
    for model in laplace, uniform:
        for alternative in model.alternatives:
            with pytest.raises(NoUMPBTError, match=r"strictly monotone.*umpbt\.existence\.check"):
                model.design(**threshold, alternative=alternative)


def test_a_g_that_levels_off_further_out_is_accepted():
    model = CustomModel(lambda y, t: special.huber(1, y) - special.huber(1, y - t), 0)
    design = model.design(log_gamma=5, alternative="greater")
    assert_allclose([design.theta, design.critical_value], 5.5, rtol=1e-6)  # the largest log g is y − 1/2


def test_a_distribution_that_contradicts_the_model_is_refused():
    options = {"bounds": (0, 1), "distribution": lambda p: stats.binom(30, p)}
    for n in (1, 29, [30, 31]):
        with pytest.raises(ValueError, match=r"distribution contradicts.*n is given"):
            ExponentialFamily(special.logit, lambda p: -np.log1p(-p), 0.2, n=n, **options)
    with pytest.raises(ValueError, match=r"distribution contradicts.*not the mean"):
        ExponentialFamily(np.positive, half_square, 0, n=4, distribution=lambda mu: stats.Normal(mu=mu, sigma=0.5))
    with pytest.raises(ValueError, match=r"distribution contradicts.*under theta minus"):
        CustomModel(lambda y, mu: -normal_log_g(y, mu), 0, distribution=stats.norm)


def poissons(mean):
    return families(np.log, np.positive, mean, 1, bounds=POSITIVE, distribution=stats.poisson)


def test_tiny_levels_of_discrete_models():
    """The counts are from exact sums of the probabilities."""
    for model in binomials(300, 0.2):
        assert model.design(alpha=1e-20, alternative="greater").test([131, 132]).reject.tolist() == [False, True]
        assert model.design(alpha=1e-20, alternative="less").test([7, 6]).reject.tolist() == [False, True]
    for model in poissons(20):
        assert_array_equal(model.design(alpha=[1e-16, 1e-17], alternative="greater").critical_value // 1, [67, 68])
        with pytest.raises(NoUMPBTError, match="a level at which the model can be evaluated"):
            model.design(alpha=5e-324, alternative="greater")


def test_counts_that_are_vast_or_fractional():
    for model in poissons(20):
        for alternative in ("two-sided", "greater"):
            result = model.design(alternative=alternative).test([1e5, 1e17, 1e308, np.inf, np.nan])
            assert_array_equal(result.pvalue, [0, 0, 0, 0, np.nan])
        assert_allclose(model.log_bf(da.from_array([2.5, -1]), 30).compute(), [2.5 * np.log(1.5) - 10, np.nan])
    with pytest.raises(ValueError, match="stay below 1e12"):
        umpbt.simulate(model.design(), 1e15)


def test_a_side_without_enough_evidence_says_what_to_do():
    with pytest.raises(NoUMPBTError, match=r"factor of 6 .* below theta0.*alternative=.*support= and discrete=True"):
        ExponentialFamily(np.positive, np.exp, 0).design(gamma=3)
    counts = ExponentialFamily(np.positive, np.exp, 0, support=POSITIVE, discrete=True).design(gamma=3)
    assert np.exp(counts.theta_upper) == pytest.approx(umpbt.Poisson(1, 1).design(gamma=3).theta_upper)


@normals
def test_alpha_too_large_to_match(model):
    with pytest.raises(NoUMPBTError, match=r"alpha must be below 0\.5"):
        model.design(alpha=0.6, alternative="greater")


@normals
def test_containers_survive(model):
    y, expected = np.array([-1, np.nan, 3]), [-4, np.nan, 4]
    pd.testing.assert_series_equal(model.log_bf(pd.Series(y, list("abc")), 2), pd.Series(expected, list("abc")))
    crossed = model.log_bf(xr.DataArray(y, dims="y").chunk(2), xr.DataArray([2, 0, np.inf], dims="theta").chunk(2))
    assert crossed.chunks
    assert_array_equal(crossed.transpose("theta", "y"), [expected, 0 * y, np.nan * y])
    assert_array_equal(model.log_bf(da.from_array(y, 2), 2).compute(), expected)
    assert_allclose(model.boundary(pd.Series([1, 2]), log_gamma=2).values, [2.5, 2])


@normals
def test_models_are_values(model):
    copy = pickle.loads(pickle.dumps(model.design(gamma=3)))
    assert copy.model.log_bf(3, 2) == 4
    assert model == model != CustomModel(np.multiply, 0)
    assert len({model, model}) == 1
    assert repr(model).startswith(f"{type(model).__name__}(theta0=0")
    with pytest.raises(AttributeError):
        model.theta0 = 1


@normals
def test_bits_do_not_depend_on_layout(model):
    gammas = np.array([[1.5, 3], [20, 1e9]])
    expected = [[model.design(gamma=gamma, alternative="less").theta for gamma in row] for row in gammas]
    for held in layouts(gammas).values():
        assert_array_equal(model.design(gamma=held, alternative="less", workers=2).theta, expected)
    assert (
        model.design(gamma=[]).theta_upper.shape
        == model.log_bf([], 1).shape
        == model.boundary([], gamma=2).shape
        == (0,)
    )
    assert type(model.log_bf(np.array(1.0), 1)) is type(model.design(gamma=2).critical_upper) is np.float64


@normals
def test_hostile_numbers(model):
    assert_array_equal(model.log_bf(VALUES, 1), np.array(VALUES) - 0.5)
    assert_array_equal(model.log_bf(VALUES, 0), np.where(np.isnan(VALUES), np.nan, 0))
    for value in VALUES:
        try:
            theta = model.design(log_gamma=value, alternative="greater").theta
        except ValueError:
            assert not 1e-10 <= value <= 1e10
        else:
            assert theta == pytest.approx(np.sqrt(2) * np.sqrt(value), rel=1e-6)
    for alpha in (1e-300, 0.499):
        assert model.design(alpha=alpha, alternative="greater").theta == pytest.approx(stats.norm.isf(alpha))


def test_limits_at_the_ends_of_the_bounds():
    model, family, _ = binomials(4, 0.5)
    assert_allclose(family.log_bf([[0], [2], [4]], [0, 1]), model.log_bf([[0], [2], [4]], [0, 1]))


def test_a_count_with_two_modes_has_no_two_sided_pvalue():
    """Its least likely counts lie in the middle, where no Bayes factor of this kind could reject."""
    counts, null = np.arange(21), stats.betabinom.pmf(np.arange(21), 20, 0.5, 0.5)

    def log_normalizer(theta):
        return special.logsumexp(np.multiply.outer(theta, counts), axis=-1, b=null)

    def distribution(theta):
        return stats.rv_discrete(values=(counts, null * np.exp(theta * counts - log_normalizer(theta))))

    model = umpbt.ExponentialFamily(np.positive, log_normalizer, 0, bounds=(-9, 9), distribution=distribution)
    with pytest.raises(NoUMPBTError, match="two modes"):
        model.design()
    assert np.isnan(model.design(gamma=2).test(10).pvalue)
    assert_allclose(model.design(alpha=0.2, alternative="greater").test(19).pvalue, null[19:].sum())
