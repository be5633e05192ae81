"""Reading a prior from what the user gives."""

from typing import Any

from umpbt._base.priors import ChosenPrior, Prior


def is_prior(value: Any) -> bool:
    """Whether this is meant as a distribution of θ, and not as values of it."""
    return isinstance(value, Prior)


def as_prior(value: Any, name: str) -> ChosenPrior:
    """The prior, if it is one."""
    if not isinstance(value, ChosenPrior):
        raise TypeError(f"{name} must be one of umpbt.priors, not {value!r}")
    return value
