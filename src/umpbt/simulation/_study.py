"""What a study found."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from umpbt._interop.frames import tidy_frame
from umpbt._support.immutable import Immutable, lazy
from umpbt._support.report import table
from umpbt._support.typing import Float, IntArray
from umpbt._support.validation import OPEN_UNIT, Domain, check_choice
from umpbt.simulation._engine.description import Description, Label, show_label
from umpbt.simulation._engine.totals import Totals
from umpbt.simulation._findings import RATES, STANDARD

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

# The frame's own columns, which no condition may be named for.
COLUMNS = (
    *("method", "replicates", "rate", "rate_low", "rate_high"),
    *("for_null", "for_null_low", "for_null_high", "failed", "mean_log_bf"),
)
PROBABILITY = Domain("from 0 to 1", 0, 1)
PRINTED_EDGE = 30  # lines shown at each end of a long table


class Study(Immutable):
    """What a simulation study found, for each point of its grid and each method. `simulate_study` makes one.

    Every rate is a share of all the replicates, so one that could not be tested counts as no rejection.

    Attributes
    ----------
    shape : tuple of int
        That of each array: the grid's, and then an axis for the methods.
    seed : int
        Passed as `rng`, it gives the same numbers again.

    Examples
    --------
    >>> def draw(rng, size, mean):
    ...     return rng.normal(mean, 1, size)
    >>> methods = {"strict": lambda z, mean: umpbt.from_z(z, alpha=1e-9)}
    >>> study = umpbt.simulate_study(draw, methods, {"mean": [0, 6]}, replicates=10**6, rng=1)
    >>> print(f"{study.rate[0, 0]} is below {study.rate_high[0, 0]:.1e}; {study.rate[1, 0]:.2f}")
    0.0 is below 3.7e-06; 0.46
    """

    __module__ = "umpbt"

    shape: tuple[int, ...]
    seed: int
    _totals: Totals
    _description: Description

    def __init__(self, description: Description, totals: Totals) -> None:
        shape = (*description.shape, len(description.methods))
        self._set(shape=shape, seed=totals.seed, _totals=totals, _description=description)

    @lazy
    def conditions(self) -> dict[str, NDArray[Any]]:
        """The label of each condition and of the method, as arrays that broadcast to `shape`."""
        points = {name: _as_array(labels) for name, labels in self._description.points.items()}
        grid = {name: labels.reshape(*self._description.shape, 1) for name, labels in points.items()}
        return {**grid, "method": np.array(self._description.methods)}

    @lazy
    def replicates(self) -> int | IntArray:
        """The number of draws at each point; an array only if an unfinished checkpoint's points differ in it."""
        counts = {tally.replicates for tally in self._totals.tallies}
        return counts.pop() if len(counts) == 1 else self._arrange(self._totals.replicates())

    @lazy
    def rate(self) -> Float:
        """The share of the replicates that reject the null."""
        return self._share("rate")

    @lazy
    def rate_low(self) -> Float:
        """The lower end of the rate's 95% `interval`."""
        return self._limit("rate", 0.025, upper=False)

    @lazy
    def rate_high(self) -> Float:
        """The upper end of the rate's 95% `interval`."""
        return self._limit("rate", 0.025, upper=True)

    @lazy
    @np.errstate(all="ignore")
    def standard_error(self) -> Float:
        """The Monte Carlo standard error of `rate`. Near 0 and 1, where it is too small, read the interval."""
        return np.sqrt(self.rate * (1 - self.rate) / self.replicates)

    @lazy
    def for_null(self) -> Float:
        """The share whose Bayes factor is below 1/γ, or that a sequential test accepts; NaN without a Bayes factor."""
        return self._share("for_null")

    @lazy
    def failed(self) -> np.int64 | IntArray:
        """The number of replicates that could not be tested."""
        return self._arrange(np.nan_to_num(self._totals.count("failed")).astype(np.int64))  # type: ignore[no-any-return]

    @lazy
    def mean_log_bf(self) -> Float:
        """The mean log Bayes factor of the replicates that could be tested; NaN if none could."""
        return self._arrange(self._totals.mean("log_bf"))  # type: ignore[no-any-return]

    def interval(self, name: str = "rate", confidence: float = 0.95) -> tuple[Float, Float]:
        """Clopper and Pearson's exact interval for a rate, which allows for Monte Carlo error alone.

        Parameters
        ----------
        name : str, default "rate"
            "rate", "for_null", "failed", or a method's own summary that is True or False.
        confidence : float, default 0.95
            The least probability that the interval covers the true rate.

        Returns
        -------
        low : float or ndarray
            The interval's lower end.
        high : float or ndarray
            Its upper end.

        References
        ----------
        Clopper and Pearson (1934). The use of confidence or fiducial limits illustrated in the case of the binomial.
        *Biometrika* 26, 404–413.

        Examples
        --------
        No rejection in 1,000 replicates does not show that the rate is below 0.5%:

        >>> study = umpbt.simulate(umpbt.NormalMean().design(alpha=1e-12), 0, replicates=1000, rng=1)
        >>> print("{:.0f} to {:.4f}".format(*study.interval(confidence=0.99)))
        0 to 0.0053
        """
        check_choice(name, "name", dict.fromkeys([*RATES, *self._totals.flags()]))
        tail = (1 - float(OPEN_UNIT.view(confidence, "confidence"))) / 2
        return self._limit(name, tail, upper=False), self._limit(name, tail, upper=True)

    def mean(self, name: str) -> Float:
        """The mean of a method's own summary, leaving out NaN; for True and False, the share that is true.

        Parameters
        ----------
        name : str
            The summary's key in the dict that the method gave.

        Returns
        -------
        float or ndarray
            The mean for each point and method; NaN for the methods that have no such summary.

        Examples
        --------
        >>> methods = {"z": lambda z: (umpbt.from_z(z), {"square": z**2})}
        >>> umpbt.simulate_study(lambda rng, size: rng.normal(2, 1, size), methods, rng=1).mean("square").round(1)
        array([5.])
        """
        check_choice(name, "name", [*STANDARD, *self._own_summaries()])
        return np.fmax(self._share(name), self._arrange(self._totals.mean(name)))  # type: ignore[no-any-return]

    def quantile(self, name: str, q: ArrayLike) -> Float:
        """The quantiles of a method's own summary, each to within 1/256 of its size, or 1e-12 if that is more.

        Parameters
        ----------
        name : str
            The key of a summary that is a number. Whole numbers up to 512 are kept exactly.
        q : array_like
            Probabilities from 0 to 1.

        Returns
        -------
        float or ndarray
            The quantiles for each point and method, with the axes of `q` first.

        Examples
        --------
        >>> methods = {"exact": lambda k: (umpbt.binomial_test(k, 40, 0.5), {"successes": k})}
        >>> study = umpbt.simulate_study(lambda rng, size: rng.binomial(40, 0.7, size), methods, rng=1)
        >>> study.quantile("successes", 0.5)
        array([28.])
        """
        check_choice(name, "name", dict.fromkeys(["log_bf", *self._totals.numbers()]))
        shares = np.asarray(PROBABILITY.view(q, "q"))
        values = np.moveaxis(self._arrange(self._totals.quantiles(name, shares.ravel())), -1, 0)
        return values.reshape((*shares.shape, *self.shape))[()]  # type: ignore[no-any-return]

    def log_bf_quantile(self, q: ArrayLike) -> Float:
        """The quantiles of the log Bayes factors that could be computed, from a histogram in constant memory.

        Each is the quantile x of the draws, as NumPy's method "inverted_cdf" defines it, moved towards 0
        by less than max(1, abs(x)) / 256.

        Parameters
        ----------
        q : array_like
            Probabilities from 0 to 1.

        Returns
        -------
        float or ndarray
            The quantiles for each point and method, with the axes of `q` first.

        Examples
        --------
        >>> design = umpbt.ChiSquared(6).design()
        >>> umpbt.simulate(design, 10, replicates=10**6, rng=1).log_bf_quantile([0.1, 0.5]).round(1)
        array([-0.4,  1.9])
        """
        return self.quantile("log_bf", q)

    @overload
    def to_frame(self, backend: Literal["pandas"] = ..., *, quantiles: Sequence[float] = ...) -> pd.DataFrame: ...
    @overload
    def to_frame(self, backend: Literal["polars"], *, quantiles: Sequence[float] = ...) -> pl.DataFrame: ...
    def to_frame(self, backend: str = "pandas", *, quantiles: Sequence[float] = ()) -> Any:
        """A tidy frame, with one row for each point and method.

        Parameters
        ----------
        backend : {"pandas", "polars"}, default "pandas"
            In Polars, NaN becomes null.
        quantiles : sequence of float, optional
            Add these quantiles of the log Bayes factor, as columns such as ``log_bf_q0.5``.

        Returns
        -------
        DataFrame
            The conditions, the method, the rates with their 95% intervals, `failed`, and the means.

        Examples
        --------
        >>> study = umpbt.simulate(umpbt.ChiSquared(6).design(), [5, 10], replicates=10**6, rng=1)
        >>> study.to_frame(quantiles=[0.5])[["true_theta", "rate", "log_bf_q0.5"]].round(1)
           true_theta  rate  log_bf_q0.5
        0         5.0   0.3          0.5
        1        10.0   0.6          1.9
        """
        columns = self._columns()
        for q in np.ravel(PROBABILITY.view(quantiles, "quantiles")):
            columns[f"log_bf_q{q}"] = self.log_bf_quantile(q)
        return self._frame(columns, backend)

    def __repr__(self) -> str:
        even = isinstance(self.replicates, int)
        columns: dict[str, tuple[Callable[[Any], str], Any]] = {k: (show_label, x) for k, x in self.conditions.items()}
        columns |= {} if even else {"replicates": ("{:,}".format, self.replicates)}
        columns |= {"rate": (_number, self.rate), "95% from": (_number, self.rate_low), "to": (_number, self.rate_high)}
        columns |= {"for null": (_number, self.for_null), "failed": ("{:,}".format, self.failed)}
        means = {f"mean {name}": self.mean(name) for name in self._own_summaries()}
        columns |= {name: (_number, x) for name, x in {"mean log BF10": self.mean_log_bf, **means}.items()}
        flat = {name: (text, self._flatten(values)) for name, (text, values) in columns.items()}
        lines = table([[""] * (size := math.prod(self.shape))], (size,), flat, PRINTED_EDGE)
        title = f"Study of {self.replicates:,} replicates at each point" if even else "Unfinished study"
        warning = f"\n{failed:,} tests failed, and count as not rejecting." if (failed := np.sum(self.failed)) else ""
        return f"{title}, from seed {self.seed}\n{lines}{warning}"

    def _arrange(self, values: NDArray[Any]) -> Any:
        """The totals' axes of points and methods as `shape`. Further axes stay last."""
        return values.reshape(*self.shape, *values.shape[2:])

    def _flatten(self, values: ArrayLike) -> NDArray[Any]:
        return np.broadcast_to(values, self.shape).ravel()

    def _count(self, name: str) -> Any:
        counts = self._totals.count(name)
        if name == "for_null":  # which says nothing where there was no Bayes factor
            counts[self._totals.missing("log_bf") == self._totals.replicates()] = np.nan
        return self._arrange(counts)

    @np.errstate(all="ignore")
    def _share(self, name: str) -> Float:
        return self._count(name) / self.replicates  # type: ignore[no-any-return]

    def _limit(self, name: str, tail: float, upper: bool) -> Float:
        """The rate at which a count as low as this one, or as high, has probability `tail`."""
        hits = self._count(name)
        misses = self.replicates - hits
        if upper:
            return np.where(misses == 0, 1, scipy.special.betainccinv(hits + 1, np.maximum(misses, 1), tail))[()]
        return np.where(hits == 0, 0, scipy.special.betaincinv(np.maximum(hits, 1), misses + 1, tail))[()]

    def _own_summaries(self) -> list[str]:
        return [name for name in dict.fromkeys(self._totals.flags() + self._totals.numbers()) if name not in STANDARD]

    def _estimates(self) -> dict[str, ArrayLike]:
        columns: dict[str, ArrayLike] = {"replicates": self.replicates}
        columns |= {"rate": self.rate, "rate_low": self.rate_low, "rate_high": self.rate_high}
        columns["for_null"] = self.for_null
        columns["for_null_low"], columns["for_null_high"] = self.interval("for_null")
        return columns | {"failed": self.failed, "mean_log_bf": self.mean_log_bf}

    def _columns(self) -> dict[str, ArrayLike]:
        columns = {**self.conditions, **self._estimates()}
        for name in self._own_summaries():
            column = f"mean_{name}"
            while column in columns:
                column += "_"
            columns[column] = self.mean(name)
            if name in self._totals.flags():
                columns[f"{column}_low"], columns[f"{column}_high"] = self.interval(name)
        return columns

    def _frame(self, columns: dict[str, ArrayLike], backend: str) -> Any:
        return tidy_frame({name: self._flatten(values) for name, values in columns.items()}, (), backend)


def _as_array(labels: tuple[Label, ...]) -> NDArray[Any]:
    """The labels in one dimension: as numbers or text where they all are, and otherwise as they stand."""
    kinds = set(map(type, labels))
    plain = kinds <= {int, float} or kinds in ({str}, {bool})
    return np.array(labels) if plain else np.fromiter(labels, object)


def _number(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.4g}"
