"""A study that tests stop and resume. As a script it takes a checkpoint's name, and draws slowly."""

import sys
import time

import numpy as np

import umpbt
from umpbt.simulation._engine import checkpoint

GRID = {"n": [4, 9], "d": [0, 0.5]}
METHODS = {
    "z": lambda x, n, d: (umpbt.from_z(x.mean(axis=1) * np.sqrt(n)), {"first": x[:, 0]}),
    "sign": lambda x, n, d: np.all(x > 0, axis=1),
}


def run(file=None, before_draw=lambda size: None, **options):
    def draw(rng, size, n, d):
        before_draw(size)
        return rng.normal(d, 1, (size, n))

    arguments = {"methods": METHODS, "grid": GRID, "replicates": 5000, "rng": 1, **options}
    return umpbt.simulate_study(draw, checkpoint=file, **arguments)


def dawdle(size):
    print(size, flush=True)
    time.sleep(0.005)


if __name__ == "__main__":
    checkpoint.SAVE_EVERY = 0  # so that a kill is likely to land in a save
    run(sys.argv[1], dawdle, workers=int(sys.argv[2]))
