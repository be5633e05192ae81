"""Sphinx settings. Build with `sphinx-build docs docs/_build`."""

import sys
from pathlib import Path

import umpbt

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import public_api

project = "umpbt"
author = "The umpbt developers"
copyright = f"2027, {author}"
release = umpbt.__version__

extensions = ["sphinx.ext.autodoc", "sphinx.ext.autosummary", "numpydoc"]
exclude_patterns = ["_build", "measured"]
default_role = "py:obj"
html_theme = "furo"

autodoc_typehints = "none"
numpydoc_show_class_members = False
templates_path = ["_templates"]
autosummary_context = {
    "sections": {name: public_api.members(cls) for name, cls in public_api.CLASSES.items()},
    "bases": {name: public_api.public_bases(cls) for name, cls in public_api.CLASSES.items()},
    "made_by_the_library": public_api.MADE_BY_THE_LIBRARY,
}
