"""Time each job through its public call, beside its peers."""

import argparse
import importlib
import pkgutil
import re

import numpy as np

import umpbt
from benchmarks import jobs
from benchmarks.harness import Job, measure


def all_jobs() -> list[Job]:
    modules = (
        importlib.import_module(f"{jobs.__name__}.{found.name}") for found in pkgutil.iter_modules(jobs.__path__)
    )
    return [job for module in modules for job in module.JOBS]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run the jobs whose names match this expression")
    parser.add_argument("--sizes", nargs="+", type=float, default=[1, 1e3, 1e6], help="numbers of elements")
    parser.add_argument("--seed", type=int, help="fixes the inputs, which are otherwise fresh")
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    umpbt.show_config()
    print(f"\n{'job':44}{'size':>9}{'ns each':>11}{'ratio':>8}{'target':>7}{'error':>9}  peers: ns, error, non-finite")
    for job in all_jobs():
        if re.search(options.pattern, job.name):
            for size in sorted({min(int(size), job.largest) for size in options.sizes}):
                ours, *peers = measure(job, size, rng)
                listed = "; ".join(f"{p.route}: {p.nanoseconds:.4g}, {p.error:.0e}, {p.non_finite:.1%}" for p in peers)
                ratio = peers[0].nanoseconds / ours.nanoseconds
                figures = f"{size:9}{ours.nanoseconds:11.2f}{ratio:8.1f}{job.target:7g}{ours.error:9.0e}"
                print(f"{job.name:44}{figures}  {listed}", flush=True)


if __name__ == "__main__":
    main()
