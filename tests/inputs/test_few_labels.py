"""Text that is encoded by its bytes gets the codes that hashing gives."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rfmetrics.containers import few_labels
from rfmetrics.containers.column import stacked
from rfmetrics.containers.from_arrow import plain_labels
from rfmetrics.inputs import encoding
from rfmetrics.summaries import blocks

# Labels that share their first or last bytes, differ by a zero byte, and end on either side of a word.
LABELS = st.lists(
    st.builds(
        lambda stem, ending: stem + ending,
        st.sampled_from(["", "a", "abcdefg", "abcdefghijk", "é" * 8, "語" * 5, "x" * 39]),
        st.text("ab\0", max_size=2),
    ),
    min_size=1,
    max_size=20,
)


@pytest.fixture(autouse=True, scope="module")
def small_blocks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK", 32)
        patch.setattr(blocks, "THREADED_FROM", 1)
        patch.setattr(few_labels, "_PROBE", 8)
        patch.setattr(encoding, "_HEAD", 4)
        yield


def drawn(labels, seed, length=150):
    return [labels[at] for at in np.random.default_rng(seed).integers(len(labels), size=length)]


def decoded(coded):
    labels = coded.dictionary.labels()
    assert len(set(labels)) == len(labels) == len(set(coded.codes.tolist()) - {-1})
    return [None if code < 0 else labels[code] for code in coded.codes]


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.string_view()], ids=str)
@settings(derandomize=True, max_examples=60, deadline=None)
@given(LABELS, st.booleans(), st.integers(0, 99), st.integers(0, 150))
def test_arrows_text_in_chunks_and_slices(kind, labels, with_nulls, seed, cut):
    cells = drawn(labels + [None] * with_nulls, seed)
    whole = pa.array(["skipped", *cells], kind)[1:]
    assert decoded(plain_labels(pa.chunked_array([whole[:cut], whole[cut:]]))) == cells


@pytest.mark.parametrize("kind", ["U", "S", "shared objects", "own objects"])
@settings(derandomize=True, max_examples=60, deadline=None)
@given(LABELS, st.integers(0, 99), st.sampled_from([1, -2]))
def test_numpys_text(kind, labels, seed, step):
    cells = drawn(labels, seed)
    if kind in "US":
        x = np.array([cell.encode() for cell in cells] if kind == "S" else cells)[::step]
    else:
        own = [cell.encode().decode() for cell in cells] if kind == "own objects" else drawn(cells[:5], seed)
        x = np.array([*own, None, np.nan, pd.NA], object)[::step]
    assert decoded(encoding.encode(x, "x")) == [None if pd.isna(cell) else cell for cell in x.tolist()]


@pytest.mark.parametrize("dtype", [object, "U"])
@pytest.mark.parametrize("labels", [["a", "a\0b", "a\0c"], ["cafe", "caf\udce9", "caf\udce8"]], ids=ascii)
def test_labels_that_c_cannot_tell_apart(dtype, labels, monkeypatch):
    """pandas 2 would merge them, unless it is shown more than text."""
    shown, factorize = [], pd.factorize
    monkeypatch.setattr(encoding, "_CUTS_TEXT", True)
    monkeypatch.setattr(pd, "factorize", lambda x, **options: shown.extend(x) or factorize(x, **options))
    assert decoded(encoding.encode(np.array(labels, dtype), "x")) == labels
    assert None in shown


def test_nor_are_they_merged_between_parts():
    labels = ["c\0a\0t", "c\0o\0w", "c\0a\0t"]
    assert decoded(stacked([encoding.encode([label], "x") for label in labels])) == labels


def test_few_labels_are_compared_rather_than_hashed(monkeypatch):
    hashed, factorize = [], encoding._factorize
    monkeypatch.setattr(encoding, "_factorize", lambda x: hashed.append(len(x)) or factorize(x))
    encoding.encode(np.array(drawn(["yes", "no"], 1, 320)), "x")
    assert sum(hashed) == 8 + 2 * 10  # the probe, and both labels of each block
