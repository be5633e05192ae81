"""Plots of accumulating evidence and of inclusion probabilities."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import umpbt
from umpbt import plot


@pytest.fixture
def ax():
    return Figure(layout="constrained").subplots()


def test_each_set_of_studies_has_its_curve(ax):
    z = pd.DataFrame([[1, 2, 0.5], [0, np.nan, -1]], ["sleep", "mood"], ["pilot", "first", "second"])
    plot.cumulative_evidence(umpbt.combine(umpbt.NormalMean(), z, prior=umpbt.priors.Point(1)), label="z", ax=ax)
    assert_allclose([line.get_ydata() for line in ax.lines[:2]], np.exp(np.nancumsum(z - 0.5, axis=1)))
    assert ax.get_legend_handles_labels()[1][:3] == ["z, sleep", "z, mood", "γ = 10"]
    assert [tick.get_text() for tick in ax.get_xticklabels()] == list(z.columns)


def test_overwhelming_evidence_can_be_drawn(ax):
    plot.cumulative_evidence(umpbt.combine(umpbt.NormalMean(), np.full(40, 9), prior=umpbt.priors.Normal(1)), ax=ax)
    ax.figure.draw_without_rendering()
    assert np.isnan(ax.lines[0].get_ydata()[-1])


def test_bars_fall_and_leave_out_what_is_always_in(ax, rng):
    x = pd.DataFrame(rng.normal(size=(50, 3)), columns=["noise", "age", "dose"])
    found = umpbt.select_variables(x, x["dose"] + rng.normal(size=50), always="age")
    plot.inclusion(found, ax=ax)
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["dose", "noise"]
    assert_allclose([bar.get_width() for bar in ax.patches], found.inclusion[[2, 0]])


@pytest.mark.parametrize("draw", [plot.cumulative_evidence, plot.inclusion])
def test_other_results_are_refused(draw):
    with pytest.raises(TypeError, match="must be what umpbt"):
        draw(umpbt.from_z(1))
