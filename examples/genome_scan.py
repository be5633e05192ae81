"""A genome-wide scan: from a file of summary statistics to each variant's posterior probability.

Run it on a tab-separated file with the columns SNP and P, or with no argument on a simulated one.
"""

import io
import sys

import numpy as np
import pandas as pd
from scipy import stats

import umpbt

ALPHA = 5e-8  # genome-wide significance
PRIOR_ASSOCIATED = 1e-5  # before the scan, one variant in 100,000 is thought to be associated


def simulated_file(variants=20_000):
    """Null variants and three true ones, with one p-value beyond float64 and one that is missing."""
    z = np.random.default_rng(1).normal(size=variants)
    z[:3] += [8, 6, 5]
    lines = [f"rs{i}\t{p:.3e}" for i, p in enumerate(2 * stats.norm.sf(np.abs(z)), start=1)]
    return io.StringIO("\n".join(["SNP\tP", *lines, "rs900001\t3e-1255", "rs900002\tNA"]))


def main(file):
    """Print the variants with the most evidence."""
    # Read as numbers, a p-value such as 3e-1255 would become 0.
    summary = pd.read_csv(file, sep="\t", index_col="SNP", dtype={"P": str})
    result = umpbt.from_pvalue(summary["P"], alpha=ALPHA, workers=-1)

    summary["log10 BF"] = result.log_bf / np.log(10)
    summary["P(associated)"] = 1 - result.posterior_null(prior_null=1 - PRIOR_ASSOCIATED)
    print(f"alpha = {ALPHA:g} is the threshold BF > {result.design.gamma:.3g}")
    print(f"{result.reject.sum()} of {len(summary)} variants exceed it")
    print(summary.nlargest(6, "log10 BF").round(3))


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else simulated_file())
