"""The examples that analyse data."""

import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize(
    ("script", "phrases"),
    [
        ("genome_scan.py", ["of 20002 variants", "3e-1255"]),
        ("nested_models.py", ["BF10 = 4.426", "BF10 = 2.454", "BF10 = 4.127"]),
    ],
)
def test_runs(script, phrases, capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", [script])
    runpy.run_path(str(EXAMPLES / script), run_name="__main__")
    printed = capsys.readouterr().out
    assert all(phrase in printed for phrase in phrases)
