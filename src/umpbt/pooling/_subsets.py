"""The residual sum of squares of every subset of a regression's predictors.

A node of the search holds the triangular factor R of the undecided predictors and y, once those taken so far are
projected out. To take the next predictor, drop R's first row and column. To leave it out, drop its first column and
rotate the rest of the first row into the others. Rotations lose half as many digits to collinearity, or to an R² near
1, as updates of the correlation matrix would.
"""

from collections.abc import Iterator

import numpy as np

from umpbt._support.typing import FloatArray

BLOCK_BITS = 13  # so many predictors vary within a block, whose arrays then stay in the cache

Factors = list[FloatArray]  # R's rows from the diagonal on, with a last axis of nodes


def residual_sums(factor: FloatArray) -> Iterator[tuple[int, FloatArray]]:
    """Blocks of the sums of consecutive subsets, each with its first subset, from the R of the predictors and then y.

    A subset is the whole number whose bit j says that it has predictor j.
    """
    nodes: Factors = [row[j:, None] for j, row in enumerate(factor)]
    for _ in range(bits := min(BLOCK_BITS, len(factor) - 2)):
        nodes = [np.concatenate(pair, axis=1) for pair in zip(_without_first(nodes), nodes[1:], strict=True)]
    return _depth_first(nodes, 0, 1 << bits)


def _depth_first(nodes: Factors, subset: int, bit: int) -> Iterator[tuple[int, FloatArray]]:
    if len(nodes) > 2:
        yield from _depth_first(_without_first(nodes), subset, 2 * bit)
        yield from _depth_first(nodes[1:], subset + bit, 2 * bit)
    else:
        least = np.square(nodes[1][0])
        yield subset, least + np.square(nodes[0][1])
        yield subset + bit, least


def _without_first(nodes: Factors) -> Factors:
    """Givens's rotations."""
    spare, rotated = nodes[0][1:], []
    for row in nodes[1:-1]:
        length = np.sqrt(row[0] * row[0] + spare[0] * spare[0])
        cosine, sine = row[0] / length, spare[0] / length
        rotated.append(cosine * row + sine * spare)
        spare = cosine * spare[1:] - sine * row[1:]
    return [*rotated, np.sqrt(np.square(nodes[-1]) + np.square(spare))]
