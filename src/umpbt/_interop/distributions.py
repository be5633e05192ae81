"""SciPy's frozen distributions and its newer random variables, under one set of names."""

import io
import pickle
from typing import Any

import numpy as np
import scipy

NEWER_NAMES = {"sf": "ccdf", "logsf": "logccdf", "ppf": "icdf", "isf": "iccdf"}


def is_distribution(value: Any) -> bool:
    """Whether this is a univariate distribution of either kind."""
    return hasattr(type(value), "ppf") or hasattr(type(value), "icdf")


class _Pickler(pickle.Pickler):
    """Pickled as usual, every ``stats.Normal`` becomes the standard one, as its `__new__` gets no arguments."""

    def reducer_override(self, part: Any) -> Any:
        return (object.__new__, (type(part),), vars(part)) if type(part) is scipy.stats.Normal else NotImplemented


def _unpickled(given: Any) -> "Distribution":
    return Distribution(pickle.loads(given) if isinstance(given, bytes) else given, "")


class Distribution:
    """A univariate distribution with the methods of a frozen one, whichever kind it was given as."""

    def __init__(self, given: Any, name: str) -> None:
        if not (hasattr(given, "ppf") or hasattr(given, "icdf")) or isinstance(given, type):
            raise TypeError(f"{name} must be a univariate SciPy distribution such as stats.norm(0, 1), not {given!r}")
        self.given, self._newer = given, not hasattr(given, "ppf")

    def __getattr__(self, method: str) -> Any:
        return getattr(self.given, NEWER_NAMES.get(method, method) if self._newer else method)

    def __reduce__(self) -> Any:
        if self._newer:
            _Pickler(stream := io.BytesIO()).dump(self.given)
        return _unpickled, (stream.getvalue() if self._newer else self.given,)

    def is_discrete(self) -> bool:
        """Whether single values have probability."""
        if self._newer:  # all have a `pmf`, which in the transformed ones recurses for ever; the class is not public
            return any(kind.__name__ == "DiscreteDistribution" for kind in type(self.given).__mro__)
        return hasattr(self.given, "pmf")

    def is_periodic(self) -> bool:
        """Whether the density repeats along the whole line, which in SciPy only that of von Mises does."""
        return getattr(getattr(self.given, "dist", None), "name", None) == "vonmises"

    def named_parameters(self) -> dict[str, Any]:
        """A frozen distribution's parameters. The newer kind does not tell them, and `poisson_binom` has a vector."""
        family = getattr(self.given, "dist", None)
        if not hasattr(self.given, "kwds") or family is None or family.name == "poisson_binom":
            return {}
        names = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
        given = dict(zip(names, self.args, strict=False)) | self.kwds
        return {name: given[name] for name in names if name in given}

    def with_parameters(self, method: str, x: Any, parameters: dict[str, Any]) -> Any:
        """A method's values if `named_parameters` were these, without the cost of freezing again."""
        return getattr(self.dist, method)(x, **parameters) if parameters else getattr(self, method)(x)

    def written_with(self, parameters: str) -> str:
        """Its name and these parameters, or for the newer kind its own text, on one line."""
        if self._newer:
            return " ".join(str(self.given).split())
        family = getattr(self.given, "dist", self.given)
        return f"{type(family).__name__ if family.name == 'Distribution' else family.name}({parameters})"

    def same_family(self, other: "Distribution") -> bool:
        """Whether the two could differ only in their `named_parameters`."""
        mine, theirs = (getattr(each.given, "dist", each.given) for each in (self, other))
        name = getattr(mine, "name", "")
        in_scipy = type(mine) is type(theirs) is type(getattr(scipy.stats, name, None)) and name != "poisson_binom"
        return in_scipy or self.given is other.given

    def unshifted(self) -> tuple["Distribution", Any]:
        """A discrete distribution without its `loc`, and that `loc`."""
        if not hasattr(self.given, "dist"):
            return self, 0
        family, named = self.dist, dict(self.kwds)
        shift = named.pop("loc", sum(self.args[family.numargs :]))
        return (Distribution(family(*self.args[: family.numargs], **named), "") if shift else self), shift

    def listed_values(self) -> Any:
        """The values of an ``rv_discrete(values=...)``, or else None."""
        return getattr(getattr(self.given, "dist", self.given), "xk", None)

    def log_density(self, y: Any) -> Any:
        """The log of the probability of y, or of its density."""
        return self.logpmf(y) if self.is_discrete() else self.logpdf(y)

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Any:
        """Random values in an array of shape `size`, which the parameters must have already if they are arrays."""
        if self._newer:
            return self.sample(() if np.ndim(self.support()[0]) else size, rng=rng)
        return self.rvs(size=size, random_state=rng)
