"""The keywords that the χ² procedures share, and the design that they ask for."""

from typing import TypedDict

from numpy.typing import ArrayLike

from umpbt._base.design import Design
from umpbt._support.typing import Float
from umpbt.models._chi_squared import ChiSquared


class Options(TypedDict):
    """The keywords that every procedure hands on to `Model.design`."""

    alpha: ArrayLike | None
    gamma: ArrayLike | None
    log_gamma: ArrayLike | None


def chi2_design(df: Float, options: Options) -> Design:
    """`ChiSquared(df).design(**options)` for a checked df, which it takes over."""
    return ChiSquared._trusted(df=df).design(**options)
