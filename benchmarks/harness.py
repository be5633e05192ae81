"""What a benchmark is, and how it is measured."""

import importlib
import pkgutil
import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks import jobs

CHECKED = 40  # elements compared with the truth
TURN = 0.02  # seconds that a timing lasts, at least
WRONG = 1e-4  # an error that puts a peer behind the others, however fast it is
PATIENCE = 1.0  # seconds after which no further round starts


@dataclass(frozen=True)
class Case:
    """One input. Every route is a call without arguments that returns the same quantity."""

    ours: Callable[[], Any]
    peers: Mapping[str, Callable[[], Any]]
    truth: Callable[[int], float] | None = None  # element i of the flattened answer, from mpmath


@dataclass(frozen=True)
class Job:
    """A task whose `build(size, rng)` draws fresh input. `floor` and `target` are ratios to the fastest peer."""

    name: str
    build: Callable[[int, np.random.Generator], Case]
    floor: float = 1
    target: float = 2
    largest: int = 10**7  # the most elements that the peers get through in a few seconds
    random: bool = False  # a Monte Carlo answer, or another quantity than the peer's: there is no error to show


@dataclass(frozen=True)
class Outcome:
    """How one route did."""

    route: str
    nanoseconds: float  # per element
    error: float  # relative to max(1, |truth|), over finite answers; NaN if there is no truth
    non_finite: float  # share of the answers


@dataclass(frozen=True)
class Run:
    """How every route did on one input. The peers come fastest first."""

    size: int
    ours: Outcome
    peers: list[Outcome]

    @property
    def ratio(self) -> float:
        return self.peers[0].nanoseconds / self.ours.nanoseconds


def all_jobs() -> list[Job]:
    names = (f"{jobs.__name__}.{module.name}" for module in pkgutil.iter_modules(jobs.__path__))
    return [job for name in names for job in importlib.import_module(name).JOBS]


def _seconds(call: Callable[[], Any], repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats


def best_times(routes: Mapping[str, Callable[[], Any]]) -> dict[str, float]:
    """Each route's best seconds per call, with the routes taking turns so that all meet the same noise."""
    np.empty(4 * 10**6)  # once it has freed this much, glibc reuses memory, and temporaries cost no page faults
    best = {name: _seconds(call, 1) for name, call in routes.items()}
    deadline = time.perf_counter() + PATIENCE
    for _ in range(7):
        for name, call in routes.items():
            repeats = max(1, int(TURN / best[name] / 3))
            # A virtual machine may take back idle memory during a slow peer's turn, so a first call can be slow.
            turns = 3 if best[name] < TURN else 2 if best[name] < PATIENCE else 1
            best[name] = min(best[name], *(_seconds(call, repeats) for _ in range(turns)))
        if time.perf_counter() > deadline:
            break
    return best


def _error(answer: np.ndarray, truth: np.ndarray) -> float:
    errors = np.abs(answer[: len(truth)] - truth) / np.maximum(1, np.abs(truth))
    return max(errors[np.isfinite(errors)], default=np.nan)


def measure(job: Job, size: int, rng: np.random.Generator) -> Run:
    """Time and check each route. Without a truth, an error is the distance to the first peer."""
    case = job.build(size, rng)
    routes = {"umpbt": case.ours, **case.peers}
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        answers = {name: np.ravel(np.asarray(call(), float)) for name, call in routes.items()}
        seconds = best_times(routes)
        errors = dict.fromkeys(routes, np.nan)
        if case.truth:
            truth = np.array([float(case.truth(i)) for i in range(min(size, CHECKED))])
            errors = {name: _error(answer, truth) for name, answer in answers.items()}
        elif not job.random:
            first = answers[next(iter(case.peers))][:CHECKED]
            errors = {name: _error(answer, first) for name, answer in answers.items()}
    ours, *others = (
        Outcome(name, 1e9 * seconds[name] / size, errors[name], 1 - np.isfinite(answers[name]).mean())
        for name in routes
    )
    return Run(size, ours, sorted(others, key=lambda outcome: (outcome.error > WRONG, outcome.nanoseconds)))
