"""Sphinx settings. Build with `sphinx-build docs docs/_build`."""

import umpbt

project = "umpbt"
author = "The umpbt developers"
copyright = f"2027, {author}"
release = umpbt.__version__

extensions = ["sphinx.ext.autodoc", "sphinx.ext.autosummary", "numpydoc"]
exclude_patterns = ["_build", "measured"]
default_role = "py:obj"
html_theme = "furo"

autodoc_typehints = "none"
autodoc_default_options = {"members": True, "inherited-members": "BaseException,tuple"}
numpydoc_show_class_members = False
templates_path = ["_templates"]
