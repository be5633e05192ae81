"""The keywords that the χ² procedures share, and the design that they ask for."""

from typing import TypedDict

from numpy.typing import ArrayLike

from umpbt._base import Design
from umpbt._support.typing import Float
from umpbt.models._chi_squared import ChiSquared
from umpbt.procedures._designs import design_for


class Options(TypedDict):
    """The keywords that every procedure hands on to `Model.design`."""

    alpha: ArrayLike | None
    gamma: ArrayLike | None
    log_gamma: ArrayLike | None


def chi2_design(df: Float, options: Options) -> Design:
    """`ChiSquared(df).design(**options)`."""
    return design_for(ChiSquared, 0.0, (), df=df, **options)[0]
