"""What the models' samplers share."""

import math

import numpy as np

from umpbt import _core
from umpbt._support.evaluate import evaluate
from umpbt._support.typing import Float
from umpbt._support.validation import refuse

MAX_DRAWN = 1e12  # rounding biases NumPy's Poisson and binomial samplers, noticeably from 1e14


def require_drawable(typical_count: Float, theta: Float) -> None:
    """Refuse counts too large to be drawn accurately."""
    refuse(typical_count > MAX_DRAWN, "theta", theta, "such that the counts to be drawn stay below 1e12")


def draw_normal(mean: Float, deviation: Float | float, shape: tuple[int, ...], rng: np.random.Generator) -> Float:
    """Like `rng.normal`, which takes three times as long."""
    count = math.prod(shape)
    u, v = pairs = rng.random((2, (count + 1) // 2))
    _core.normal_pair(u, v, out=(u, v))
    return evaluate(_core.line, (pairs.ravel()[:count].reshape(shape), deviation, -mean))
