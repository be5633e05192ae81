"""How the UMPBT, the JZS Bayes factor and the p-value fare when a t test meets heavy tails.

Usage: python examples/heavy_tails.py [FOLDER]

It writes a table, a figure and a checkpoint into the folder. Stop it at any time: run again, it goes on.
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import umpbt

GRID = {
    "errors": {"normal": np.inf, "Student, 3 df": 3, "Cauchy": 1},
    "n": [20, 80],
    "shift": [0, 0.2, 0.4, 0.6, 0.8, 1],
}
JZS = umpbt.priors.Cauchy(2**-0.5)


def draw(rng, size, errors, n, shift):
    """One-sample t statistics, of samples whose errors have a Student distribution with this many df."""
    noise = rng.standard_normal((size, n)) if errors == np.inf else rng.standard_t(errors, (size, n))
    return (shift + noise.mean(axis=1)) / noise.std(axis=1, ddof=1) * np.sqrt(n)


METHODS = {
    "UMPBT, BF > 10": lambda t, n, **_: umpbt.CohensD(n).design(gamma=10).test(t),
    "JZS, BF > 10": lambda t, n, **_: umpbt.CohensD(n).design(prior=JZS, gamma=10).test(t),
    "p < 0.05": lambda t, n, **_: abs(t) > stats.t.isf(0.025, n - 1),
}


def paper_table(study):
    """Sizes and powers in per cent, with their 95% intervals."""
    frame = study.to_frame().query("shift in (0, 0.6)")
    frame["cell"] = [
        f"{100 * row.rate:.2f} ({100 * row.rate_low:.2f}, {100 * row.rate_high:.2f})" for row in frame.itertuples()
    ]
    return frame.pivot_table("cell", ["shift", "errors", "n"], "method", "first", sort=False)


def paper_figure(study):
    """The power curves, with a panel for each distribution of errors."""
    figure, panels = plt.subplots(1, 3, figsize=(11, 3.8), sharey=True, layout="constrained")
    for errors, ax in zip(GRID["errors"], panels, strict=True):
        umpbt.plot.rates(study, "shift", where={"errors": errors}, ax=ax)
        ax.set_ylim(-0.02, 1.02)
        ax.get_legend().remove()
        ax.label_outer()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", fontsize="small", handlelength=3)
    return figure


def main(folder, replicates=100_000):
    """Run or resume the study, and write its table and figure."""
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = folder / "heavy_tails.sqlite"
    study = umpbt.simulate_study(draw, METHODS, GRID, replicates=replicates, rng=1, workers=-1, checkpoint=checkpoint)
    table = paper_table(study)
    print(f"Rejections in per cent of {replicates:,} replicates, with 95% intervals\n{table.to_string()}")
    table.to_csv(folder / "heavy_tails.csv")
    paper_figure(study).savefig(folder / "heavy_tails.pdf")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "."))
