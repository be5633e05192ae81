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

extensions = ["sphinx.ext.autodoc", "sphinx.ext.autosummary", "numpydoc", "matplotlib.sphinxext.plot_directive"]
exclude_patterns = ["_build", "measured"]
default_role = "py:obj"
html_theme = "furo"
html_title = f"umpbt {release}"

# A figure is drawn by the example above it. The `plot` blocks of a page share their names, and run no other block.
plot_include_source = True
plot_formats = ["svg"]
plot_html_show_formats = plot_html_show_source_link = False
plot_apply_rcparams = True
plot_rcparams = {"figure.figsize": (7, 3.8), "figure.constrained_layout.use": True}

autodoc_typehints = "none"
numpydoc_show_class_members = False
templates_path = ["_templates"]
autosummary_context = {
    "sections": {name: public_api.members(cls) for name, cls in public_api.CLASSES.items()},
    "bases": {name: public_api.public_bases(cls) for name, cls in public_api.CLASSES.items()},
    "made_by_the_library": public_api.MADE_BY_THE_LIBRARY,
}
