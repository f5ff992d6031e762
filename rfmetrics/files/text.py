"""Delimited text, as R and spreadsheets write it."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import partial, reduce
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from rfmetrics.containers.column import Column, Dictionary, Order, recode
from rfmetrics.containers.frame import ColumnFrame, Frame
from rfmetrics.containers.from_arrow import plain_labels
from rfmetrics.files.cells import (
    Label,
    decimal_mark,
    essence,
    is_fraction,
    key_values,
    look_like_numbers,
    looks_like_gap,
    parse_numbers,
    plain_values,
)
from rfmetrics.files.columns import Wanted
from rfmetrics.files.layout import find_table
from rfmetrics.files.rows import read_rows
from rfmetrics.files.text_format import TextFormat
from rfmetrics.rbase.conditions import InputError, listing, warn

#: The rows that tell labels from numbers.
SAMPLE_ROWS = 10_000


class TextTable:
    """Text does not say which columns hold numbers, so the caller does."""

    def __init__(
        self, path: Path, text: pa.Buffer, wanted: Wanted, form: TextFormat, classes: Sequence[str]
    ) -> None:
        self._form, self._stated = form, classes
        self._layout, body = find_table(path, text, wanted, form.separator)
        columns, self._lines, _ = read_rows(self._layout, body)
        self._cells = {name: columns[position] for name, position in self._layout.positions.items()}
        self._gaps = {"", *(form.na if form.na is not None else {"NA"}.difference(classes))}

    def sample(self, names: Sequence[str]) -> pd.DataFrame:
        """The truth and the estimate: as numbers if they were meant so, and otherwise their first cells."""
        heads = {name: self._cells[name][:SAMPLE_ROWS].to_pylist() for name in names}
        if not look_like_numbers(*(set(heads[name]) - self._gaps for name in names)):
            return pd.DataFrame(heads, dtype=object)
        try:
            return pd.DataFrame(self._numbers(names), copy=False)
        except InputError as error:
            raise InputError(f"{error} If these are classes, pass --task classes.") from error

    def frame(self, classes: Sequence[str], keys: Sequence[str], numbers: Sequence[str]) -> Frame:
        """`classes` share their labels; each of the `keys` has its own."""
        names = list(dict.fromkeys([*classes, *keys]))
        coded = {name: _encoded(self._cells[name]) for name in names}
        columns: dict[Hashable, Column] = {
            name: self._labels({name: coded[name]}, classes=False)[name] for name in keys
        }
        labels, values = {name: coded[name] for name in classes}, self._numbers(numbers)
        columns |= {name: Column(own) for name, own in values.items()}
        columns |= self._labels(labels, classes=True)
        if not self._form.na:
            self._report_gaps(labels, values)
        return ColumnFrame(columns)

    def is_logical(self, name: str) -> bool:
        """Whether a column's first cells are TRUE or FALSE."""
        cells = set(self._cells[name][:SAMPLE_ROWS].to_pylist()) - self._gaps
        return bool(cells) and all(isinstance(value, bool) for value in plain_values(cells).values())

    def as_written(self, name: str, levels: Sequence[str]) -> Column:
        """A column's text. A cell that is none of the `levels` may stand for one, as 1.0 does for 1."""
        coded, gaps = _encoded(self._cells[name]), self._gaps.difference(levels)
        labels = [label for label in coded.dictionary.to_pylist() if label not in gaps]
        values = plain_values(label for label in labels if levels and label not in levels)
        return _recoded(coded, {label: values.get(label, label) for label in labels})

    def _numbers(self, names: Sequence[str]) -> dict[str, NDArray[np.float64]]:
        decimal = self._form.decimal or decimal_mark(
            [self._cells[name] for name in names],
            self._layout.separator,
            lambda position, row: self._where(names[position], row),
        )
        return {
            name: parse_numbers(self._cells[name], decimal, self._gaps, partial(self._where, name))
            for name in names
        }

    def _where(self, name: str, row: int) -> str:
        cell = self._cells[name][row].as_py()
        return f"{self._layout.path}, line {self._lines[row]}: {name!r} holds {cell[:60]!r}"

    def _labels(self, coded: dict[str, pa.DictionaryArray], classes: bool) -> dict[Hashable, Column]:
        found = [[x for x in own.dictionary.to_pylist() if x not in self._gaps] for own in coded.values()]
        scores = _scores(*found) if len(found) == 2 and not self._stated else {}
        labels = [label for label in dict.fromkeys(chain(*found)) if label not in scores]
        values = (
            plain_values([*labels, *self._stated]) if classes else key_values(labels, self._layout.separator)
        )
        if not self._stated and any(isinstance(value, str) for value in values.values()):
            self._report_doubts(list(coded), labels, classes)
        return {
            name: _recoded(own, {label: scores.get(label) or values[label] for label in present})
            for (name, own), present in zip(coded.items(), found, strict=True)
        }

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

    def _report_gaps(
        self, classes: dict[str, pa.DictionaryArray], numbers: dict[str, NDArray[np.float64]]
    ) -> None:
        holed, could_be_class = {}, False
        for name, cells in classes.items():
            labels = cells.dictionary.to_pylist()
            if gaps := self._gaps.intersection(labels):
                holed[name] = np.array([label in gaps for label in labels])[cells.indices.to_numpy()]
                values = plain_values(set(labels) - gaps).values()
                could_be_class |= "NA" in gaps and all(isinstance(value, str) for value in values)
        holed |= {name: rows for name, column in numbers.items() if (rows := np.isnan(column)).any()}
        if holed:
            rows = reduce(np.logical_or, holed.values())
            warn(
                f"{np.count_nonzero(rows):,} of {len(rows):,} rows have a missing value in {listing(holed)}, the "
                f"first on line {self._lines[rows.argmax()]}."
                + " If NA is a class, pass --na ''."
                * could_be_class
            )


def _encoded(column: pa.ChunkedArray) -> pa.DictionaryArray:
    codes, dictionary = plain_labels(column)
    return pa.DictionaryArray.from_arrays(codes, pa.array(dictionary.values, pa.string()), safe=False)


def _scores(observed: list[str], predicted: list[str]) -> dict[str, Label]:
    """Predicted fractions that are no class. As numbers they are refused; as text they would just be wrong."""
    known = set(map(essence, observed))
    return {
        label: essence(label) for label in predicted if is_fraction(label) and essence(label) not in known
    }


def _recoded(cells: pa.DictionaryArray, values: dict[str, Label]) -> Column:
    """Cells of equal value, as 1e+05 and 100000, get one code. Those without a value are missing."""
    if not all(isinstance(value, bool) for value in values.values()):
        values = {label: int(value) if isinstance(value, bool) else value for label, value in values.items()}
    code = {value: position for position, value in enumerate(dict.fromkeys(values.values()))}
    new = [code[values[label]] if label in values else -1 for label in cells.dictionary.to_pylist()]
    # Text may have been a factor, and the file does not say in which order.
    order = Order.LOST if any(isinstance(value, str) for value in code) else Order.PLAIN
    dictionary = Dictionary(pd.Index(list(code)), order)
    return Column(recode(cells.indices.to_numpy(), new, len(code)), None, dictionary)
