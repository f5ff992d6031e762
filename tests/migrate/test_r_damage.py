"""Files that R would not write: made by hand here, or R's own with bytes cut off or changed."""

import bz2
import gzip
import os
import struct
import subprocess
import sys
from pathlib import Path

import pytest

import rfmetrics as rf
from rfmetrics.files.r import stream
from rfmetrics.files.r.convert import DEEPEST_DATA
from rfmetrics.files.r.parser import DEEPEST
from rfmetrics.files.r.values import Placeholder

OBJECTS = Path(__file__).with_name("from_r") / "objects"


def words(*integers):
    return struct.pack(f">{len(integers)}i", *integers)


def string(text):
    return words(9, len(text)) + text


def symbol(name):
    return words(1) + string(name)


def doubles(*values):
    return words(14, len(values)) + struct.pack(f">{len(values)}d", *values)


def attributes(**named):
    return b"".join(words(0x402) + symbol(name.encode()) + value for name, value in named.items()) + NULL


def compact(form, package, state, code=14):
    about = words(2) + symbol(form) + words(2) + symbol(package) + words(2, 13, 1, code) + NULL
    return words(238) + about + state + NULL


NULL = words(254)
FACTOR = attributes(**{"class": words(16, 1) + string(b"factor")}, levels=words(16, 1) + string(b"a"))


@pytest.fixture
def read(tmp_path):
    def read(body, pack=bytes, encoding=b"UTF-8"):
        (tmp_path / "a.rds").write_bytes(pack(b"X\n" + words(3, 0, 0, len(encoding)) + encoding + body))
        return rf.read_rds(tmp_path / "a.rds")

    return read


REFUSED = {
    "ends early": words(14, 1000),
    "negative length": words(14, -2),
    "unknown type 99": words(99),
    "refers to an object": words(0x1FF),
    "where a string should": words(16, 1, 14, 0),
    "where attributes should": words(0x20D, 0, 14),
    "do not fit its 1 elements": words(0x20D, 1, 7) + attributes(dim=words(13, 2, 2**30, 2**30)),
    "names of a vector": words(0x20D, 1, 7) + attributes(names=words(16, 0)),
    "codes beyond its levels": words(0x30D, 1, 2) + FACTOR,
    "sequence lacks": compact(b"compact_intseq", b"base", doubles(1)),
    "nests more than 2,000": words(19, 1) * (DEEPEST_DATA + 1) + NULL,
    "nests more than 100,000": words(6) * (DEEPEST + 1),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_damage_is_named(read, cause):
    with pytest.raises(rf.InputError, match=rf"Cannot read .*a\.rds: .*{cause}"):
        read(REFUSED[cause])


@pytest.mark.parametrize(
    "body",
    [
        words(14, 2**31 - 1),
        words(14, -1, 1, 0),
        words(19, 2**31 - 1),
        words(16, 1, 9, 2**31 - 1),
        compact(b"compact_intseq", b"base", doubles(1e9, 1, 1)),
    ],
    ids=["numbers", "long vector", "list", "string", "sequence"],
)
def test_a_tiny_file_cannot_claim_gigabytes(read, body):
    with pytest.raises(rf.InputError, match="claims to hold over 500 MB"):
        read(body)


@pytest.mark.parametrize(
    "body",
    [words(19, 10**5) + NULL * 10**5, words(16, 250_000) + string(b"") * 250_000, NULL + bytes(3_000_000)],
    ids=["objects", "strings", "after the end"],
)
def test_a_file_that_unpacks_to_too_much(read, body, monkeypatch):
    monkeypatch.setattr(stream, "FREE_BYTES", 10**6)
    with pytest.raises(rf.InputError, match="the limit for a file of its size"):
        read(body, bz2.compress)


def test_a_wrong_checksum(read):
    with pytest.raises(rf.InputError, match="does not unpack"):
        read(doubles(1), lambda data: gzip.compress(data)[:-8] + bytes(8))


def test_depth_and_length_within_the_limits(read):
    deep = read(words(19, 1) * (DEEPEST_DATA - 1) + NULL)
    for _ in range(DEEPEST_DATA - 1):
        (deep,) = deep
    assert deep is None
    assert read((words(2) + NULL) * 20_000 + NULL) == [None] * 20_000
    assert read(words(6) * 20_000 + NULL * 20_001) == Placeholder("language")


def test_an_unknown_compact_form(read):
    with pytest.warns(rf.MetricWarning, match="other::lazy"):
        assert read(compact(b"lazy", b"other", doubles(1, 2))).tolist() == [1, 2]
    assert read(compact(b"lazy", b"other", words(16, 1) + string(b"a.bin"))) == Placeholder("other::lazy")


@pytest.mark.parametrize("count", [1, 100])
@pytest.mark.parametrize(
    ("encoding", "raw", "want"),
    [
        (b"CP1251", b"\xe4\xe0", "да"),
        (b"ISO-8859-1", b"\x80", "€"),
        (b"ANSI_X3.4-1968", b"\xc3\xa9", "é"),
        (b"hex", b"\xe9", "<e9>"),
    ],
)
def test_unmarked_text_is_in_the_encoding_of_the_r_that_wrote_it(read, count, encoding, raw, want):
    assert read(words(16, count) + string(raw) * count, encoding=encoding).tolist() == [want] * count


def test_text_that_looks_like_a_header(read):
    """Each length of 9, with the four bytes after it, reads as the header of an NA."""
    body = words(16, 300) + string(b"\xff\xff\xff\xffabcde") * 300
    assert read(body, encoding=b"latin1").tolist() == ["ÿÿÿÿabcde"] * 300


def test_cut_and_changed_files_give_a_value_or_a_refusal(tmp_path):
    command = [sys.executable, "-m", "tests.migrate.fuzz_r_files", str(tmp_path / "a.rds"), "1", "150"]
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        command, cwd=OBJECTS.parents[3], env=environment, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    opened, refused = map(int, done.stdout.split())
    assert min(opened, refused) > 100
