"""SciPy's frozen distributions and its newer random variables, under one set of names."""

from typing import Any

import numpy as np

NEWER_NAMES = {"sf": "ccdf", "logsf": "logccdf", "ppf": "icdf", "isf": "iccdf"}


class Distribution:
    """A univariate distribution with the methods of a frozen one, whichever kind it was given as."""

    def __init__(self, given: Any, name: str) -> None:
        if not (hasattr(given, "ppf") or hasattr(given, "icdf")) or isinstance(given, type):
            raise TypeError(f"{name} must be a univariate SciPy distribution such as stats.norm(0, 1), not {given!r}")
        self._given, self._newer = given, not hasattr(given, "ppf")

    def __getattr__(self, method: str) -> Any:
        return getattr(self._given, NEWER_NAMES.get(method, method) if self._newer else method)

    def is_discrete(self) -> bool:
        """Whether single values have probability."""
        if self._newer:  # all have a `pmf`, which in the transformed ones recurses for ever; the class is not public
            return any(kind.__name__ == "DiscreteDistribution" for kind in type(self._given).__mro__)
        return hasattr(self._given, "pmf")

    def is_periodic(self) -> bool:
        """Whether the density repeats along the whole line, which in SciPy only that of von Mises does."""
        return getattr(getattr(self._given, "dist", None), "name", None) == "vonmises"

    def unshifted(self) -> tuple["Distribution", Any]:
        """A discrete distribution without its `loc`, and that `loc`."""
        if not hasattr(self._given, "dist"):
            return self, 0
        family, named = self.dist, dict(self.kwds)
        shift = named.pop("loc", sum(self.args[family.numargs :]))
        return (Distribution(family(*self.args[: family.numargs], **named), "") if shift else self), shift

    def listed_values(self) -> Any:
        """The values of an ``rv_discrete(values=...)``, or else None."""
        return getattr(getattr(self._given, "dist", self._given), "xk", None)

    def log_density(self, y: Any) -> Any:
        """The log of the probability of y, or of its density."""
        return self.logpmf(y) if self.is_discrete() else self.logpdf(y)

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Any:
        """Random values in an array of shape `size`, which the parameters must have already if they are arrays."""
        if self._newer:
            return self.sample(() if np.ndim(self.support()[0]) else size, rng=rng)
        return self.rvs(size=size, random_state=rng)
