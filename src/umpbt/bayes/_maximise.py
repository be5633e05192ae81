"""Maximising many smooth functions of one variable in step."""

from collections.abc import Callable

import numpy as np

from umpbt._support.typing import FloatArray

STENCIL = np.array([-1.0, 0, 1])


def parabola_peak(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The place and height of the highest point within ±2 of the parabola through values at −1, 0 and 1."""
    left, middle, right = np.moveaxis(values, -1, 0)
    with np.errstate(all="ignore"):
        slope, bend = (right - left) / 2, 2 * middle - left - right
        place = np.nan_to_num(np.where(bend > 0, slope / bend, 2 * np.sign(slope))).clip(-2, 2)
        return place, middle + place * (slope - place * bend / 2)


def maximise(function: Callable[[FloatArray], FloatArray], grid: FloatArray, rounds: int) -> tuple[FloatArray, ...]:
    """The place and value of each maximum. The function maps (rows, k) points to values; a row of `grid` is even.

    The spacing around a row's best point is halved `rounds` times, and then as many ever narrower parabolas
    follow. The count is fixed, so that no row's answer depends on the others.
    """
    rows, values = np.arange(len(grid))[:, None], function(grid)
    for halvings_left in reversed(range(rounds + 1)):
        best = values.argmax(axis=1).clip(1, grid.shape[1] - 2)[:, None] + np.arange(-1, 2)
        grid, values = grid[rows, best], values[rows, best]
        if halvings_left:
            between = (grid[:, :-1] + grid[:, 1:]) / 2
            grid, values = (
                np.hstack(pair)[:, [0, 3, 1, 4, 2]] for pair in ((grid, between), (values, function(between)))
            )
    place, spacing = grid[:, 1:2], grid[:, 2:] - grid[:, 1:2]
    for parabolas_left in reversed(range(rounds + 1)):
        shift, height = parabola_peak(values)
        place, spacing = place + spacing * shift[:, None], spacing / (4 if parabolas_left == rounds else 16)
        if parabolas_left:
            values = function(place + spacing * STENCIL)
    return place[:, 0], height
