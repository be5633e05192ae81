"""A checkpoint's records, as plain data for JSON. docs/reference/simulation.rst defines them."""

from typing import Any

import numpy as np

from umpbt.simulation._engine.description import Description, as_label
from umpbt.simulation._engine.summary import Histogram, Summary
from umpbt.simulation._engine.tally import Progress, Tally

Record = dict[str, Any]


def read_description(record: Record) -> Description:
    """The description in a study's record."""
    settings = {name: as_label(value) for name, value in record["settings"].items()}
    points = {name: tuple(map(as_label, labels)) for name, labels in record["points"].items()}
    return Description(settings, points, tuple(record["shape"]), tuple(record["methods"]), tuple(record["sources"]))


def progress_record(progress: Progress) -> Record:
    """The record of a source's progress."""
    return {"whole": _tally_record(progress.whole), "rest": _tally_record(progress.rest), "numbers": progress.numbers}


def read_progress(record: Record) -> Progress:
    """The progress in a source's record."""
    return Progress(_read_tally(record["whole"]), _read_tally(record["rest"]), record["numbers"])


def _tally_record(tally: Tally) -> Record:
    return {
        "replicates": tally.replicates,
        "flags": [[*key, counts.tolist()] for key, counts in tally.counts.items()],
        "numbers": [[*key, _summary_record(summary)] for key, summary in tally.summaries.items()],
    }


def _read_tally(record: Record) -> Tally:
    return Tally(
        record["replicates"],
        {(method, name): np.array(counts, np.int64) for method, name, counts in record["flags"]},
        {(method, name): _read_summary(summary) for method, name, summary in record["numbers"]},
    )


def _summary_record(summary: Summary) -> Record:
    record = {"sums": np.array(summary.sums).tolist(), "not_finite": summary.not_finite.tolist()}
    if histogram := summary.histogram:
        record |= {"unit": histogram.unit, "first_bin": histogram.first, "bins": histogram.counts.tolist()}
    return record


def _read_summary(record: Record) -> Summary:
    histogram = None
    if "bins" in record:
        histogram = Histogram(record["unit"], record["first_bin"], np.array(record["bins"], np.int64))
    return Summary(list(np.array(record["sums"], float)), np.array(record["not_finite"], np.int64), histogram)
