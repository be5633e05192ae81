"""Public names."""

from umpbt import existence
from umpbt.models._custom import CustomModel
from umpbt.models._exponential_family import ExponentialFamily

__all__ = ["CustomModel", "ExponentialFamily", "existence"]
