"""Importing the packages that only some features need."""

import importlib
from typing import Any


def require(module: str, extra: str) -> Any:
    """The module, or an error that says how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        package = module.partition(".")[0]
        raise ImportError(
            f"this feature needs {package}, which umpbt's {extra!r} extra provides: pip install {package}"
        ) from error
