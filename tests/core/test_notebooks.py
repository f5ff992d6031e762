"""Results as HTML: the right cells, labels as text, the page's own colours, and a bounded size."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf
from rfmetrics import yardstick as ys

HPC = ys.hpc_cv
ODD = ["<b>$5 & $10</b>", "\\(x\\) $$"]


def results(labels):
    y = rf.factor(labels * 2, labels)
    frame = pd.DataFrame({"y": y, "g": y})
    prob = pd.DataFrame(np.eye(len(labels))[y.codes] * 0.5 + 0.5 / len(labels), columns=labels)
    return {
        "record": rf.classAcc(y, y),
        "matrix": ys.conf_mat(frame, "y", "y", dnn=labels[:2]),
        "grouped": ys.conf_mat(frame[frame.g.isin(labels[:25])], "y", "y", by="g"),
        "forest": rf.Forest({"family": "class", "yvar": y, "predicted.oob": prob}),
        "set": ys.metric_set(ys.metric_tweak(labels[0], ys.sens, event_level=labels[1])),
    }


def parsed(result):
    return ElementTree.fromstring(result._repr_html_())


def cells(result):
    return [["".join(cell.itertext()) for cell in row] for row in parsed(result).iter("tr")]


def test_labels_stay_text_for_the_browser_and_for_mathjax():
    for result in results(ODD).values():
        page = parsed(result)
        assert ODD[0] in "".join(page.itertext())
        assert page.find(".//b") is None
        assert {piece for piece in page.itertext() if re.search(r"[$\\]", piece)} <= {"$", "\\"}
        assert {"tex2jax_ignore", "mathjax_ignore"} == set(page.get("class").split())
        assert not re.search(r"color:|background:(?!rgba)", result._repr_html_())


def test_hundreds_of_classes_give_no_more_than_dozens():
    few, many = (results([f"class {k:03}" for k in range(count)]) for count in (40, 400))
    for name in few:
        assert len(many[name]._repr_html_()) < 1.3 * len(few[name]._repr_html_())
    assert "400 in all" in many["matrix"]._repr_html_()
    assert "more groups" in many["grouped"]._repr_html_()
    assert cells(many["matrix"])[-1][::21] == ["class 399", "2"]


def test_a_confusion_matrix_has_predictions_in_rows():
    assert cells(ys.conf_mat(ys.two_class_example, "truth", "predicted")) == [
        ["", "Truth"],
        ["Prediction", "Class1", "Class2"],
        ["Class1", "227", "50"],
        ["Class2", "31", "192"],
    ]


def test_a_grouped_matrix_shows_each_table_until_it_is_changed():
    grouped = ys.conf_mat(HPC, "obs", "pred", by="Resample")
    assert len(parsed(grouped).findall(".//td//table")) == 10
    grouped["conf_mat"] = 1
    assert grouped._repr_html_() == pd.DataFrame(grouped)._repr_html_()


def test_a_forest_has_the_lines_of_its_report():
    o = rf.read_rds("docs/data/forest.rds")
    head = o.report().split("\n\n")[0].splitlines()
    assert [": ".join(row) for row in cells(o)] == [line.strip() for line in head]
    assert "class.error" in o._repr_html_()


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (rf.NA, "NA"),
        (np.nan, "NaN"),
        (None, "NULL"),
        (np.array([0.5, 2]), "010.52"),
        (np.zeros(0), ""),
        (pd.DataFrame({"a": []}), "a"),
        (pd.DataFrame({"a": ["x"], "b": [0.5]}), "ab0x0.5"),
        (rf.Record({"a": 0.25}), "a0.25"),
    ],
)
def test_a_record_shows_any_component(value, shown):
    assert cells(rf.Record({"x": value}))[0] == ["x", shown]


def test_the_imbalanced_report_has_the_rows_of_its_text():
    two = ys.two_class_example
    report = rf.get_imbalanced_performance(two.truth, two[["Class1", "Class2"]], confusion=True)
    rows, printed = (
        {tuple(line.split()) for line in lines}
        for lines in (map(" ".join, cells(report)), repr(report).splitlines())
    )
    assert len(rows) > 20
    assert rows <= printed
