"""Arrow's arrays and tables, and Polars', which are Arrow's without a copy."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from rfmetrics.containers.column import Coded, Column, Dictionary, Nested, Order, code_dtype, stacked
from rfmetrics.containers.few_labels import encode_few
from rfmetrics.containers.frame import Frame, ResultColumns, Text
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.rows import Array

if TYPE_CHECKING:
    import polars as pl

_NUMBERS = frozenset(pa.from_numpy_dtype(code).id for code in "?bBhHiIqQefd")
_TEXT = pa.string(), pa.large_string(), pa.string_view()


def arrow_column(x: pa.Array | pa.ChunkedArray, name: str, order: Order = Order.UNVOUCHED) -> Column:
    """`order` is that of a dictionary that does not call itself ordered."""
    kind = x.type
    if kind.id in _NUMBERS:
        if not x.null_count:
            return Column(_numpy(x))
        return Column(_numpy(x.fill_null(pa.scalar(0).cast(kind))), _numpy(x.is_null()))
    if isinstance(kind, pa.BaseExtensionType):  # pandas keeps periods and intervals in these
        return _unpacked(x, name)
    try:
        if kind in _TEXT:  # ruling out the other types first would add a tenth to a small call
            return plain_labels(x).column()
        return _other_column(x, name, order)
    except pa.ArrowException as error:
        raise InputError(
            f"`{name}` is of type {kind}, which cannot be scored. Cast it to numbers or text."
        ) from error


def _other_column(x: pa.Array | pa.ChunkedArray, name: str, order: Order) -> Column:
    import pyarrow.compute as pc

    kind = x.type
    if pa.types.is_dictionary(kind):
        order = Order.ORDERED if kind.ordered else order
        return _coded(x, order).column()
    if pa.types.is_run_end_encoded(kind):
        return arrow_column(pc.run_end_decode(x), name)
    if pa.types.is_fixed_size_list(kind) and kind.value_type.id in _NUMBERS and not x.null_count:
        cells, shape = arrow_column(pc.list_flatten(x), name), (len(x), kind.list_size)
        return Column(
            cells.array.reshape(shape), None if cells.missing is None else cells.missing.reshape(shape)
        )
    if pa.types.is_struct(getattr(kind, "value_type", kind)) and not pa.types.is_struct(kind):
        rows = ArrowFrame(pa.Table.from_struct_array(pc.list_flatten(x)))
        return Column(Nested(_numpy(pc.list_value_length(x).fill_null(0)), rows))
    if pa.types.is_decimal(kind) or pa.types.is_null(kind) or kind.num_fields:
        return Column(_numpy(x))
    return plain_labels(x).column()


def plain_labels(x: pa.Array | pa.ChunkedArray) -> Coded:
    """Text, dates and the like, with their labels in the order in which they first occur."""
    if x.type in _TEXT:
        chunks = x.chunks if isinstance(x, pa.ChunkedArray) else [x]
        if few := encode_few(chunks, _words, lambda rows: _hashed(pa.chunked_array(rows))):
            return few
    return _hashed(x)


def _hashed(x: pa.Array | pa.ChunkedArray) -> Coded:
    return _coded(x.dictionary_encode(), Order.PLAIN, fresh=True)


def _words(text: pa.Array) -> list[Array]:
    """See `few_labels.Words`. The buffers are laid out as in Arrow's specification of its columnar format."""
    _, places, *data = text.buffers()
    start, stop = text.offset, text.offset + len(text)
    words = [_numpy(text.is_null())] if text.null_count else []
    if text.type == pa.string_view():  # 16 bytes hold a short text, or say where a long one is
        views = np.frombuffer(places, np.uint64, 2 * stop)[2 * start :]
        return [*words, views[::2].copy(), views[1::2].copy()]
    offsets = np.frombuffer(places, np.int32 if text.type == pa.string() else np.int64, stop + 1)[start:]
    lengths = np.diff(offsets)
    if not 0 < (longest := int(lengths.max())) <= 8:  # gathering more than a word costs as much as hashing
        return []
    lengths = lengths.astype(np.uint8)
    padded = np.append(np.frombuffer(data[0], np.uint8, offsets[-1])[offsets[0] :], np.zeros(8, np.uint8))
    from_each_byte = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    if lengths.min() == longest:
        return [*words, from_each_byte[: len(text) * longest : longest] << 64 - 8 * longest]
    word = from_each_byte.take(offsets[:-1] - offsets[0])
    word <<= 64 - 8 * lengths  # which drops the bytes of the next rows
    return [*words, word, lengths]


def _unpacked(x: pa.Array | pa.ChunkedArray, name: str) -> Column:
    if x.type.extension_name.startswith("pandas."):
        codes, values = pd.factorize(x.to_pandas())
        return Column(codes, None, Dictionary(values))
    return arrow_column(x.cast(x.type.storage_type), name)


def _numpy(x: pa.Array | pa.ChunkedArray) -> Array:
    if isinstance(x, pa.ChunkedArray) and x.num_chunks == 1:
        x = x.chunk(0)
    values: Array = x.to_numpy(zero_copy_only=False)
    return values


def _coded(x: pa.Array | pa.ChunkedArray, order: Order, fresh: bool = False) -> Coded:
    """Each run of chunks that share a dictionary is read once. A `fresh` one has just the values that occur."""
    chunks = (x.chunks or [pa.nulls(0, x.type)]) if isinstance(x, pa.ChunkedArray) else [x]
    runs: list[tuple[pa.Array, list[pa.Array]]] = []
    for chunk in chunks:
        if not (runs and runs[-1][0].equals(chunk.dictionary)):
            runs.append((chunk.dictionary, []))
        runs[-1][1].append(chunk.indices)
    parts, spare = [], order < Order.FACTOR and not fresh
    for values, indices in runs:
        codes = _codes(indices[0] if len(indices) == 1 else pa.chunked_array(indices), len(values))
        if fresh or len((unique := values.dictionary_encode()).dictionary) == len(values):
            parts.append(Coded(codes, Dictionary(_distinct(values), order, spare)))
        else:  # Arrow lets a dictionary repeat a value, or hold a null
            dictionary = Dictionary(_distinct(unique.dictionary), order, spare)
            parts.append(Coded(codes, dictionary).recoded(_codes(unique.indices, len(values)), dictionary))
    return parts[0] if len(parts) == 1 else stacked(parts)


def _codes(indices: pa.Array | pa.ChunkedArray, count: int) -> Array:
    dtype = np.dtype(code_dtype(count))
    if indices.null_count:
        return _numpy(indices.cast(pa.from_numpy_dtype(dtype), safe=False).fill_null(-1))
    codes = _numpy(indices)
    return codes.view(dtype) if codes.itemsize == dtype.itemsize else codes.astype(dtype)


def _distinct(values: pa.Array) -> "Array | pd.Index":
    if pa.types.is_temporal(values.type):
        return pd.Index(values.to_pandas())
    return _numpy(values)


class ArrowFrame(Frame):
    """A dictionary is a factor if it is ordered, or if pandas or R wrote the table from one."""

    def __init__(self, table: pa.Table | pa.RecordBatch) -> None:
        self._table, self.names = table, table.column_names

    def __len__(self) -> int:
        return len(self._table)

    def _read(self, name: Hashable, argument: str) -> Column:
        values, schema = self._table[name], self._table.schema
        is_dictionary = pa.types.is_dictionary(values.type)
        described = schema.metadata or {}
        from_pandas = b'"categorical"' in described.get(b"pandas", b"") and any(
            entry.get("field_name") == name and entry["pandas_type"] == "categorical"
            for entry in schema.pandas_metadata["columns"]
        )
        if from_pandas and not is_dictionary:  # Parquet keeps the dictionary of text alone
            return arrow_column(values.dictionary_encode(), argument, Order.LOST)
        if is_dictionary and any(
            key.startswith(b"_PL_CATEGORICAL") for key in schema.field(name).metadata or ()
        ):
            return arrow_column(values, argument, Order.PLAIN)
        return arrow_column(
            values, argument, Order.FACTOR if from_pandas or b"r" in described else Order.UNVOUCHED
        )


def polars_column(x: "pl.Series", name: str) -> Column:
    import polars as pl

    kind = x.dtype
    if kind.is_numeric() and not kind.is_decimal() and not x.null_count() and kind != pl.Int128:
        column = Column(x.to_numpy())
    elif kind in (pl.Object, pl.Int128):  # Arrow has neither
        column = Column(np.fromiter(x, object, len(x)))
    else:
        column = arrow_column(pa.chunked_array(x), name, Order.ORDERED if kind == pl.Enum else Order.PLAIN)
    return column.described((x.name,), ())


class PolarsFrame(Frame):
    def __init__(self, frame: "pl.DataFrame") -> None:
        self._frame, self.names = frame, frame.columns

    def __len__(self) -> int:
        return len(self._frame)

    def _read(self, name: Hashable, argument: str) -> Column:
        return polars_column(self._frame.get_column(str(name)), argument)

    def result(self, columns: ResultColumns, keys: int = 0) -> "pl.DataFrame":
        import polars as pl

        def series(position: int, name: str, values: "Text | Array") -> pl.Series:
            if isinstance(values, Text):
                return pl.Series(name, values.labels, pl.String).gather(values.codes)
            if position < keys:
                kind = self._frame.schema[name]
                if kind not in (pl.Object, pl.Int128):
                    key = pl.Series(name, pa.array(values, from_pandas=True))
                    return key if key.dtype == kind else key.cast(kind)
                return pl.Series(name, [None if pd.isna(cell) else cell for cell in values], kind)
            if values.dtype.kind == "O":
                return pl.Series(name, values.tolist(), pl.String if name[0] == "." else pl.Object)
            return pl.Series(name, values)

        return pl.DataFrame([series(i, str(name), x) for i, (name, x) in enumerate(columns.items())])
