"""Adding up the weights of every subset, and keeping the heaviest, in bounded memory."""

import math
from typing import Any, NamedTuple

import numpy as np

from umpbt import _core
from umpbt._support.evaluate import evaluate
from umpbt._support.report import ProgressBar
from umpbt._support.typing import FloatArray
from umpbt.pooling._factor_table import FactorTable
from umpbt.pooling._subsets import BLOCK_BITS, residual_sums


class Found(NamedTuple):
    """What a search keeps. A subset's weight is its Bayes factor times its prior weight."""

    inclusion: FloatArray
    log_total: float
    subsets: Any  # the heaviest, in order
    log_weights: FloatArray


@np.errstate(under="ignore")
def search(factor: FloatArray, log_weight: FactorTable, best: int, progress: bool | None) -> Found:
    """Weigh every subset. Sums are kept by block and by place in a block, in units of the greatest weight so far."""
    p = len(factor) - 1
    low_bits = min(BLOCK_BITS, p - 1)
    sizes = np.zeros(1, np.intp)
    for _ in range(low_bits):
        sizes = np.concatenate([sizes, sizes + 1])
    top, by_place, by_block = -np.inf, np.zeros(2**low_bits), np.zeros(2 ** (p - low_bits))
    heaviest = Heaviest(best)
    with ProgressBar(progress, 2**p, " models") as bar:
        for first, rest in residual_sums(factor):
            logs = log_weight(sizes + first.bit_count(), rest)
            if (highest := logs.max()) > top:
                shrinkage, top = math.exp(top - highest), highest
                by_place *= shrinkage
                by_block *= shrinkage
            if highest > heaviest.floor:
                heaviest.add(first, logs)
            weights = evaluate(_core.exp, (logs - top,))
            by_place += weights
            by_block[first >> low_bits] = weights.sum()
            bar.advance(len(logs))
    inclusion = np.array([*_shares_with_each_bit(by_place), *_shares_with_each_bit(by_block)])
    return Found(inclusion, top + math.log(by_place.sum()), *heaviest.in_order())


def _shares_with_each_bit(weights: FloatArray) -> list[float]:
    halves = (
        weights.reshape(-1, 2, 2**j).swapaxes(0, 1).sum(axis=(1, 2)) for j in range(len(weights).bit_length() - 1)
    )
    return [within / (within + without) for without, within in halves]


class Heaviest:
    """The subsets with the greatest weights so far."""

    def __init__(self, count: int) -> None:
        self.floor = -np.inf  # no subset at or below this is among them
        self._count, self._held = count, 0
        self._parts: list[tuple[Any, FloatArray]] = []

    def add(self, first: int, logs: FloatArray) -> None:
        """Consider a block of consecutive subsets."""
        places = np.flatnonzero(logs > self.floor)
        self._parts.append((first + places, logs[places]))
        self._held += len(places)
        if self._held >= 2 * self._count:
            self._parts, self._held = [kept := self.in_order()], self._count
            self.floor = kept[1][-1]

    def in_order(self) -> tuple[Any, FloatArray]:
        """The subsets and their log weights, from the greatest."""
        subsets, logs = map(np.concatenate, zip(*self._parts, strict=True))
        order = np.argsort(-logs)[: self._count]
        return subsets[order], logs[order]
