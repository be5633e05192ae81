"""What the replicates of one source have come to so far."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from umpbt._support.typing import IntArray
from umpbt.simulation._engine.summary import Summary

FINE_UNIT = 2.0**-32  # of a histogram whose numbers have no natural scale, as log Bayes factors have

Key: TypeAlias = tuple[int, str]  # a method's place in the study, and the name of something that it finds

# What some replicates gave: arrays of flags or of numbers, with a row for each of the source's points and a column
# for each replicate. The tally takes whatever names it is given.
Outcomes: TypeAlias = Mapping[Key, NDArray[Any]]


@dataclass
class Tally:
    """Flags are counted, and numbers summarised. The result does not depend on how the blocks were grouped."""

    replicates: int = 0
    counts: dict[Key, IntArray] = field(default_factory=dict)
    summaries: dict[Key, Summary] = field(default_factory=dict)

    def add(self, outcomes: Outcomes, binned: bool) -> None:
        """Take in the next block."""
        flags = {key for key, values in outcomes.items() if values.dtype == bool}
        rows, size = next(iter(outcomes.values())).shape
        if not self.replicates:
            self.counts = {key: np.zeros(rows, np.int64) for key in outcomes if key in flags}
            units = {key: 1.0 if key[1] == "log_bf" else FINE_UNIT for key in outcomes if key not in flags}
            self.summaries = {key: Summary.empty(rows, unit if binned else None) for key, unit in units.items()}
        self._require_alike(flags, outcomes.keys() - flags)
        for key, counts in self.counts.items():
            if rows > size:
                counts += outcomes[key].sum(axis=1)
            else:  # without an axis, count_nonzero is far quicker
                for row in range(rows):
                    counts[row] += np.count_nonzero(outcomes[key][row])
        for key, summary in self.summaries.items():
            summary.add(outcomes[key])
        self.replicates += size

    def then(self, later: Tally) -> Tally:
        """The tally of these replicates followed by those."""
        if not (self.replicates and later.replicates):
            return self if self.replicates else later
        self._require_alike(set(later.counts), set(later.summaries))
        return Tally(
            self.replicates + later.replicates,
            {key: counts + later.counts[key] for key, counts in self.counts.items()},
            {key: summary.then(later.summaries[key]) for key, summary in self.summaries.items()},
        )

    def _require_alike(self, flags: set[Key], numbers: set[Key]) -> None:
        if unlike := (flags ^ self.counts.keys()) | (numbers ^ self.summaries.keys()):
            method, name = min(unlike)
            raise ValueError(
                f"a method must give the same names and kinds of values for every batch, but the method in place "
                f"{method + 1} has changed what it gives as {name!r}"
            )


class Progress(NamedTuple):
    """A source's finished work. A last batch that was cut short is kept apart, for a longer run draws it anew."""

    whole: Tally
    rest: Tally
    numbers: int  # in the data of one replicate, as first drawn

    @property
    def replicates(self) -> int:
        """How many are finished."""
        return self.whole.replicates + self.rest.replicates


UNSTARTED = Progress(Tally(), Tally(), 0)
