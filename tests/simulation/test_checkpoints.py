"""Stopping a study, going on, reading it back, and refusing files that must not be touched."""

import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import resumable
from numpy.testing import assert_allclose, assert_array_equal

import umpbt
from umpbt.simulation._engine import checkpoint

SAMPLE = Path(__file__).with_name("format_1.sqlite")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "run ü?#%.sqlite".replace("?", "?" * (sys.platform != "win32"))


def assert_same(study, other):
    first, second = (each.to_frame(quantiles=[0, 0.1, 0.5, 1]) for each in (study, other))
    pd.testing.assert_frame_equal(first, second, check_exact=True)
    assert study.seed == other.seed


def raising(error, after):
    """Something to do before each draw, which raises once there have been so many."""
    allowed = iter(range(after))

    def before_draw(size):
        if next(allowed, None) is None:
            raise error

    return before_draw


def start(file, workers=1):
    command = [sys.executable, resumable.__file__, str(file), str(workers)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, stdin=subprocess.PIPE)


def test_a_run_killed_at_random_moments_ends_with_the_same_numbers(file):
    rng, finished = np.random.default_rng(0), []
    for workers in 1, 2, 1, 2:
        with start(file, workers) as process:
            for _ in range(rng.integers(12, 22)):
                process.stdout.readline()
            time.sleep(rng.uniform(0, 0.01))
            process.kill()
        finished.append(umpbt.read_study(file).to_frame().replicates.sum() // len(resumable.METHODS))
    assert finished == sorted(finished)
    assert finished[0] < finished[-1] < 4 * 5000
    sizes = []
    assert_same(resumable.run(file, sizes.append), resumable.run())
    assert sum(sizes) == 4 * 5000 - finished[-1]


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("error", [KeyboardInterrupt, RuntimeError])
def test_a_run_goes_on_after_an_interrupt_or_an_error(file, error, workers):
    for after in 0, 3, 20, 30:
        with pytest.raises(error):
            resumable.run(file, raising(error, after), workers=workers)
        assert "rate" in repr(umpbt.read_study(file))
    assert umpbt.read_study(file).to_frame().replicates.min() >= 16
    assert_same(resumable.run(file), resumable.run())
    assert [path.name for path in file.parent.iterdir()] == [file.name]


@pytest.mark.parametrize("room", [0, 10_000, 30_000])
def test_a_run_goes_on_after_a_full_disk(file, room, monkeypatch):
    resource = pytest.importorskip("resource")
    monkeypatch.setattr(checkpoint, "SAVE_EVERY", 0)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(OSError, match="could not be written"):
            resumable.run(file)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert_same(resumable.run(file), resumable.run())


@pytest.mark.parametrize("batch", [None, 50])
def test_more_replicates_extend_a_study(file, batch):
    sizes = []
    for replicates in 5, 16, 17, 1000, 1001, 5000:
        sizes.clear()
        extended = resumable.run(file, sizes.append, replicates=replicates, batch=batch)
        assert_same(extended, resumable.run(replicates=replicates, batch=batch))
    assert 4 * 3999 <= sum(sizes) < 4 * 4250


def test_a_finished_study_is_read_without_its_functions_and_not_rewritten(file):
    study = resumable.run(file, rng=None)
    before = file.read_bytes()
    assert_same(umpbt.read_study(file), study)
    assert_same(resumable.run(str(file), raising(AssertionError, 0), rng=None), study)
    assert repr(umpbt.read_study(file)) == repr(study)
    assert file.read_bytes() == before


def test_labels_stay_as_they_were(file):
    grid = {"it's": ["x'); DROP TABLE records; --", "é\n\0", None, True, (1, ("a", 2.5)), np.inf, np.nan, 10**30]}
    arguments = lambda rng, size, **_: rng.random(size), {'"; --': lambda u, **_: u < 0.5}, grid
    study = umpbt.simulate_study(*arguments, replicates=9, checkpoint=file)
    assert_same(umpbt.read_study(file), study)
    assert_same(umpbt.simulate_study(*arguments, replicates=9, checkpoint=file), study)


def built_in(kind, **options):
    if kind == "tables":
        return umpbt.simulate_tables([[0.3, 0.2], [0.2, 0.3]], [10, 90], alpha=[[0.05], [0.01]], **options)
    theta = [0, 0.5] if kind == "design" else np.linspace(0, 1, 5001)
    return umpbt.simulate(umpbt.CohensD(9).design(prior=umpbt.priors.Normal(1), gamma=[[3], [9]]), theta, **options)


@pytest.mark.parametrize(("kind", "replicates"), [("design", 70_000), ("tables", 900_000), ("vast", 7)])
def test_simulations_of_designs_and_tables_resume_and_read_back(file, kind, replicates):
    built_in(kind, replicates=replicates, rng=1, checkpoint=file)
    extended = built_in(kind, replicates=2 * replicates, checkpoint=file).to_frame()
    pd.testing.assert_frame_equal(
        extended, built_in(kind, replicates=2 * replicates, rng=1).to_frame(), check_exact=True
    )
    keys = ["n", "alpha"] if kind == "tables" else ["true_theta", "gamma"]
    extended["alpha"] = extended["size"]
    stored, live = (frame.sort_values(keys) for frame in (umpbt.read_study(file).to_frame(), extended))
    assert_array_equal(stored[[*keys, "rate", "failed", "mean_log_bf"]], live[[*keys, "rate", "failed", "mean_log_bf"]])


def assert_refused(file, naming, call=resumable.run, **options):
    before = file.read_bytes()
    with pytest.raises(ValueError, match=naming):
        call(file, **options)
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "naming"),
    [
        ({"rng": 2}, "another study: its seed is 1, not 2"),
        ({"gamma": 3}, "its gamma is None, not 3"),
        ({"batch": 10}, "its batch"),
        ({"grid": {"n": [4, 9], "d": [0, 0.6]}}, "its grid's d"),
        ({"grid": {"n": [4, 9], "e": [0, 0.5]}}, "its list of conditions"),
        ({"grid": {**resumable.GRID, "e": 0}}, "its list of conditions"),
        ({"methods": {"z": resumable.METHODS["z"]}}, "its list of methods"),
        ({"replicates": 99}, "already holds 100 replicates"),
    ],
)
def test_another_studys_file_is_refused(file, options, naming):
    resumable.run(file, replicates=100)
    assert_refused(file, naming, **options)


def test_another_simulations_file_is_refused(file):
    def simulate(file, model=umpbt.CohensD, n=9, theta=1, **options):
        umpbt.simulate(model(n).design(**{"prior": umpbt.priors.Normal(1), **options}), theta, checkpoint=file)

    simulate(file)
    assert_refused(file, "its function")
    for change in (
        *({"model": umpbt.NormalMean}, {"n": 10}, {"theta": 2}, {"gamma": 3}, {"alpha": 0.01}, {"prior": None}),
        *({"alternative": "less"}, {"prior": umpbt.priors.Normal(2)}, {"prior": umpbt.priors.Cauchy(1)}),
    ):
        assert_refused(file, "another study", simulate, **change)


def test_other_tables_file_is_refused(file):
    def simulate(file, probabilities=(0.2, 0.8), n=10, **options):
        umpbt.simulate_tables(probabilities, n, replicates=10, checkpoint=file, **options)

    simulate(file)
    for name, value in {"probabilities": (0.8, 0.2), "n": 9, "expected": (0.3, 0.7), "statistic": "neyman"}.items():
        assert_refused(file, f"its {name}", simulate, **{name: value})


def edit(file, statement):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute(statement)


@pytest.mark.parametrize("contents", [b"x", b"n,d\n1,2\n" * 1000])
def test_any_other_file_is_refused(file, contents):
    file.write_bytes(contents)
    assert_refused(file, "not a checkpoint")
    file.unlink()
    edit(file, "CREATE TABLE records (id)")
    assert_refused(file, "not a checkpoint")
    assert_refused(file, "not a checkpoint", umpbt.read_study)


@pytest.mark.parametrize(
    ("statement", "naming"),
    [
        ("PRAGMA user_version = 2", "has format 2"),
        ("DELETE FROM records WHERE id = -1", "damaged"),
        ("UPDATE records SET id = 7 WHERE id = 0", "damaged: record 7"),
        ("UPDATE records SET json = replace(json, '100', '101')", "damaged"),
        ("UPDATE records SET json = NULL", "damaged"),
        ("DROP TABLE records", "damaged"),
    ],
)
def test_an_edited_file_is_refused(file, statement, naming):
    resumable.run(file, replicates=100, batch=100)
    edit(file, statement)
    assert_refused(file, naming)


def test_damage_anywhere_is_refused_or_harmless(file):
    study = resumable.run(file, replicates=100)
    whole, rng, refused = file.read_bytes(), np.random.default_rng(0), 0
    for length in 100, 4096, len(whole) - 1, len(whole) - 4096:
        file.write_bytes(whole[:length])
        assert_refused(file, "damaged")
    for place in [*range(16, 112), *range(3990, 4120), *rng.integers(len(whole), size=100)]:
        damaged = bytearray(whole)
        damaged[place] ^= 1 << rng.integers(8)
        file.write_bytes(damaged)
        try:
            again = resumable.run(file, replicates=100)
        except (ValueError, OSError):
            refused += 1
            assert file.read_bytes() == damaged
        else:
            assert_array_equal(again.quantile("first", [0.1, 0.9]), study.quantile("first", [0.1, 0.9]))
            assert_array_equal([again.rate, again.mean_log_bf], [study.rate, study.mean_log_bf])
    assert refused > 100


def test_a_file_in_use_is_refused(file):
    refusals = []

    def intrude(size):
        if not refusals:
            for call in resumable.run, umpbt.read_study:
                with pytest.raises(ValueError, match="in use by another run"):
                    call(file)
            with start(file) as process:
                refusals.append(process.stdout.read())

    for replicates in 50, 100:  # a new file, and then one that the run has only read
        refusals.clear()
        assert_same(resumable.run(file, intrude, replicates=replicates), resumable.run(replicates=replicates))
        assert b"in use by another run" in refusals[0]


def test_places_and_options_that_cannot_be(file):
    with pytest.raises(FileNotFoundError):
        umpbt.read_study(file)
    with pytest.raises(OSError, match="cannot be opened"):
        resumable.run(file / "deeper")
    with pytest.raises(TypeError, match="keep_log_bf"):
        built_in("design", checkpoint=file, keep_log_bf=True)
    with pytest.raises(ValueError, match="at most 100000 points"):
        umpbt.simulate(umpbt.NormalMean().design(), np.zeros(10**6), checkpoint=file)
    assert not file.exists()


def sample_study(file, before_draw=lambda size: None, replicates=38):
    """`SAMPLE` is this study, stopped by an error in its second point while being extended from 38 to 60."""

    def draw(rng, size, shift, tag):
        before_draw(size)
        return rng.integers(-8, 9, size) / 2 + shift

    def extreme(x, **_):
        return np.select([x == 4, x == -4, x == 0], [np.inf, -np.inf, np.nan], x)

    methods = {"plain": lambda x, **_: (x, {"size": abs(x), "whole": x % 1 == 0}), "extreme": extreme}
    methods["verdict"] = lambda x, **_: np.ma.masked_equal(x, 1) > 0
    grid = {"shift": [0, 1.5], "tag": [("é", None)]}
    return umpbt.simulate_study(draw, methods, grid, replicates=replicates, rng=2**70, gamma=3, checkpoint=file)


# The sample's draws, in halves, as its generator made them.
SAMPLE_DRAWS = [
    "-7 -1 3 -3 4 1 0 0 1 -5 1 7 -3 -3 -6 -5 -5 1 -3 -5 0 -5 -2 8 -8 -5 -1 -8 1 7 -1 1 8 2 3 -5 7 -1 -4 -3 3 -1 -7 1 "
    "-6 2 -4 -8",
    "-1 8 -3 -2 -5 6 3 -5 -1 -1 8 -3 1 -5 2 5 9 0 -2 -3 -1 2 10 5 10 -5 10 -2 10 5 6 8 7 6 4 -1 0 -5",
]


def test_a_file_of_format_1_opens_whole(file):
    study = umpbt.read_study(shutil.copy(SAMPLE, file))
    assert study.seed == 2**70
    assert study.to_frame().iloc[-1, :3].tolist() == [1.5, ("é", None), "verdict"]
    for point, text in enumerate(SAMPLE_DRAWS):
        x = np.array(text.split(), float) / 2
        assert_array_equal(study.replicates[point], len(x))
        assert_array_equal(study.rate[point, 0], [np.mean(x > 1.1), np.mean(x > 1.1), np.mean((x > 0) & (x != 1))])
        assert_array_equal(study.for_null[point, 0], [np.mean(x < -1.1), np.mean(x < -1.1), np.nan])
        assert_array_equal(study.failed[point, 0], [0, np.sum(x == 0), np.sum(x == 1)])
        assert_allclose(study.mean_log_bf[point, 0], [x.mean(), np.inf if point else np.nan, np.nan], rtol=1e-15)
        assert study.mean("whole")[point, 0, 0] == np.mean(x % 1 == 0)
        assert study.quantile("size", 0.7)[point, 0, 0] == np.quantile(abs(x), 0.7, method="inverted_cdf")
        assert study.log_bf_quantile(1)[point, 0, :2].tolist() == [x.max(), np.inf]


def test_a_file_of_format_1_goes_on(file):
    assert_same(sample_study(shutil.copy(SAMPLE, file), replicates=200), sample_study(None, replicates=200))
