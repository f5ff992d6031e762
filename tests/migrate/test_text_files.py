"""A text file gives the clean file's result, or a message that names the cause."""

import bz2
import csv
import gzip
import io
import json
import lzma
import os
import random
import re
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.files import layout, rows

FROM_R = Path(__file__).with_name("from_r")
CLEAN = "id,y,p\n1,1234.5,1200.25\n2,-2,0.125\n3,3,4\n"
NUMBERS = "--truth y --estimate p --metrics mae"
MAE = [(34.25 + 2.125 + 1) / 3]
CLASSES = "--truth y --estimate p --metrics accuracy"


@pytest.mark.parametrize(
    "name",
    [
        "csv.csv",
        "csv2.csv",
        "empty_na.csv",
        "spaces.txt",
        "escaped.txt",
        "tabs.tsv",
        "frame.rds",
        "tibble.rds",
    ],
)
def test_what_r_writes_gives_what_r_gives(score, name):
    options = "--truth obs --estimate pred --by fold --weights w --metrics accuracy"
    got, want = score.table(FROM_R / name, options), rf.read_rds(FROM_R / "accuracy.rds")
    assert got[".estimate"].tolist() == pytest.approx(want[".estimate"].tolist(), rel=1e-14)
    assert got["fold"].fillna(-1).tolist() == [2, 10, -1]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("id,", "").replace("\n1,", "\n").replace("\n2,", "\n").replace("\n3,", "\n"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,\n  \n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", ",\n").replace("p,", "p"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.rstrip(),
        CLEAN.upper(),
        CLEAN.replace("125\n", "125,,\n"),
        CLEAN.replace("p\n", "p,,\n"),
        CLEAN.replace("1234.5", ' "1234.5" '),
        "Y against P\n" + CLEAN.replace(",", " "),
        'Model "7, of y and p\n\n' + CLEAN,
        "sep=,\n# exported today\n" + CLEAN,
        CLEAN.replace("1234.5", '"1,234.50"').replace("-2", "\u22122").replace("0.125", "12.5%"),
        "y;p\n1.234,5;1\u00a0200,25\n-2;1,25E-1\n3;4\n",
        'y,p\n"1234,5","1200,25"\n-2,"0,125"\n3,4\n',
        CLEAN + "4,NA,1\n5,,1\n6,#N/A,1\n7,NaN,1\n",
    ],
)
def test_the_same_table_saved_another_way(score, text):
    assert score.estimates(text, NUMBERS) == MAE


@pytest.mark.parametrize(
    ("text", "message", "option"),
    [
        (CLEAN.replace("id", "né").encode("cp1252"), "not utf-8 text", "--encoding cp1252"),
        (CLEAN.encode("utf-16"), "--encoding utf-16", "--encoding utf-16"),
        (CLEAN.encode("utf-16-le"), "zero bytes", "--encoding utf-16-le"),
        (CLEAN.replace(",", ":"), "--separator", "--separator :"),
        (CLEAN + "4,-,1\n", "line 5: 'y' holds '-'", "--na -"),
    ],
)
def test_a_message_names_the_option_that_settles_it(score, text, message, option):
    assert message in score.error(text, NUMBERS)
    assert score.estimates(text, f"{NUMBERS} {option}") == MAE


@pytest.mark.parametrize(
    ("text", "comma", "point"), [('y,p\n"1,250",1\n', 0.25, 1249), ("y;p\n1.250;1\n", 1249, 0.25)]
)
def test_thousands_or_a_fraction_is_not_guessed(score, text, comma, point):
    assert "line 2: 'y' holds '1" in score.error(text, NUMBERS)
    assert score.estimates(text, f"{NUMBERS} --decimal ,") == [comma]
    assert score.estimates(text, f"{NUMBERS} --decimal .") == [point]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("y,p\n", "no rows"),
        ("y\n1\n", "--estimate names 'p'"),
        ("y,p,p\n1,2,3\n", "more than one column"),
        ("y,pp\n1,2\n", "Did you mean 'pp'?"),
        ("id,y,p\n1,2,3,\n2,4,1,5\n", "line 3, has 4 fields"),
        ('id,y,p\n"a\nb",2,3\n\n2,4\n', "line 5, has 2 fields"),
        (CLEAN + '4,1,"1', "line 5, has a stray quote"),
        (CLEAN + '"4,1,1\n5,1,1\n"6,1,1\n7,1,1\n8,1,1\n', "line 5, has a stray quote"),
        (CLEAN + "4,nan(1),1\n", "not a number"),
        ("id,y,p\n1,2,3,5\n2,4,1,5\n", "line 2, has 4 fields"),
        (CLEAN + "Source: our survey\n", "line 5, has 1 field"),
        (CLEAN + "Total,1235.5,1204.375\n", "line 5, starts with 'Total'"),
        (CLEAN + CLEAN, "line 5, repeats the header"),
        (CLEAN + '"4,1,1\n5,1,1\n', "line 5, has a stray quote"),
        (CLEAN + '4,"1,5",1\n', "decimal mark is a point"),
        (CLEAN + "4,1_0,1\n", "not a number"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_broken_table_is_refused(score, text, message):
    assert message in score.error(text, NUMBERS)


def test_a_note_under_a_spreadsheet_is_not_a_class(score):
    assert "line 4" in score.error("y,p,id\na,a,1\nb,a,2\nFrom our survey,,\n", CLASSES)
    assert score.estimates("y,p\nTotal,Total\nPartial,Total\nTotal,Total\n", CLASSES) == [2 / 3]


def test_labels_stay_as_written(score):
    text = "y,p\nNone,None\n01,1\n1,1\n1.10,1.1\n"
    table = score.table(text, "--truth y --estimate p --metrics sens --per-class")
    assert sorted(table[".level"]) == ["01", "1", "1.1", "1.10", "None"]
    assert score.estimates(text, CLASSES) == [0.5]
    assert "count as different classes" in score.warnings


@pytest.mark.parametrize(
    "text", ["y,p\n1,1.0\n0,1.0\n", "y,p\n1,True\n0,True\n", "y,p\nTRUE,true\nFALSE,true\n"]
)
def test_one_code_written_two_ways_is_one_class(score, text):
    assert score.estimates(text, CLASSES) == [0.5]


def test_a_class_called_na_is_never_dropped_in_silence(score):
    text = "y,p\nNA,EU\nEU,EU\n"
    assert score.estimates(text, CLASSES) == [1]
    assert "1 of 2 rows" in score.warnings
    assert "--na ''" in score.warnings
    for option in "--na ''", "--levels NA,EU":
        assert score.estimates(text, f"{CLASSES} {option}") == [0.5]
        assert score.warnings == ""


def test_another_program_s_missing_value_is_never_a_class_in_silence(score):
    text = "y,p\n#N/A,a\na,a\nb,b\n"
    assert score.estimates(text, CLASSES) == [2 / 3]
    assert "'#N/A'" in score.warnings
    assert score.estimates(text, f"{CLASSES} --na '#N/A'") == [1]


@pytest.mark.parametrize("value", [".2", "0.25", "0.12345678901234567", '"0,2"', "20%"])
def test_scores_are_not_taken_for_classes(score, value):
    assert "look like scores" in score.error(f"y,p\n1,1\n0,{value}\n", CLASSES)


def test_a_code_for_missing_matches_however_it_is_written(score):
    assert score.estimates(CLEAN + "4,-999,1\n5,1,-999.00\n", f"{NUMBERS} --na -999") == MAE


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_file(score, tmp_path, suffix, module):
    path, packed = tmp_path / f"data.csv.{suffix}", module.compress(CLEAN.encode())
    path.write_bytes(packed)
    assert score.estimates(path, NUMBERS) == MAE
    for damaged in packed[:-12], packed[:10] + b"\xff" * 30, CLEAN.encode():
        path.write_bytes(damaged)
        assert "damaged" in score.error(path, NUMBERS)


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="no names for pipes")
def test_a_pipe(score):
    source, sink = os.pipe()
    with open(source), open(sink, "w") as writer:
        writer.write(CLEAN)
        writer.close()
        assert score.estimates(Path(f"/dev/fd/{source}"), NUMBERS) == MAE


def test_the_longest_row(score, monkeypatch):
    text = CLEAN.replace("\n2,", "\n" + "x" * 200_000 + ",")
    monkeypatch.setattr(rows, "BLOCK_BYTES", 1000)
    assert score.estimates(text, NUMBERS) == MAE
    monkeypatch.setattr(rows, "LONGEST_ROW", 1000)
    assert "over 1,000 bytes" in score.error(text, NUMBERS)


def test_a_row_of_missing_values_is_not_a_blank_row(score):
    assert score.estimates(CLEAN + ",,\n5,,\n", NUMBERS) == MAE
    assert "1 of 4 rows" in score.warnings
    assert "line 6" in score.warnings


@pytest.mark.parametrize("separator", " \t,;")
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"5\" x 3\" tile", '5" x 3" tile'),
        (r"a\b \"c\"", r'a\b "c"'),
        ("dir\\", "dir\\"),
        (r'a\""b', r"a\"b"),
    ],
)
def test_a_backslash_escapes_only_a_quote(score, separator, written, meant):
    lines = [["y", "p", "g"], ["r1", "a", "a", written], ["r2", "a", "b", written]]
    text = "".join(separator.join(f'"{cell}"' for cell in line) + "\n" for line in lines)
    assert score.estimates(text, CLASSES) == [0.5]
    assert score.table(text, f"{CLASSES} --by g")["g"].tolist() == [meant]


@pytest.mark.parametrize(
    ("keys", "groups"),
    [
        ("1e+05 20000 100000 5000", [5000, 20000, 100000]),
        ("1e-04 0.5 0.0001 2,5e-07", [2.5e-7, 1e-4, 0.5]),
        (f"{2**60 + 1} NA {2**60} 1e+05", [100000, 2**60, 2**60 + 1, None]),
        (f"{2**60 + 1} {2**60} 0.5", ["0.5", str(2**60), str(2**60 + 1)]),
        (f"{2**70 + 1} {2**70}", [str(2**70), str(2**70 + 1)]),
        ("10,5 2 0,25", [0.25, 2, 10.5]),
        ("2,125 1,5", ["1,5", "2,125"]),
        ("2E1 1E2", ["1E2", "2E1"]),
        ("NA NA", [None]),
    ],
)
def test_group_keys_are_numbers_where_nothing_is_lost(score, keys, groups):
    text = "y;p;g\n" + "".join(f"1;2;{key}\n" for key in keys.split())
    printed = score.run(text, f"{NUMBERS} --by g --format json").stdout
    assert [row["g"] for row in json.loads(printed)] == groups


def test_classes_written_with_exponents(score):
    text = "y,p\n1e+05,100000\n1e+05,20000\n20000,20000\n"
    table = score.table(text, "--truth y --estimate p --metrics sens --per-class")
    assert table[".level"].astype(int).tolist() == [20000, 100000]
    for option in "--event 1e+05", "--event 100000", "--levels 1e+05,2e+04":
        assert score.estimates(text, f"--truth y --estimate p --metrics sens {option}") == [0.5]


@pytest.mark.parametrize(
    ("a", "b"),
    [("<=50K", ">50K"), ("1st", "2nd"), ("2B", "3"), ("4+", "1"), ("18-24", "65+"), ("<0.5", "0.5-1.5")],
)
def test_labels_with_digits_are_classes(score, a, b):
    table = score.table(f"y,p\n{a},{a}\n{b},{a}\n", "--truth y --estimate p")
    assert table.loc[0, [".metric", ".estimate"]].tolist() == ["accuracy", 0.5]


@pytest.mark.parametrize("cells", ["1O,10\n12,11", "<1,<1\n2.5,2", "1.5 kg,2 kg", "12 €,13 €", "-,-\n3,4"])
def test_spoilt_numbers_are_not_classes(score, cells):
    message = score.error(f"y,p\n{cells}\n", "--truth y --estimate p")
    assert "line 2" in message
    assert "--task classes" in message


def test_a_column_is_found_in_any_letter_case(score):
    assert score.estimates("Y,y,P\nb,a,a\n", CLASSES) == [1]
    assert score.estimates("A,B\na,a\nb,b\n", "--truth a --estimate b --metrics accuracy") == [1]
    assert "could both be the header" in score.error("A,B\na,b\na,a\n", "--truth a --estimate b")
    assert "Choose from 'Obs', 'OBS'" in score.error("Obs,OBS,p\na,a,a\n", "--truth obs --estimate p")
    assert "'y' is named already" in score.error("y,p\na,b\n", "--truth y --estimate Y")
    shouted = score.table(FROM_R / "frame.rds", "--truth OBS --estimate Pred")
    pd.testing.assert_frame_equal(shouted, score.table(FROM_R / "frame.rds", "--truth obs --estimate pred"))


@pytest.mark.parametrize("seed", range(60))
def test_any_mix_of_forms_keeps_the_values_and_the_lines(score, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(rows, "BLOCK_BYTES", rng.choice([64, 256, 1 << 20]))
    monkeypatch.setattr(layout, "HEAD_LINES", rng.choice([8, 200]))
    separator, end, quote = rng.choice(",;\t| "), rng.choice(["\n", "\r\n", "\r"]), rng.choice(['""', '\\"'])
    blanks, ragged, padded, awkward = (rng.random() < 0.3 for _ in range(4))
    groups = ["a", "é b", *(['5" x', f"c{end}{separator}{end}d"] * awkward)]
    cases = [(rng.choice(groups), rng.randrange(99) / 4, rng.choice(groups)) for _ in range(40)]
    text, starts = f"A title{end}" + separator.join(["g", "y", "p", "note"]) + end, []
    for row, (group, y, note) in enumerate(cases):
        text += rng.choice(["", end, "  " + end, separator * 3 + end, separator + end]) * blanks
        starts.append(text.count(end) + 1)
        first, last = ('"' + cell.replace('"', quote) + '"' for cell in (group, note))
        text += (separator + " " * padded).join([first, str(y), f"<{row}>", last])
        text += separator * rng.randrange(3) * ragged + end

    def with_cell(row, cell):
        return re.sub(r"<\d+>", "0", text.replace(f"<{row}>", cell))

    row = rng.randrange(len(cases))
    want = pd.DataFrame(cases).drop(row).groupby(0)[1].mean()
    got = score.table(with_cell(row, "NA"), f"{NUMBERS} --by g")
    assert dict(zip(got["g"], got[".estimate"], strict=True)) == pytest.approx(want.to_dict())
    assert f"line {starts[row]}." in score.warnings
    assert f"line {starts[row]}:" in score.error(with_cell(row, "x"), NUMBERS)
    assert f"line {starts[row]}," in score.error(with_cell(row, f"1{separator}1"), NUMBERS)


def test_a_long_file_is_read_to_its_end(score):
    text = "y,p\n" + "1.5,1.5\n" * 4999 + "5001.5,1.5\n"
    assert score.estimates(text, NUMBERS) == [1]
    assert "line 5002" in score.error(text + "x,1\n", NUMBERS)


doubles = st.floats(-1e100, 1e100)


@given(st.lists(st.tuples(doubles, doubles), min_size=1, max_size=6), st.sampled_from([",.", "\t.", ";,"]))
def test_every_digit_survives_the_way_in_and_out(score, pairs, marks):
    text = "y,p\n" + "".join(f"{y!r},{p!r}\n" for y, p in pairs)
    want = ys.mae_vec(*zip(*pairs, strict=True))
    text = text.translate(str.maketrans(",.", marks))
    assert score.estimates(text, NUMBERS) == [want]
    assert float(score.run(text, f"{NUMBERS} --format csv").stdout.rpartition(",")[2]) == want


labels = st.text("ab,;\"'\n\té松 =", max_size=4).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(labels, labels), min_size=2, max_size=6), st.sampled_from(",;\t|"))
def test_any_label_survives_quoting(score, pairs, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("y", "p", "g"), *((y, p, y) for y, p in pairs)])
    table = score.table(text.getvalue(), f"{CLASSES} --by g")
    assert table["g"].tolist() == sorted({y for y, _ in pairs})
    assert score.estimates(text.getvalue(), CLASSES) == [sum(y == p for y, p in pairs) / len(pairs)]


def test_a_title_or_a_row_that_spells_the_columns_is_never_taken_for_the_header(score):
    assert score.estimates("Y, P\n" + CLEAN, NUMBERS) == MAE
    assert "Lines 1 and 3" in score.error("Y,P\np,p\ny,p\n", CLASSES)
    assert score.estimates("Y,P\np,p\ny,p\n", "--truth Y --estimate P --metrics accuracy") == [0.5]
