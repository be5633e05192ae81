"""The keywords that the χ² procedures share, and the design that they ask for."""

from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from umpbt._design import Design
from umpbt._typing import Float
from umpbt.models._chi_squared import ChiSquared

FEWEST_TO_GROUP = 200  # below this, solving every element costs less than finding the distinct ones


class Options(TypedDict):
    """The keywords that every procedure hands on to `Model.design`."""

    alpha: ArrayLike | None
    gamma: ArrayLike | None
    log_gamma: ArrayLike | None
    workers: int


def check_flags(**flags: object) -> None:
    """Refuse anything but truth values, such as the text "False"."""
    for name, flag in flags.items():
        if not isinstance(flag, (int, np.bool_)):
            raise TypeError(f"{name} must be True or False, not {flag!r}")


def chi2_design(df: Float, options: Options) -> Design:
    """`ChiSquared(df).design(**options)` for a checked df, which it takes over; each whole df is solved once."""
    model = ChiSquared._trusted(df=df)
    if df.size < FEWEST_TO_GROUP or any(map(np.ndim, options.values())) or df.max() > df.size:  # type: ignore[arg-type]
        return model.design(**options)
    index = df.astype(np.intp)
    if np.any(index != df):
        return model.design(**options)
    present = np.bincount(index.ravel()) > 0
    solved = ChiSquared(np.flatnonzero(present)).design(**options)
    rank = np.cumsum(present) - 1

    def spread(values: Float) -> Float:
        return np.take(np.take(values, rank), index)

    thetas, criticals = (spread(solved.theta),), (spread(solved.critical_value),)
    return Design(model, solved.alternative, solved._threshold, spread(solved.log_gamma), thetas, criticals)
