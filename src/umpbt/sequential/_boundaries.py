"""A stopping rule as values of the statistic, and what it does to a trial at each look."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from umpbt._support.typing import FloatArray

# The ways to stop, in the order of `EvidenceRates`.
REJECT, INCONCLUSIVE, ACCEPT = range(3)
CONTINUE, IMPOSSIBLE = 3, 4  # for a trial's own statistics


class Moves(NamedTuple):
    """What becomes of a trial whose statistic falls between two cuts.

    A trial's state is the set of sides that are still in: 0 for the first, 1 for the second and 2 for both. Unless
    sides drop out there is only the one state, 0.
    """

    cuts: FloatArray  # by look, rising from −∞ to ∞
    to: Any  # by look, interval and state: the next state, or ~outcome, which is negative


class Boundaries(NamedTuple):
    """Edges by tail and look. "Beyond" is strict, and a count's edges lie halfway between whole numbers.

    A trial rejects if the statistic is beyond `reject` on a side that is in. It accepts if on no such side it is
    beyond `keep`.
    """

    tails: tuple[int, ...]
    reject: FloatArray
    keep: FloatArray
    sides_drop_out: bool  # a side that is once not kept is out for good

    def ending_at(self, edges: Any) -> Boundaries:
        """The same, but at the last look the trial rejects beyond these edges, and otherwise accepts."""
        reject, keep = self.reject.copy(), self.keep.copy()
        reject[:, -1] = keep[:, -1] = edges
        return self._replace(reject=reject, keep=keep)

    def moves(self) -> Moves:
        """The rule as a table, for the recursions."""
        ends = np.full_like(self.reject[:1], np.inf)
        cuts = np.ascontiguousarray(np.sort(np.concatenate([-ends, self.reject, self.keep, ends]), axis=0).T)

        def sides_beyond(edges: FloatArray) -> Any:
            """A bit for each tail, by look and interval."""
            bits = 0
            for place, (tail, edge) in enumerate(zip(self.tails, edges[:, :, None], strict=True)):
                bits = bits + (cuts[:, :-1] >= edge if tail > 0 else cuts[:, 1:] <= edge) * (1 << place)
            return np.asarray(bits)[..., None]

        sides_in = np.array([1, 2, 3] if self.sides_drop_out else [3])
        kept = sides_beyond(self.keep) & sides_in
        to = kept - 1 if self.sides_drop_out else np.zeros_like(kept)
        to[-1] = ~INCONCLUSIVE
        to[kept == 0] = ~ACCEPT
        to[(sides_beyond(self.reject) & sides_in) > 0] = ~REJECT
        return Moves(cuts, to.astype(np.int8))
