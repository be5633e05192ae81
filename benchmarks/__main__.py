"""Time each job through its public call, beside its peers."""

import argparse
import re

import numpy as np

import umpbt
from benchmarks import page
from benchmarks.harness import all_jobs, measure


def print_rows(pattern, sizes, rng):
    umpbt.show_config()
    columns = f"{'size':>9}{'ns each':>11}{'ratio':>8}{'floor':>6}{'target':>7}{'error':>9}"
    print(f"\n{'job':44}{columns}  peers: ns, error, non-finite")
    for job in all_jobs():
        if re.search(pattern, job.name):
            for size in sorted({min(int(size), job.largest) for size in sizes}):
                run = measure(job, size, rng)
                ratios = f"{run.ratio:8.1f}{job.floor:6g}{job.target:7g}"
                ours = f"{size:9}{run.ours.nanoseconds:11.2f}{ratios}{run.ours.error:9.0e}"
                peers = (f"{p.route}: {p.nanoseconds:.4g}, {p.error:.0e}, {p.non_finite:.1%}" for p in run.peers)
                print(f"{job.name:44}{ours}  {'; '.join(peers)}", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run the jobs whose names match this expression")
    parser.add_argument("--sizes", nargs="+", type=float, default=(1, 1e3, 1e6), help="numbers of elements")
    parser.add_argument("--seed", type=int, help="fixes the inputs, which are otherwise fresh")
    parser.add_argument("--page", action="store_true", help="measure the manual's performance page")
    options = parser.parse_args()
    if options.page:
        page.write(options.seed)
    else:
        print_rows(options.pattern, options.sizes, np.random.default_rng(options.seed))


if __name__ == "__main__":
    main()
