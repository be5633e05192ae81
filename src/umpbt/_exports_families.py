"""Public names."""

from umpbt.models._normal_mean import NormalMean
from umpbt.procedures._z import from_z

__all__ = ["NormalMean", "from_z"]
