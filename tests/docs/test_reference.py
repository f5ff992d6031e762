"""The parts of the site that come from the code are complete and true."""

import re

import dask.dataframe as dd
import pytest

import rfmetrics as rf
from docs.sphinxext import PARTS, commands, expanded, r_index, reference
from parity.case import RFSRC
from parity.exports import MIRRORED, exports_of
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS
from tests.docs.pages import PAGES, ROOT, markdown


def test_every_public_name_has_a_page_that_the_reference_leads_to(tmp_path):
    reference.write_pages(tmp_path / "api")
    pages = "".join(page.read_text("utf-8") for page in (tmp_path / "api").iterdir())
    documented = set(re.findall(r"auto(?:function|class):: (\w+)", pages))
    text = expanded(markdown(ROOT / "docs" / "functions.md"))
    listed = set(re.findall(r"\b(?:rf|ys)\.\w+", text))
    public = {f"rf.{name}" for name in dir(rf)} | {f"ys.{name}" for name in dir(ys)}
    assert documented == {*rf.__all__, *ys.__all__} - {"NA", "yardstick"}
    assert {name.removesuffix("_vec") for name in public} <= listed


def test_every_part_is_on_a_page():
    text = "".join(map(markdown, PAGES))
    assert sorted(re.findall(r"^<!-- site: (.*) -->$", text, re.MULTILINE)) == sorted(PARTS)


@pytest.mark.parametrize("package", MIRRORED)
def test_the_index_has_each_export_once_and_no_idle_reason(package):
    left_out = r_index.left_out(package)
    names = [*r_index.ours(package), *(name for names in left_out.values() for name in names)]
    assert sorted(name for name in names if name in exports_of(package)) == sorted(exports_of(package))
    assert all(left_out.values())


def test_the_index_reaches_every_function_of_randomforestsrc_that_we_have():
    assert {name for name in rf.__all__ if name.startswith("get_")} <= set(r_index.ours(RFSRC).values())


def test_an_export_that_we_lack_needs_a_reason(monkeypatch):
    monkeypatch.delitem(reference.PUBLIC, "get_auc")
    with pytest.raises(LookupError, match=r"exports get\.auc"):
        r_index.tables()


def test_every_option_is_listed():
    sections = dict(part.split("\n", 1) for part in commands.options().split("### ")[1:])
    for program, group in commands.PROGRAMS.items():
        for name, command in group.commands.items():
            flags = [flag for option in command.params for flag in option.opts if flag.startswith("-")]
            assert all(flag in sections[f"{program} {name}"] for flag in flags)


def test_only_r_directly_above_python_becomes_tabs():
    r, python = "```r\n1\n```\n\n", "```pycon\n>>> 1\n1\n```\n\n"
    assert expanded(python + r + "Text.\n\n" + python) == python + r + "Text.\n\n" + python
    paired = expanded(r + r + python + python)
    assert paired.startswith(r + "::::{tab-set}")
    assert paired.endswith("::::\n\n" + python)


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
    if not reference.needs_all_rows(METRICS[name]):
        assert call_on(frame, name) is not None
        return
    with pytest.raises(rf.InputError, match="all rows in one place"):
        call_on(frame, name)
    if name in reference.UNLESS:
        assert len(call_on(frame, name, **{reference.UNLESS[name]: 0.5}))
