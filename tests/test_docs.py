"""Every example in the docstrings, the README and the manual gives what it shows."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from public_api import CLASSES, PUBLIC

import umpbt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(page for page in ROOT.glob("docs/**/*.rst") if page.parent.name != "generated")]


@pytest.fixture(autouse=True)
def _no_files_or_figures_left(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def failures(text, name, names):
    examples = doctest.DocTestParser().get_doctest(text, names, name, name, 0)
    return doctest.DocTestRunner().run(examples).failed


def docstrings():
    """Each docstring with an example, once: those of the public objects, and of all that a class has or inherits."""
    items = dict(PUBLIC)
    for cls in CLASSES.values():
        for base in (base for base in cls.__mro__ if base.__module__.startswith("umpbt")):
            items |= {f"{base.__name__}.{name}": member for name, member in vars(base).items()}
    return {name: item.__doc__ for name, item in items.items() if ">>>" in (item.__doc__ or "")}


DOCSTRINGS = docstrings()


@pytest.mark.parametrize("name", DOCSTRINGS)
def test_docstring(name):
    assert not failures(DOCSTRINGS[name], name, {"umpbt": umpbt, "np": np})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_page(page):
    text = page.read_text(encoding="utf-8").replace("```", "")
    if "import numba" in text:
        pytest.importorskip("numba")
    assert not failures(text, page.name, {"__name__": "__main__"})


def test_the_api_page_lists_every_public_name():
    words = re.findall(r"(?:umpbt\.)?([\w.]+)", (ROOT / "docs/api.rst").read_text(encoding="utf-8"))
    assert not [name for name in PUBLIC if name.removeprefix("umpbt.") not in words]


def test_the_main_example_prints_the_papers_figures():
    run = subprocess.run([sys.executable, ROOT / "examples/stomach_cancer.py"], capture_output=True, text=True)
    assert "chi2 = 12.65, theta* = 7.31, gamma = 3.46, BF = 3.52" in run.stdout
