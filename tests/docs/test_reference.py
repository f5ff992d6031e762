"""The reference is current, complete and true."""

import re

import dask.dataframe as dd
import pytest
from click.testing import CliRunner

import rfmetrics as rf
from docs import generate
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS


def test_the_page_is_up_to_date():
    result = CliRunner().invoke(generate.main, ["--check"])
    assert result.exit_code == 0, result.output


def test_a_stale_page_fails_the_check_until_it_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(generate, "PAGE", tmp_path / "reference.md")
    generate.PAGE.write_text("old")
    codes = [CliRunner().invoke(generate.main, flags).exit_code for flags in (["--check"], [], ["--check"])]
    assert codes == [1, 0, 0]


def test_every_public_name_is_listed():
    listed = set(re.findall(r"\b(?:rf|ys)\.\w+", generate.reference()))
    assert {f"rf.{name}" for name in dir(rf)} | {f"ys.{name}" for name in dir(ys)} <= listed


def call_on(frame, name, **options):
    metric, y, prob = METRICS[name], frame["truth"], frame[["Class1", "Class2"]]
    if name == "get_bayes_rule":
        return rf.get_bayes_rule(prob)
    if name == "get_rfq_threshold":
        return rf.get_rfq_threshold(y)
    if metric.package not in ("yardstick", "rfmetrics"):
        return metric.function(y, prob if metric.kind.takes_columns else frame["predicted"])
    if metric.kind.name == "numeric":
        return metric.function(frame, "Class1", "Class2", **options)
    if metric.kind.takes_columns:
        return metric.function(
            frame, "truth", list(prob)[: 1 if "event_level" in metric.options else 2], **options
        )
    function = metric.function("half") if metric.direction and not metric.formula else metric.function
    return function(frame, "truth", "predicted")


@pytest.mark.parametrize(
    "name", [name for name, metric in METRICS.items() if metric.kind.read.labelled is not None]
)
def test_the_functions_said_to_need_all_rows_are_those_that_refuse_dask(name):
    two = ys.two_class_example[:40]
    frame = dd.from_pandas(two.assign(truth=two.truth.cat.as_ordered(), half=two.index % 2), npartitions=2)
    if not generate.needs_all_rows(METRICS[name]):
        assert call_on(frame, name) is not None
        return
    with pytest.raises(rf.InputError, match="all rows in one place"):
        call_on(frame, name)
    if name in generate.UNLESS:
        assert len(call_on(frame, name, **{generate.UNLESS[name]: 0.5}))
