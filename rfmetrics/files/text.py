"""Delimited text, as R and spreadsheets write it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.files.cells import (
    decimal_mark,
    essence,
    looks_like_gap,
    looks_like_number,
    parse_numbers,
    plain_values,
)
from rfmetrics.files.columns import Wanted
from rfmetrics.files.layout import read_cells
from rfmetrics.rbase.conditions import InputError, listing, warn


@dataclass(frozen=True)
class TextFormat:
    """How a text file is written. None leaves it to the file; `na` then stands for R's NA."""

    separator: str | None = None
    decimal: str | None = None
    na: tuple[str, ...] | None = None
    encoding: str = "utf-8-sig"


class TextTable:
    """Text does not say which columns hold numbers, so the caller does."""

    def __init__(self, path: Path, wanted: Wanted, form: TextFormat, classes: Sequence[str]) -> None:
        self._path, self._form, self._stated = path, form, classes
        self._cells = read_cells(path, wanted, form.separator, form.encoding)
        self._gaps = {"", *(form.na if form.na is not None else {"NA"}.difference(classes))}

    def sample(self, names: Sequence[str]) -> pd.DataFrame:
        """These columns as numbers if any cell looks like one, and otherwise as text."""
        heads = pd.DataFrame(
            {name: self._cells.columns[name][:10_000].tolist() for name in names}, dtype=object
        )
        if any(map(looks_like_number, set(heads.to_numpy().flat) - self._gaps)):
            return pd.DataFrame(self._numbers(names))
        return heads

    def frame(self, classes: Sequence[str], keys: Sequence[str], numbers: Sequence[str]) -> pd.DataFrame:
        """`classes` share their labels; each of the `keys` has its own."""
        columns = {name: self._labels([name], classes=False)[name] for name in keys}
        columns |= self._numbers(numbers) | self._labels(classes, classes=True)
        if not self._form.na:
            self._report_gaps([*classes, *numbers], columns)
        return pd.DataFrame(columns, copy=False)

    def _numbers(self, names: Sequence[str]) -> dict[str, Any]:
        columns = [self._cells.columns[name] for name in names]
        decimal = self._form.decimal or decimal_mark(
            columns, self._cells.separator, lambda position, row: self._where(names[position], row)
        )
        return {
            name: parse_numbers(cells, decimal, self._gaps, partial(self._where, name))
            for name, cells in zip(names, columns, strict=True)
        }

    def _where(self, name: str, row: int) -> str:
        cell = self._cells.columns[name][row]
        return f"{self._path}, line {self._cells.lines[row]}: {name!r} holds {cell[:60]!r}"

    def _labels(self, names: Sequence[str], classes: bool) -> dict[str, Any]:
        known: dict[str, int] = defaultdict(count().__next__)
        codes = {
            name: np.fromiter(map(known.__getitem__, self._cells.columns[name]), np.int32) for name in names
        }
        labels = [label for label in known if label not in self._gaps]
        values = plain_values([*labels, *self._stated] if classes else labels)
        distinct = pd.Series([None if label in self._gaps else values[label] for label in known]).array
        if not self._stated and any(isinstance(value, str) for value in values.values()):
            self._report_doubts(names, labels, classes)
        if len(codes) == 2 and not self._stated:
            self._refuse_scores(list(known), codes[names[0]], codes[names[1]], names[1])
        return {name: distinct.take(own) for name, own in codes.items()}

    def _refuse_scores(self, labels: list[str], truth: Any, predicted: Any, name: str) -> None:
        """As text, probabilities would pass for classes that are never right."""
        observed = {essence(labels[code]) for code in pd.unique(truth)}
        for code in pd.unique(predicted):
            value = essence(labels[code])
            if (
                isinstance(value, float)
                and value % 1
                and value not in observed
                and labels[code] not in self._gaps
            ):
                raise InputError(
                    f"{self._where(name, (predicted == code).argmax())}, which looks like a score, not a class. "
                    "Name probabilities with --prob, or list the classes with --levels."
                )

    def _report_doubts(self, names: Sequence[str], labels: list[str], classes: bool) -> None:
        role = "classes" if classes else "groups"
        if self._form.na is None and (gaps := list(filter(looks_like_gap, labels))):
            warn(
                f"The {role} of {listing(names)} include {listing(gaps)}. If that means missing, name it with --na."
            )
        alike = defaultdict(list)
        for label in labels:
            alike[essence(label)].append(label)
        if twins := next((group for group in alike.values() if len(group) > 1), None):
            warn(
                f"{listing(twins)} in {listing(names)} count as different {role}. If they are one, spell them alike."
            )

    def _report_gaps(self, names: Sequence[str], columns: dict[str, Any]) -> None:
        gaps = {name: pd.isna(columns[name]) for name in names}
        if holed := [name for name in names if gaps[name].any()]:
            rows = np.logical_or.reduce([gaps[name] for name in holed])
            could_be_class = "NA" in self._gaps and any(
                columns[name].dtype.kind == "O" and (self._cells.columns[name] == "NA").any()
                for name in holed
            )
            warn(
                f"{np.count_nonzero(rows):,} of {len(rows):,} rows have a missing value in {listing(holed)}, the "
                f"first on line {self._cells.lines[rows.argmax()]}."
                + " If NA is a class, pass --na ''."
                * could_be_class
            )
