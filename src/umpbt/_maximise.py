"""Maximising many smooth functions of one variable in step."""

from collections.abc import Callable

import numpy as np

from umpbt._typing import FloatArray

STENCIL = np.array([-1.0, 0, 1])


def parabola_peak(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The place and height of the highest point within ±2 of the parabola through values at −1, 0 and 1."""
    left, middle, right = np.moveaxis(values, -1, 0)
    with np.errstate(all="ignore"):
        slope, bend = (right - left) / 2, 2 * middle - left - right
        place = np.nan_to_num(np.where(bend > 0, slope / bend, 2 * np.sign(slope))).clip(-2, 2)
        return place, middle + place * (slope - place * bend / 2)


def maximise(function: Callable[[FloatArray], FloatArray], grid: FloatArray, rounds: int) -> tuple[FloatArray, ...]:
    """The place and value of each maximum, from the best of a row of `grid` and ever narrower parabolas.

    A row is evenly spaced, and fine enough to resolve the function, which maps (rows, k) points to values.
    Each round about doubles the digits. The count is fixed, so that no row's answer depends on the others.
    """
    values = function(grid)
    rows = np.arange(len(grid))[:, None]
    centre = values.argmax(axis=1).clip(1, grid.shape[1] - 2)[:, None]
    place, spacing = grid[rows, centre], grid[:, 1:2] - grid[:, :1]
    values = values[rows, centre + np.arange(-1, 2)]
    for done in range(rounds + 1):
        shift, height = parabola_peak(values)
        place = place + spacing * shift[:, None]
        if done < rounds:
            spacing = spacing / (4 << 2 * min(done, 2))
            values = function(place + spacing * STENCIL)
    return place[:, 0], height
