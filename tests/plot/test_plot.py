"""What the plots draw."""

import runpy
import subprocess
import sys
from pathlib import Path

import hostile
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import umpbt
from umpbt import plot

DESIGN = umpbt.ChiSquared(6).design()


@pytest.fixture
def ax():
    return Figure().subplots()


def log_g(y, theta):
    return stats.ncx2.logpdf(y, 6, theta) - stats.chi2.logpdf(y, 6)


def test_boundary_marks_its_minimum(ax):
    curve, best = plot.boundary(DESIGN, ax=ax).lines
    theta, r = curve.get_data()
    assert_allclose(np.exp(log_g(r, theta)), 3.458, rtol=1e-4)
    assert_allclose(best.get_xydata(), [[7.3119, stats.chi2.isf(0.05, 6)]], rtol=1e-5)
    assert 0 < r.min() - best.get_ydata()[0] < 1e-3


def test_boundary_marks_a_two_sided_designs_own_alternatives(ax):
    design = umpbt.Binomial([12, 30], 0.3).design(alpha=0.05)
    marked = [line.get_xdata()[0] for line in plot.boundary(design, ax=ax).lines if len(line.get_xdata()) == 1]
    assert_allclose(marked, [*design.theta_lower, *design.theta_upper])


def test_bayes_factor_and_rivals(ax):
    ours, threshold, johnson, bound, largest, one = plot.bayes_factor(DESIGN, [20, 12.654], ax=ax).lines
    y, p = np.array([12.654, 20]), stats.chi2.sf([12.654, 20], 6)
    assert_allclose(ours.get_data(), [y, np.exp(log_g(y, DESIGN.theta))])
    assert_allclose(threshold.get_ydata(), 3.458, rtol=1e-4)
    assert_allclose(johnson.get_ydata()[0], 2.97, rtol=1e-3)  # the paper's section 3.2.1
    assert_allclose(bound.get_ydata(), -1 / (np.e * p * np.log(p)))
    assert np.all(largest.get_ydata() > ours.get_ydata())
    assert (threshold.get_label(), one.get_ydata()) == ("γ = 3.458", [1, 1])
    assert len(plot.bayes_factor(DESIGN, rivals=False, ax=Figure().subplots()).lines) == 3


def test_simulated_points_go_with_their_curves(ax):
    study = umpbt.simulate_tables([[0.3, 0.2], [0.2, 0.3]], [[50], [900]], alpha=[0.05, 0.01], replicates=500, rng=1)
    plot.power(study, ax=ax)
    for k, alpha in enumerate([0.05, 0.01]):
        curve, points = ax.lines[k], ax.containers[k][0]
        assert curve.get_label() == f"asymptotic, alpha = {alpha}"
        assert_allclose(curve.get_ydata(), stats.ncx2.sf(stats.chi2.isf(alpha, 1), 1, curve.get_xdata()))
        assert_allclose(points.get_xydata(), np.c_[[2, 36], study.rate[:, k]])
        assert points.get_color() == curve.get_color()
        assert_allclose(np.array(ax.containers[k][2][0].get_segments())[..., 1].T, np.array(study.interval())[..., k])


@pytest.mark.parametrize("draw", [plot.boundary, plot.bayes_factor, plot.power])
@pytest.mark.parametrize(
    "design",
    [
        umpbt.NormalMean(10, 100).design(),
        umpbt.Binomial([3, 30], 0.3).design(),
        umpbt.Poisson(5, 1).design(alternative="less"),
        umpbt.NegativeBinomial(5, 0.4).design(alternative="greater"),
        umpbt.OddsRatio(20, 30, 15).design(),
        umpbt.Exponential(4, 2).design(),
        umpbt.StudentT(4).design(),
        umpbt.FisherF(3, 20).design(),
        umpbt.CustomModel(lambda y, theta: y * theta - theta**2 / 2, 0, distribution=stats.norm).design(gamma=3),
    ],
    ids=lambda design: type(design.model).__name__,
)
def test_every_model_gets_a_useful_range(draw, design, ax):
    assert draw(design, ax=ax) is ax
    points = np.concatenate([line.get_xydata() for line in ax.lines if len(line.get_xdata()) > 2])
    x, y = points[np.isfinite(points).all(axis=1)].T
    assert len(x) > len(points) / 2
    if draw is plot.bayes_factor:
        assert y.min() < 1 < np.min(design.gamma) < y.max()
    else:
        centre = np.max(design.theta_upper if design.alternative == "two-sided" else design.theta)
        assert x.min() < centre <= x.max()


def test_the_papers_figures():
    def curves(draw):
        return [line.get_ydata() for line in draw(ax=Figure().subplots()).lines]

    assert curves(plot.evidence_thresholds)[0][[5, 118]].round(2).tolist() == [3.46, 3.67]
    assert curves(plot.alternatives)[0][5].round(2) == 7.31
    posteriors = np.round(curves(plot.null_posteriors), 3)
    assert [(row.min(), row.max()) for row in posteriors[[0, 2]]] == [(0.214, 0.227), (0.051, 0.055)]


def test_the_example_prints_numbers_that_agree(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples/paper_figures.py"))["print_numbers"]()
    rows = [line.split()[-2:] for line in capsys.readouterr().out.splitlines()[1:15]]
    assert_allclose(*np.array(rows, float).T, rtol=0.01)


def test_the_example_shows_that_no_prior_beats_the_umpbt(capsys, monkeypatch, tmp_path):
    plt.switch_backend("agg")
    monkeypatch.setattr("sys.argv", ["most_powerful.py", str(tmp_path / "power.png")])
    figure = runpy.run_path(str(Path(__file__).parents[2] / "examples/most_powerful.py"), run_name="__main__")["figure"]
    plt.close(figure)
    best, *others = (line.get_ydata() for line in figure.axes[1].lines)
    assert np.all(best > others)
    assert capsys.readouterr().out.count(" 0 of 241") == len(others) + 1 == 6
    assert (tmp_path / "power.png").exists()


@pytest.mark.parametrize("draw", [plot.boundary, plot.bayes_factor, plot.power])
def test_hostile_abscissae(draw, ax):
    drawable = [value for value in hostile.VALUES if 0 <= value < 1e150]
    draw(DESIGN, drawable, ax=ax).figure.draw_without_rendering()
    assert_array_equal(ax.lines[0].get_xdata(), sorted(drawable))
    for value in [*(set(hostile.VALUES) - set(drawable)), [[1, 2]]]:
        with pytest.raises(ValueError, match=r"theta|y must"):
            draw(DESIGN, value, ax=ax)
    for values in ([], np.array(2.0), *hostile.layouts([1, 2, 3]).values()):
        ax.lines[0].remove()
        count = len(ax.lines)
        assert_array_equal(draw(DESIGN, values, ax=ax).lines[count].get_xdata(), np.ravel(values))
    with pytest.raises(ValueError, match="100 curves"):
        draw(umpbt.ChiSquared(np.arange(1, 200)).design(), ax=ax)
    with pytest.raises(ValueError, match="log_gamma"):
        draw(DESIGN.model.design(log_gamma=1e308), ax=ax)
    with pytest.raises(TypeError, match="design"):
        draw(DESIGN.model, ax=ax)


def test_a_figure_is_made_if_none_is_given():
    plt.switch_backend("agg")
    ax = plot.power(DESIGN)
    assert ax.figure is plt.gcf()
    plt.close(ax.figure)


def test_importing_loads_no_optional_package():
    script = "import sys, umpbt; umpbt.plot.power; sys.exit(bool({'matplotlib', 'tqdm', 'pandas'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
