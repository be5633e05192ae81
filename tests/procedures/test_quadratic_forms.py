"""Wald's test and the score test."""

import hostile
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from mpmath import mp
from numpy.testing import assert_allclose, assert_array_equal

from umpbt import _core, likelihood_ratio_test, score_test, wald_test

SPECTOR = sm.datasets.spector.load_pandas().data
FULL, REDUCED, TESTED = "GRADE ~ GPA + TUCE + PSI", "GRADE ~ GPA", ["TUCE", "PSI"]


def logit(formula, data=SPECTOR):
    return smf.logit(formula, data).fit(disp=False)


def test_the_three_tests_on_spectors_data():
    # The statistics are statsmodels' own, and the Bayes factors mpmath's.
    full, reduced = logit(FULL), logit(REDUCED)
    at_null = reduced.params.reindex(full.params.index, fill_value=0)
    results = [
        likelihood_ratio_test(full, reduced),
        wald_test(full.params[TESTED], full.cov_params().loc[TESTED, TESTED]),
        score_test(full.model.score(at_null), -full.model.hessian(at_null), df=2),
    ]
    found = [[result.statistic, result.df, result.bf] for result in results]
    assert_allclose(found, [[6.639, 2, 4.426], [5.198, 2, 2.454], [6.460, 2, 4.127]], 0, 5e-4)


def covariances(rng, count, size):
    roots = rng.normal(size=(count, size, 2 * size + 2))
    return roots @ roots.mT


@pytest.mark.parametrize("size", [1, 2, 7, 24])
def test_kernel_against_mpmath(size, rng):
    vectors, matrices = rng.normal(size=(2, 1, size)), covariances(rng, 2, size)
    with mp.workdps(30):
        truths = [mp.fdot(x[0], mp.lu_solve(m.tolist(), x[0].tolist())) for x, m in zip(vectors, matrices, strict=True)]
    for simd in _core.SUPPORTED:
        forms = np.empty(2)
        _core.kernels("tables", simd).quadratic_forms(vectors, matrices, 1e-6, 1e-11, forms)
        assert_allclose(forms, np.array(truths, float), 1e-13)


@pytest.mark.parametrize("test", [wald_test, score_test])
@pytest.mark.parametrize("size", [3, 30])
class TestQuadraticForms:
    def test_stacks_agree_with_numpy_and_with_single_calls(self, test, size, rng):
        vectors, matrices = rng.normal(size=(2, 11, size)), covariances(rng, 11, size)
        result = test(vectors, matrices)
        assert result.df == size
        assert_allclose(
            result.statistic, np.vecdot(vectors, np.linalg.solve(matrices, vectors[..., None])[..., 0]), 1e-12
        )
        assert_array_equal(
            test(vectors[1], matrices[0]).statistic, [test(x, matrices[0]).statistic for x in vectors[1]]
        )
        for x, m in zip(hostile.layouts(vectors).values(), hostile.layouts(matrices).values(), strict=True):
            assert_array_equal(test(x, m).statistic, result.statistic)
        assert test(vectors[:0], matrices).bf.shape == (0, 11)

    def test_units_do_not_matter(self, test, size, rng):
        x, matrix, units = rng.normal(size=size), covariances(rng, 1, size)[0], np.logspace(-150, 150, size)
        assert_allclose(test(x * units, matrix * np.outer(units, units)).statistic, test(x, matrix).statistic, 1e-12)

    def test_missing_and_infinite(self, test, size):
        vectors, matrices = np.ones((4, size)), np.tile(np.eye(size), (4, 1, 1))
        vectors[1, 0], vectors[2, 0], matrices[3, 0, 1] = np.nan, np.inf, np.nan
        assert_array_equal(test(vectors, matrices).statistic, [size, np.nan, np.inf, np.nan])

    @pytest.mark.parametrize(
        ("corner", "message"),
        [
            ([[2, 1], [0.999, 2]], r"\[1\] is not symmetric"),
            ([[1, 2], [2, 1]], r"\[1\] is not positive definite"),
            ([[-1, 0], [0, -1]], "not positive definite"),
            ([[0, 0], [0, 1]], "not positive definite"),
            (np.outer([0.1, 0.7], [0.1, 0.7]), "not positive definite"),
            ([[np.inf, 0], [0, 1]], "finite, but"),
            ([[1, np.inf], [np.inf, 1]], "finite, but"),
        ],
    )
    def test_refuses_a_matrix(self, test, size, corner, message):
        matrices = np.tile(np.eye(size), (2, 1, 1))
        matrices[1, :2, :2] = corner
        with pytest.raises(ValueError, match=message):
            test(np.ones(size), matrices)


def test_one_estimate_and_its_variance():
    for estimate, variance in zip(*(values.tolist() for values in hostile.grid(2)), strict=True):
        if variance <= 0 or variance == np.inf:
            with pytest.raises(ValueError, match="cov"):
                wald_test(estimate, variance)
        else:
            both = wald_test(estimate, variance).statistic, float(mp.mpf(estimate) ** 2 / variance)
            assert_allclose(*np.minimum(both, 1e308), 1e-14, 1e-300)  # either may just overflow


def test_labels_and_null_values():
    cov = pd.DataFrame([[4, 1], [1, 5]], ["a", "b"], ["a", "b"])
    assert_allclose(wald_test(pd.Series({"b": -3, "a": 5}), cov, null=pd.Series({"a": 2, "b": 1})).statistic, 7)
    assert_allclose(wald_test([3, -4], cov[["b", "a"]]).statistic, 7)
    assert_allclose(wald_test(pd.Series({"a": 4, "b": -3}), pd.DataFrame(cov.to_numpy()), null=1).statistic, 7)
    with pytest.raises(ValueError, match="labels"):
        wald_test(pd.Series({"a": 1, "c": 2}), cov)


def test_workers_give_the_same_bits(rng):
    vectors, matrices = rng.normal(size=(40_001, 2)), covariances(rng, 40_001, 2)
    assert_array_equal(wald_test(vectors, matrices, workers=2).log_bf, wald_test(vectors, matrices).log_bf)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: wald_test([1, 2], [1, 1]), r"shape \(..., 2, 2\)"),
        (lambda: wald_test([], np.zeros((0, 0))), "at least one"),
        (lambda: wald_test([1], [[1]], null=[1, 2]), "null has 2"),
        (lambda: wald_test(np.ones((3, 2)), [np.eye(2)] * 2), "broadcast"),
        (lambda: score_test([1, 2], np.eye(2), df=3), "at most 2"),
    ],
)
def test_refuses_shapes(call, message):
    with pytest.raises(ValueError, match=message):
        call()
