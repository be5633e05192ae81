"""What a study is, apart from its functions."""

from __future__ import annotations

import json
import reprlib
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from umpbt._support.report import show

Label: TypeAlias = "bool | int | float | str | tuple[Label, ...] | None"


def as_label(value: Any) -> Label:
    """The value in Python's plain types, which a checkpoint can hold; TypeError if it is anything else."""
    plain = value.tolist() if isinstance(value, (np.ndarray, np.generic)) else value
    if isinstance(plain, (list, tuple)):
        return tuple(map(as_label, plain))
    if plain is None or isinstance(plain, (int, float, str)):
        return plain
    raise TypeError(f"{reprlib.repr(value)} is not a number, text or a sequence of those")


def show_label(label: Label) -> str:
    """The label for a table or a legend."""
    return show(label, 6) if isinstance(label, float) else str(label)


def fingerprint(label: Label) -> str:
    """Text that is the same just for equal labels, such as 20 and 20.0, in every process."""
    if isinstance(label, tuple):
        return f"[{','.join(map(fingerprint, label))}]"
    return json.dumps(int(label) if isinstance(label, float) and label.is_integer() else label)


@dataclass(frozen=True)
class Description:
    """All that a checkpoint knows a study by, and needs to read it back."""

    settings: dict[str, Label]  # the function that was called, and its arguments that are not below
    points: dict[str, tuple[Label, ...]]  # each condition's label at every point
    shape: tuple[int, ...]  # in which the points are shown
    methods: tuple[str, ...]
    sources: tuple[int, ...]  # how many consecutive points each source draws

    def parts(self) -> list[tuple[str, Label]]:
        """Everything, by the name that an error would give it. Each part settles which parts come after it."""
        conditions = [(f"grid's {name}", labels) for name, labels in self.points.items()]
        lists = [("list of methods", self.methods), ("list of conditions", tuple(self.points)), *conditions]
        return [*self.settings.items(), *lists, ("grid's shape", self.shape), ("layout", self.sources)]
