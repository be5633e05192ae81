"""The keywords that the χ² procedures share."""

from typing import TypedDict

from numpy.typing import ArrayLike


class Options(TypedDict):
    """The keywords that every procedure hands on to `Model.design`."""

    alpha: ArrayLike | None
    gamma: ArrayLike | None
    log_gamma: ArrayLike | None
