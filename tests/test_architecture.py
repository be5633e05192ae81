"""The package keeps the shape that docs/architecture.rst gives it."""

import ast
import graphlib
import inspect
from collections import Counter
from pathlib import Path

import pytest

import umpbt

SOURCE = Path(__file__).parents[1] / "src"
LAYERS = [
    "plot",
    "simulation",
    "pooling",
    "sequential",
    "planning",
    "existence",
    "bayes",
    "procedures",
    "priors",
    "models",
    "_base",
    "_interop",
    "_config",
    "_support",
    "special",
    "_core",
    "_kernels",
]
FILES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): path
    for pattern in ("*.pyi", "*.py")
    for path in SOURCE.rglob(pattern)
}
TREES = {name: ast.parse(path.read_text(encoding="utf-8")) for name, path in FILES.items()}


def imported_by(module):
    """Every module of the package that this one imports: at the top, in a function, or only for its types."""
    found = set()
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {name if name in FILES else node.module for name in names}
    return found & set(FILES)


def test_no_import_closes_a_cycle():
    assert list(graphlib.TopologicalSorter({module: imported_by(module) for module in FILES}).static_order())


@pytest.mark.parametrize("module", sorted(set(FILES) - {"umpbt"}))
def test_imports_run_down_the_layers(module):
    def depth(name):
        return LAYERS.index(name.split(".")[1]) if "." in name else -1

    assert not [other for other in imported_by(module) if depth(other) < depth(module)]


def test_folders_stay_small():
    paths = (path for path in SOURCE.rglob("*") if path.suffix in (".py", ".pyx", ".pxd") and path.stem != "__init__")
    modules = Counter(folder for folder, _ in {(path.parent, path.stem) for path in paths})
    assert not {folder.name: count for folder, count in modules.items() if count > 15}


def test_modules_seldom_reach_into_other_objects():
    def is_reach(node):
        if not isinstance(node, ast.Attribute) or not node.attr.startswith("_") or node.attr.startswith("__"):
            return False
        return ast.unparse(node.value) not in ("self", "cls", "super()") and node.attr not in ("_make", "_replace")

    assert sum(is_reach(node) for tree in TREES.values() for node in ast.walk(tree)) < 30


def test_signatures_are_readable():
    namespaces = umpbt, umpbt.bayes, umpbt.existence, umpbt.plot, umpbt.priors
    public = [getattr(namespace, name) for namespace in namespaces for name in namespace.__all__]
    classes = [item for item in public if isinstance(item, type) and not issubclass(item, (Exception, tuple))]
    methods = [getattr(kind, name) for kind in classes for name in dir(kind) if name == "__init__" or name[0] != "_"]
    functions = filter(inspect.isfunction, public + methods)
    assert not [function.__qualname__ for function in functions if "numpy._typing" in str(inspect.signature(function))]
