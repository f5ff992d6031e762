"""Run and score real forests, and show R's recorded results beside ours."""

import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import rfmetrics as rf
from parity.case import NPEL, RFSRC, YARDSTICK, Case, Outcome, case
from parity.fixtures import Recording, load, record, version_folders
from parity.forests import SCRIPT, compare
from parity.judge import judge
from parity.r.live import LiveR
from parity.source import describe
from parity.values import Factor, Frame, Matrix, Num, Record, num

RECORDED = Path(__file__).with_name("demo_fixtures")
FOREST = Path(__file__).with_name("demo_forest")
_CREDIT = """\
Two 100-tree randomForestSRC forests (Ishwaran and Kogalur) on the 150 irises measured by Edgar Anderson (1935)
and published by R. A. Fisher (1936), as shipped in R's datasets package."""
_OUT_OF_BAG = """\
The second is scored out of bag: y is the species, prob the predicted probabilities and yhat the likeliest
species; virginica is 0 or 1."""
_ROW = "{:48}{:>17}{:>19}"
_SHOWN_MEMBERS = ("userAcc", "overallAcc", "kappa", "sens", "spec", "F1", "gmean")


def record_demo(r: LiveR) -> None:
    FOREST.mkdir(exist_ok=True)
    subprocess.run(["Rscript", SCRIPT.with_name("demo.R")], cwd=FOREST, check=True)
    y, prob = r.forest("iris", "Species", trees=100, seed=17)
    yhat = r.ask(replace(case(RFSRC, "get.bayes.rule", prob), seed=1)).value
    virginica, score = y.codes == 2, Num(prob.values[:, 2])
    two_classes = Factor(virginica.astype(np.int64), ("0", "1"))
    calls = {
        "rf.get_confusion(y, yhat)": case(RFSRC, "get.confusion", y, yhat),
        "rf.get_misclass_error(y, yhat)": case(RFSRC, "get.misclass.error", y, yhat),
        "rf.get_auc(y, prob)": case(RFSRC, "get.auc", y, prob),
        "rf.get_brier_error(y, prob)": case(RFSRC, "get.brier.error", y, prob),
        "rf.get_logloss(y, prob)": case(RFSRC, "get.logloss", y, prob),
        "rf.get_pr_auc(virginica, prob.virginica)": case(RFSRC, "get.pr.auc", num(virginica), score),
        "rf.get_imbalanced_performance(rf.factor(virginica), prob.virginica)": case(
            RFSRC, "get.imbalanced.performance", two_classes, score
        ),
        "rf.classAcc(yhat, y)": case(NPEL, "classAcc", yhat, y),
        **{f"ys.{name}(y, yhat)": case(YARDSTICK, name, y, yhat) for name in ("f_meas_vec", "mcc_vec")},
        **{
            f"ys.{name}(y, prob)": case(YARDSTICK, name, y, prob)
            for name in ("roc_auc_vec", "brier_class_vec")
        },
    }
    for package in filter(r.version, (RFSRC, NPEL, YARDSTICK)):
        record(RECORDED, package, "iris", [x for x in calls.items() if x[1].package == package], r)


def show() -> tuple[str, bool]:
    """The text, and whether every result agreed with R's."""
    newest = {folder.parent.name: folder for folder in version_folders(RECORDED)}
    rows, agreed = _predictions()
    lines = [_CREDIT, "", *rows, "", _OUT_OF_BAG]
    for package in (RFSRC, NPEL, YARDSTICK):
        recording = load(newest[package] / "iris.jsonl")
        title = f"{package} {recording.package_version} in R {recording.r_version}"
        lines += ["", _ROW.format(title, "rfmetrics", "R")]
        for call, made in recording.cases:
            same, rows = _compared(call, made, recording)
            lines += rows
            agreed.append(same)
    lines += ["", f"{sum(agreed)} of {len(agreed)} results equal R's to a relative 1e-12."]
    return "\n".join(lines), all(agreed)


def _predictions() -> tuple[list[str], list[bool]]:
    in_r = rf.read_rds(FOREST / "recorded.rds")
    p = rf.predict(rf.read_rds(FOREST / "forest.rds"), in_r["new"])
    results = {
        'p["predicted"], all 150 values; the last': (p["predicted"], in_r["predicted"]),
        "rf.get_mv_error(p)": (rf.get_mv_error(p), in_r["error"]),
        'rf.get_auc(p["yvar"], p["predicted"])': (rf.get_auc(p["yvar"], p["predicted"]), in_r["auc"]),
        'rf.get_brier_error(p["yvar"], p["predicted"])': (
            rf.get_brier_error(p["yvar"], p["predicted"]),
            in_r["brier"],
        ),
    }
    lines = [
        "The first is opened as saveRDS() wrote it, and run on 50 flowers that it never saw:",
        'p = rf.predict(rf.read_rds("forest.rds"), new)',
        "",
        _ROW.format("", "rfmetrics", "R"),
    ]
    agreed = []
    for call, pair in results.items():
        ours, theirs = map(np.ravel, pair)
        agreed.append(not any(compare(ours, theirs, call)))
        lines.append(
            _ROW.format(f"  {call}", f"{ours[-1]:.12g}", f"{theirs[-1]:.12g}")
            + "   DIFFERS" * (not agreed[-1])
        )
    return lines, agreed


def _compared(call: str, made: Case, recording: Recording) -> tuple[bool, list[str]]:
    verdict = judge(made, recording)
    if verdict.differences or verdict.entries:
        return False, [f"  {call}   DIFFERS", *verdict.explain().splitlines()]
    pairs = zip(_lines(verdict.ours.value), _lines(verdict.r.value), strict=True)
    rows = [(f"    {name}", ours, theirs) for (name, ours), (_, theirs) in pairs]
    if rows[0][0].strip():
        return True, [f"  {call}", *(_ROW.format(*row) for row in rows)]
    return True, [_ROW.format(f"  {call}", *rows[0][1:]), *(_ROW.format(*row) for row in rows[1:])]


def _lines(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    match value:
        case Frame():
            cells = np.column_stack([x.values for x in value.columns.values()])
            yield from _lines(Matrix(cells, rows=value.rows))
        case Matrix():
            for label, row in zip(value.rows or (), value.values, strict=True):
                yield label, describe(Outcome(Num(row)))
        case Record():
            for member in filter(_SHOWN_MEMBERS.__contains__, value.items):
                yield from _lines(value.items[member], member)
        case Num():
            for label, x in zip(value.names or [""] * len(value.values), value.values, strict=True):
                yield f"{name} {label}".strip(), describe(Outcome(num(x)), 12)
