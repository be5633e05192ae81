"""What the plots of sequential designs draw."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import umpbt
from umpbt import plot

PLAN = umpbt.sequential_design(umpbt.NormalMean, [10, 20, 30], alternative="greater")


@pytest.fixture
def ax():
    return Figure().subplots()


def test_a_path_is_drawn_to_its_stop(ax):
    accept, reject, path, stop = plot.sequential_boundaries(PLAN, [0.3, 0.9, np.nan], ax=ax).lines
    assert_array_equal([accept.get_ydata(), reject.get_ydata()], PLAN.to_frame().iloc[:, 1:].T)
    assert_array_equal(path.get_xydata(), [[10, 0.3], [20, 0.9]])
    assert_array_equal(stop.get_xydata(), [[20, 0.9]])
    assert path.get_label() == "reject at n = 20"


def test_a_counts_boundaries_lie_between_whole_numbers(ax):
    plan = umpbt.sequential_design(umpbt.Binomial, [20, 40], p0=0.5)
    lines = plot.sequential_boundaries(plan, ax=ax).lines
    assert_array_equal([line.get_ydata()[-1] for line in lines], [13.5, 13.5, 26.5, 26.5])


def test_a_plan_that_never_stops_can_be_drawn(ax):
    plan = umpbt.sequential_design(umpbt.Binomial, [1, 2], p0=0.5, prior=umpbt.priors.Beta(1, 1))
    assert len(plot.sequential_boundaries(plan, [[0, 1], [1, 2]], ax=ax).lines) == 8


def test_the_fixed_design_is_beside_the_first_plan(ax):
    own, fixed = plot.sequential_power(PLAN, ax=ax).lines
    theta = own.get_xdata()
    assert_array_equal(own.get_ydata(), PLAN.power(theta))
    assert_allclose(fixed.get_ydata(), stats.norm.sf(stats.norm.isf(0.05) - theta * np.sqrt(30)))
    assert fixed.get_ydata()[-1] > 0.999
    assert len(plot.sequential_power(PLAN, label="again", ax=ax).lines) == 3


def test_expected_n(ax):
    own, fixed = plot.sequential_expected_n(PLAN, [5, 0], ax=ax).lines
    assert_allclose(own.get_xydata(), [[0, PLAN.expected_n(0)], [5, 10]])
    assert_array_equal(fixed.get_ydata(), 30)


def test_refusals(ax):
    with pytest.raises(TypeError, match="must be a SequentialDesign"):
        plot.sequential_power(PLAN.fixed_design, ax=ax)
    with pytest.raises(ValueError, match="at most 100 paths"):
        plot.sequential_boundaries(PLAN, np.zeros((101, 3)), ax=ax)
