"""Time every job under two builds of umpbt, and fail if the second is over a tenth slower."""

import argparse
import re
import statistics
import subprocess
import sys
import time
import timeit
import warnings

import numpy as np

from benchmarks.harness import all_jobs

SIZE = 100_000
TURNS = 5
TURN = 0.01  # seconds that a timing lasts, at least
ALLOWED = 1.1  # for the geometric mean of the ratios


def serve():
    """For each job named on standard input, print the CPU seconds that a call takes."""
    warnings.simplefilter("ignore")
    jobs, current = {job.name: job for job in all_jobs()}, None
    np.empty(4 * 10**6)  # as in `harness.best_times`
    for line in sys.stdin:
        if (job := jobs[line.strip()]) is not current:
            case = job.build(min(SIZE, job.largest), np.random.default_rng(0))
            timer, current = timeit.Timer(case.ours, timer=time.process_time), job
            repeats = 1 + int(TURN / timer.timeit(1))
        print(timer.timeit(repeats) / repeats, flush=True)


def seconds(server, job):
    print(job.name, file=server.stdin, flush=True)
    return float(server.stdout.readline())


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.builds", description=__doc__)
    parser.add_argument("pythons", nargs=2, help="the interpreters that have the two builds")
    parser.add_argument("pattern", nargs="?", default="", help="run the jobs whose names match this expression")
    options = parser.parse_args()
    command = ["-c", "from benchmarks.builds import serve; serve()"]
    first, second = (
        subprocess.Popen([python, *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        for python in options.pythons
    )
    ratios = []
    with first, second:
        for job in all_jobs():
            if re.search(options.pattern, job.name):
                before, after = np.min([(seconds(first, job), seconds(second, job)) for _ in range(TURNS)], axis=0)
                ratios.append(after / before)
                print(f"{job.name:60}{1e3 * before:10.3f} ms{1e3 * after:10.3f} ms{ratios[-1]:7.2f}", flush=True)
    mean, slower = statistics.geometric_mean(ratios), sum(ratio > ALLOWED for ratio in ratios)
    print(f"{len(ratios)} jobs take {mean:.2f} times as long; {slower} over {ALLOWED}, the worst {max(ratios):.2f}")
    sys.exit(mean > ALLOWED)


if __name__ == "__main__":
    main()
