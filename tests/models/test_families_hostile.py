"""The exponential families on hostile numbers and layouts, and on many elements at once."""

import itertools

import dask.array as da
import hostile
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import thetas
from scipy import special, stats

import umpbt

PARAMETERS = {
    umpbt.NormalMean: [(5e-324, 0, 1), (1e308, 0, 1e-100), (1, -1e300, 1e290), (1, 0, 5e-324)],
    umpbt.NormalVariance: [(1, 1e-250), (1, 1e250), (1e15, 1)],
    umpbt.Exponential: [(1, 1), (1e15, 1e250)],
    umpbt.Binomial: list(itertools.product([1, 3, 1e15], [5e-324, 1e-20, 0.5, 1 - 1e-16])),
    umpbt.NegativeBinomial: [(1e-300, 0.5), (1, 1e-15), (3, 1 - 1e-16), (1e14, 0.5)],
    umpbt.Poisson: [(1e-150, 1e-150), (1e150, 1e-140), (1e-150, 1e150), (1e15, 1)],
    umpbt.OddsRatio: [(0, 0, 0), (1, 1, 1), (5, 0, 3), (1e12 - 1, 1, 5e11), (5e11, 5e11, 3)],
}
MODELS = [kind(*parameters) for kind, listed in PARAMETERS.items() for parameters in listed]
THRESHOLDS = [{}, {"alpha": 0.05}, {"alpha": 5e-324}, {"log_gamma": 5e-324}, {"gamma": 1e308}, {"log_gamma": 1e308}]


def answer_or_clear_error(call):
    """The call's answer, or None if it names what is allowed. Floating-point flags are errors."""
    try:
        with np.errstate(all="raise"):
            return call()
    except ValueError as error:
        if " must be " not in str(error):
            raise
    return None


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_extreme_models_and_thresholds(model):
    def check(design):
        assert 0 <= design.size <= 1.001 * np.exp(-min(design.log_gamma, 700))  # Markov's inequality
        assert not np.isnan([*thetas(design), *design.critical_values, design.power(thetas(design)[0])]).any()
        return repr(design)

    answers = [
        answer_or_clear_error(lambda a=alternative, t=threshold: check(model.design(alternative=a, **t)))
        for alternative, threshold in itertools.product(["greater", "less", "two-sided"], THRESHOLDS)
    ]
    assert all(answers[:: len(THRESHOLDS)])  # the default threshold always has a design


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_extreme_statistics_and_alternatives(model):
    y, theta = (
        [value for value in hostile.VALUES[:-1] if answer_or_clear_error(lambda v=value, c=check: c(v)) is not None]
        for check in (model.design().test, model.design().power)
    )
    with np.errstate(all="raise"):
        assert not np.isnan(model.log_bf(np.reshape(y, (-1, 1)), theta)).any()
        for alternative in "greater", "less", "two-sided":
            design = model.design(alternative=alternative)
            result, power = design.test(y), design.power(theta)
            assert ((power >= 0) & (power <= 1)).all()
            assert (result.log_pvalue <= 0).all()
            assert not np.isnan(result.log_bf).any()


@settings(max_examples=400)
@given(*[hostile.numbers | st.sampled_from([0.2, 1, 2, 7, 40])] * 4)
def test_hostile_numbers_give_an_answer_or_a_clear_error(a, b, c, d):
    for call in [
        lambda: umpbt.from_z(a, alpha=b),
        lambda: umpbt.NormalMean(a, b, c).design().test(d),
        lambda: umpbt.NormalVariance(a, b).design(gamma=c).test(d),
        lambda: umpbt.NegativeBinomial(a, b).design(log_gamma=c).test(d),
        lambda: umpbt.binomial_test(a, b, c),
        lambda: umpbt.poisson_test(a, b, c, gamma=d),
        lambda: umpbt.fisher_test([[a, b], [c, d]]),
    ]:
        numbers = answer_or_clear_error(lambda call=call: (call().log_bf, call().pvalue, len(repr(call()))))
        assert numbers is None or np.isnan([a, b, c, d]).any() or not np.isnan(numbers).any()


TESTS = {
    "from_z": lambda counts, **options: umpbt.from_z(counts[..., 0, 0], **options),
    "binomial_test": lambda counts, **options: umpbt.binomial_test(counts[..., 0, 0], counts[..., 1, 1], **options),
    "poisson_test": lambda counts, **options: umpbt.poisson_test(counts[..., 0, 0], counts[..., 1, 1], 0.5, **options),
    "fisher_test": umpbt.fisher_test,
}


def draw_counts(rng, size):
    return np.floor(rng.uniform(size=(size, 2, 2)) * rng.choice([3, 40, 900], (size, 1, 1))).cumsum(1).cumsum(2) + 1


@pytest.mark.parametrize("test", TESTS.values(), ids=TESTS)
@pytest.mark.parametrize("options", [{}, {"alpha": 0.05}, {"alpha": 0.05, "alternative": "less"}], ids=str)
def test_bits_do_not_depend_on_neighbours_or_layout(test, options, rng):
    def quantities(counts):
        result = test(counts, **options)
        return np.broadcast_arrays(result.log_bf, result.log_pvalue, result.design.size)

    counts = draw_counts(rng, 30)
    together = quantities(counts)
    assert_array_equal(np.transpose([quantities(table) for table in counts]), together)
    for held in hostile.layouts(counts).values():
        assert_array_equal(quantities(held), together)
    assert np.shape(quantities(counts[:0])) == (3, 0)


@pytest.mark.parametrize("test", TESTS.values(), ids=TESTS)
def test_workers_change_no_bits(test, rng):
    counts = draw_counts(rng, 70_000)
    one, two = test(counts), test(counts, workers=2)
    assert_array_equal([one.log_bf, one.pvalue], [two.log_bf, two.pvalue])


def test_invalid_lazy_data_gives_nan():
    values = da.from_array(np.array([-1.0, 0.5, 11]))
    assert_array_equal(np.isnan(umpbt.Binomial(10, 0.3).design().log_bf(values)), [True, False, True])
    assert_array_equal(np.isnan(umpbt.Binomial(10, 0.3).boundary(values, gamma=3)), [True, False, True])
    for model in umpbt.Exponential(2, 1), umpbt.Poisson(2, 1), umpbt.OddsRatio(20, 20, 20):
        assert_array_equal(np.isnan([model.log_bf(values, 2), model.log_bf(2, values)]), [[True, False, False]] * 2)


def test_a_million_binomial_designs(rng):
    n = np.floor(10 ** rng.uniform(2, 9, 10**6))
    model, some = umpbt.Binomial(n, 0.3), slice(None, None, 1000)
    p = model.design(gamma=10, alternative="greater").theta
    assert_allclose(n * (special.rel_entr(p, 0.3) + special.rel_entr(1 - p, 0.7)), np.log(10), rtol=1e-6)
    critical = model.design(alpha=0.05, alternative="greater").critical_value
    assert_array_equal(np.floor(critical[some]), stats.binom.isf(0.05, n[some], 0.3))
