"""The plot of a study's rates, and the example that ends in one."""

import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import umpbt
from umpbt import plot

SPREADS = {"narrow": 1, "wide": 3}
METHODS = {"UMPBT": lambda z, **_: umpbt.from_z(z, gamma=3), "positive": lambda z, **_: z > 0}
STUDY = umpbt.simulate_study(
    lambda rng, size, sd, mean: rng.normal(mean, sd, size), METHODS, {"sd": SPREADS, "mean": [2, 0, 1]}, replicates=500
)


def curves(study=STUDY, *arguments, **options):
    ax = plot.rates(study, *arguments, ax=Figure().subplots(), **options)
    return ax, {bars.get_label(): bars for bars in ax.containers}


@pytest.mark.parametrize("rate", ["rate", "for_null"])
def test_each_curve_is_its_rows_of_the_frame(rate):
    ax, drawn = curves(rate=rate)
    assert ax.get_xlabel() == "mean"
    for (sd, method), rows in STUDY.to_frame().dropna(subset=rate).sort_values("mean").groupby(["sd", "method"]):
        line, _, (bars,) = drawn.pop(f"{method}, sd = {sd}")
        assert_allclose(line.get_xydata(), rows[["mean", rate]])
        assert_allclose(np.array(bars.get_segments())[..., 1], rows[[f"{rate}_low", f"{rate}_high"]], atol=1e-15)
        assert line.get_color() == f"C{list(METHODS).index(method)}"
        assert line.get_linestyle() == {"narrow": "-", "wide": "--"}[sd]
    assert not drawn


def test_text_levels_are_categories_and_where_picks_a_panel():
    ax, drawn = curves(STUDY, "sd", where={"mean": 1})
    assert [tick.get_text() for tick in ax.get_xticklabels()] == list(SPREADS)
    assert ax.get_title() == "mean = 1"
    assert_allclose(drawn["positive"][0].get_ydata().astype(float), STUDY.rate[:, 2, 1])
    assert drawn["positive"][0].get_linestyle() == "None"


def test_simulations_are_studies():
    study = umpbt.simulate(umpbt.ChiSquared(6).design(gamma=[[3], [10]]), [0, 5, 10], replicates=100)
    assert_allclose(curves(study)[1]["gamma = 10"][0].get_xydata(), np.c_[[0, 5, 10], study.rate[1]])
    assert len(curves(umpbt.simulate_tables([0.2, 0.8], 10, replicates=100))[1]) == 1


@pytest.mark.parametrize(
    ("options", "naming"),
    [
        ({"x": "n"}, "x must be"),
        ({"where": {"n": 1}}, "where"),
        ({"where": {"mean": 7}}, "no point"),
        ({"rate": "y"}, "name"),
    ],
)
def test_refusals(options, naming):
    with pytest.raises(ValueError, match=naming):
        curves(**options)


def test_the_example_of_heavy_tails(tmp_path):
    plt.switch_backend("agg")
    runpy.run_path(str(Path(__file__).parents[2] / "examples/heavy_tails.py"))["main"](tmp_path, replicates=4000)
    plt.close("all")
    sizes = pd.read_csv(tmp_path / "heavy_tails.csv").query("shift == 0").set_index("errors")["p < 0.05"]
    percent = sizes.str.split().str[0].astype(float)
    assert_allclose(percent["normal"], 5, atol=1.2)
    assert all(percent["Cauchy"] < 3)  # heavy tails make the t test conservative
    assert (tmp_path / "heavy_tails.pdf").read_bytes().startswith(b"%PDF")
