"""Plots of results and of designs with priors, overlays, and plots against n and the prior's scale."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats

import umpbt
from umpbt import plot
from umpbt.priors import Beta, Cauchy, Moment, Normal, Point

MEAN = umpbt.NormalMean(25)


@pytest.fixture
def ax():
    return Figure(layout="constrained").subplots()


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def normal_prior_bf(mean, n, scale):
    return stats.norm.pdf(mean, 0, np.sqrt(scale**2 + 1 / n)) / stats.norm.pdf(mean, 0, n**-0.5)


def assert_legend_is_clear(ax):
    ax.figure.draw_without_rendering()
    box = ax.get_legend().get_window_extent()
    for line in ax.lines:
        assert not line.get_transform().transform_path(line.get_path()).intersects_bbox(box, filled=False)


def test_a_result_is_marked_and_within_the_range(ax):
    result = MEAN.design(prior=Normal(0.5)).test(1.4)
    curve, _, mark, _ = plot.bayes_factor(result, rivals=False, ax=ax).lines
    assert_allclose(curve.get_ydata(), normal_prior_bf(curve.get_xdata(), 25, 0.5))
    assert_allclose(mark.get_xydata(), [[1.4, normal_prior_bf(1.4, 25, 0.5)]])
    assert curve.get_xdata().max() == 1.4
    assert legend(ax) == ["Normal(scale=0.5)", "observed, BF₁₀ = 5.526e+08", "γ = 10", "favours H₀"]


@pytest.mark.parametrize(
    "design",
    [
        MEAN.design(prior=Point(0.01), alternative="greater"),
        MEAN.design(prior=Normal(1e4), alpha=0.01, alternative="less"),
        MEAN.design(prior=Moment([0.2, 1]), gamma=0.9),
        umpbt.CohensD(3).design(prior=Cauchy(0.7)),
        umpbt.Correlation(5).design(prior=Beta(1, 1)),
        umpbt.Binomial(40, 0.3).design(prior=Beta(1, 1)),
        umpbt.CohensW(100, 3).design(prior=Normal(0.3)),
    ],
    ids=lambda design: f"{type(design.model).__name__}-{type(design.prior).__name__}",
)
def test_any_prior_gets_a_range_that_shows_its_test(design):
    ax = plot.bayes_factor(design, ax=Figure(layout="constrained").subplots())
    assert np.nanmin(ax.lines[0].get_ydata()) < min(design.gamma.min(), 1)
    assert np.nanmax(ax.lines[0].get_ydata()) > design.gamma.max()
    assert_legend_is_clear(ax)
    assert_legend_is_clear(ax := plot.power(design, ax=Figure().subplots()))
    power = ax.lines[0].get_ydata()
    assert power.min() < design.size.max() + 0.01
    assert power.max() > 0.95


@pytest.mark.parametrize(("model", "prior"), [(umpbt.Binomial(5, 0.5), Beta(9, 9)), (umpbt.CohensD(3), Normal(0.1))])
def test_a_design_that_cannot_reach_its_gamma(model, prior, ax):
    design = model.design(prior=prior)
    (curve,) = plot.power(design, ax=ax).lines
    assert curve.get_label().endswith("(never rejects)")
    assert np.isfinite(curve.get_xdata()).all()
    assert not curve.get_ydata().any()
    ax = plot.bayes_factor(design, ax=Figure().subplots())
    assert ax.lines[0].get_ydata().max() < 10 < ax.get_ylim()[1]


@pytest.mark.parametrize(
    "result",
    [
        umpbt.from_chi2(16, 6),
        umpbt.from_chi2(5000, 2),
        umpbt.from_chi2([3, np.nan, np.inf], 2),
        umpbt.from_chi2(9, range(1, 13)),
        umpbt.from_t(2.9, 28),
        umpbt.from_z(1, alternative="less"),
        umpbt.binomial_test(15, 20),
        umpbt.contingency_test([[10, 20], [30, 15]]),
    ],
)
def test_the_legend_covers_no_line(result, ax):
    assert_legend_is_clear(plot.bayes_factor(result, ax=ax))


def test_overlays_share_their_guides_and_their_range(ax):
    designs = [MEAN.design(prior=prior, gamma=10, alternative="greater") for prior in (None, Normal(1), Point(0.5))]
    for design in designs:
        plot.bayes_factor(design, ax=ax)
    assert legend(ax) == ["UMPBT", "Normal(scale=1)", "Point(theta=0.5)", "γ = 10", "1 / (−e p log p)", "favours H₀"]
    curves = [line for line in ax.lines if line.get_gid() is None]
    assert len({curve.get_color() for curve in curves}) == 3
    assert_allclose(curves[2].get_xdata(), curves[0].get_xdata())
    assert_legend_is_clear(ax)
    ax = plot.power(designs[1], label="mine", ax=plot.power(designs[0], ax=Figure().subplots()))
    assert legend(ax) == ["UMPBT, gamma = 10", "mine"]


def test_limits_that_the_caller_set_are_kept(ax):
    ax.set(yscale="log", ylim=(0.5, 4))
    assert plot.bayes_factor(MEAN.design(), ax=ax).get_ylim() == (0.5, 4)
    assert_legend_is_clear(ax)


def test_power_by_n(ax):
    n = np.arange(1, 60)
    plot.power_by_n(umpbt.NormalMean, [0.4, 1], n[::-1], sigma=2, alternative="greater", ax=ax)
    plot.power_by_n(umpbt.NormalMean, lambda n: 1 / np.sqrt(n), n, alternative="greater", label="local", ax=ax)
    plot.power_by_n(umpbt.NormalMean, Normal(0.2, loc=0.3), n, alternative="greater", ax=ax)
    z = stats.norm.isf(0.05)
    shifts = 0.2 * np.sqrt(n) - z, 0.5 * np.sqrt(n) - z, 0 * n + 1 - z, (0.3 * np.sqrt(n) - z) / np.sqrt(1 + 0.04 * n)
    for line, shift in zip(ax.lines, shifts, strict=True):
        assert_allclose(line.get_data(), [n, stats.norm.cdf(shift)])
    assert legend(ax)[:3] == ["UMPBT, alpha = 0.05, θ = 0.4", "UMPBT, alpha = 0.05, θ = 1", "local"]


def test_labels_leave_out_what_changes_with_n(ax):
    plot.power_by_n(umpbt.CohensF, 0.25, [20, 50], dfn=[2, 4], prior=umpbt.priors.GPrior(), ax=ax)
    assert legend(ax) == ["GPrior, gamma = 10, dfn = 2", "GPrior, gamma = 10, dfn = 4"]


def test_labelled_arguments_are_not_paired_by_position(ax):
    theta, sigma = pd.Series({"b": 0.2, "a": 0.5}), pd.Series({"a": 1, "b": 2})
    with pytest.raises(ValueError, match="theta must have the labels"):
        plot.power_by_n(umpbt.NormalMean, theta, [9, 16], sigma=sigma, ax=ax)
    plot.power_by_n(umpbt.NormalMean, theta.sort_index(), [9, 16], sigma=sigma, label="", ax=ax)
    assert legend(ax) == ["sigma = 1, θ = 0.5", "sigma = 2, θ = 0.2"]


def test_evidence_by_n(ax):
    n = np.arange(1, 60)
    plot.evidence_by_n(umpbt.NormalMean, 0, n, prior=Point(0.5), alternative="greater", high=6, low=1 / 3, ax=ax)
    log_bf = stats.norm(-n / 8, np.sqrt(n) / 2)
    high, low = log_bf.sf(np.log(6)), log_bf.cdf(-np.log(3))
    assert_allclose([line.get_ydata() for line in ax.lines[:3]], [high, 1 - high - low, low], atol=1e-12)
    plot.evidence_by_n(umpbt.NormalMean, 0, n, label="UMPBT", ax=ax)
    assert legend(ax) == ["Point(theta=0.5), gamma = 10", "UMPBT", "for H₁", "inconclusive", "for H₀"]
    assert_legend_is_clear(ax)


def test_scipy_distributions_by_scale(ax):
    plot.bayes_factor_by_scale(MEAN.design().test(0.5), lambda scale: stats.norm(0, scale), [0.2, 1], ax=ax)
    assert legend(ax)[0] == "norm"
    assert_allclose(ax.lines[0].get_ydata(), normal_prior_bf(0.5, 25, np.array([0.2, 1])), rtol=1e-6)


def test_bayes_factor_by_scale(ax):
    curve, _, mark, _ = plot.bayes_factor_by_scale(MEAN.design(prior=Normal(0.6)).test(0.5), ax=ax).lines
    assert_allclose(curve.get_xdata()[[0, -1]], [0.02, 18])
    assert_allclose(curve.get_ydata(), normal_prior_bf(0.5, 25, curve.get_xdata()))
    assert_allclose(mark.get_xydata(), [[0.6, normal_prior_bf(0.5, 25, 0.6)]])
    ax = plot.bayes_factor_by_scale(MEAN.design(alternative="less").test([0, -0.3]), Normal, ax=Figure().subplots())
    assert legend(ax)[:2] == ["Normal, y = 0", "Normal, y = -0.3"]
    assert_allclose(ax.lines[0].get_ydata(), normal_prior_bf(0, 25, ax.lines[0].get_xdata()))


@pytest.mark.parametrize(
    ("draw", "arguments", "error", "message"),
    [
        (plot.boundary, [MEAN.design(prior=Normal(1))], ValueError, "how a UMPBT's alternative is chosen"),
        (plot.bayes_factor_by_scale, [MEAN.design().test(1)], TypeError, "prior must be a class"),
        (plot.bayes_factor_by_scale, [MEAN.design().test(1), Normal(1)], TypeError, "prior must be a class"),
        (plot.bayes_factor_by_scale, [MEAN.design(prior=stats.norm(0, 2)).test(1)], TypeError, "function of the scale"),
        (plot.bayes_factor_by_scale, [MEAN.design(), Normal], TypeError, "result must be"),
        (plot.bayes_factor_by_scale, [MEAN.design().test(1), Normal, [0, 1]], ValueError, "scale must be"),
        (plot.power_by_n, [MEAN, 1, [5]], TypeError, "model must be"),
        (plot.power_by_n, [umpbt.StudentT, 1, [5]], TypeError, "CohensD"),
        (plot.power_by_n, [np.sqrt, 1, [5]], TypeError, "must make a Model"),
        (plot.evidence_by_n, [umpbt.NormalMean, 1, []], ValueError, "at least one"),
    ],
)
def test_errors_name_their_cause_before_anything_is_drawn(draw, arguments, error, message, ax):
    with pytest.raises(error, match=message):
        draw(*arguments, ax=ax)
    assert not ax.lines
