"""Which functions are timed in which scenarios, and the ratio each must reach."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from benchmarks.speed.ours import SET, SURVIVAL_FORESTS
from benchmarks.speed.samples import Scenario
from benchmarks.speed.timing import FASTEST, TWICE, Targets
from rfmetrics.catalog import METRICS

TEN_MILLION = Scenario(10_000_000)
# R takes minutes for these at a million rows: it makes a table for each subject, or a pass for each threshold.
_SLOW_IN_R = (
    "brier_survival", "brier_survival_integrated", "roc_auc_survival", "roc_curve_survival",
    "weighted_interval_score", "get_imbalanced_optimize", "royston_survival", "get_pr_curve",
)  # fmt: skip


class Case(NamedTuple):
    name: str
    scenario: Scenario
    with_r: bool = False
    targets: Targets = TWICE


def every_function(rows: int) -> Iterator[Case]:
    for name, metric in METRICS.items():
        if metric.package == "rfmetrics" and name != "gmean":
            continue  # report.py has their peers
        if name in SURVIVAL_FORESTS or name == "gmean":
            yield from [Case(name, Scenario(rows))] * (rows > 200)
        elif rows == 200:
            yield Case(name, Scenario(rows), True, (("scikit-learn", 10 if metric.formula else 1), ("R", 1)))
        elif name in _SLOW_IN_R:
            yield from (Case(name, Scenario(min(rows, 10_000)), True), Case(name, Scenario(rows)))
        else:
            yield Case(name, Scenario(rows), True)


def headline() -> Iterator[Case]:
    for name, ratio in {
        "roc_auc": 6,
        "average_precision": 4,
        "conf_mat": 5,
        "mn_log_loss": 3,
        "brier_class": 2,
        "rmse": 2,
    }.items():
        yield Case(name, TEN_MILLION, False, ((FASTEST, ratio),))
    yield Case("roc_auc", replace(TEN_MILLION, weights=True))
    yield Case("roc_auc", Scenario(interface="Polars", groups=1000), False, ((FASTEST, 6),))
    yield Case(SET, Scenario(interface="pandas", groups=1000), True, (("R", 30),))
    for name, classes in ("get_auc", 2), ("get_confusion", 2), ("get_auc", 3), ("get_confusion", 3):
        yield Case(name, Scenario(classes=classes), True, (("R", 100),))
    yield Case("concordance_survival", Scenario(), True, (("R", 20),))
    yield Case("get_cindex", Scenario(), True, (("R", 2),))
    for scenario in Scenario(scores="votes"), Scenario(weights=True):
        yield Case("get_cindex", scenario, True, (("R", 1),))


def variations() -> Iterator[Case]:
    classification = "accuracy", "f_meas", "roc_auc", "mn_log_loss", "brier_class"
    ranked, everything = ("roc_auc", "average_precision"), (*classification, "rmse", "rsq_trad")
    varied = {
        Scenario(10_000): everything,
        Scenario(weights=True): everything,
        Scenario(missing=True): everything,
        Scenario(float32=True): everything[2:],
        Scenario(interface="pandas"): everything,
        Scenario(interface="Polars"): everything,
        Scenario(labels="integer"): classification,
        Scenario(labels="string"): classification,
        Scenario(classes=10): (*classification, "kap", "roc_aunu"),
        Scenario(classes=10, fortran=True): classification[2:],
        Scenario(100_000, classes=200): classification,
        Scenario(100_000, classes=200, fortran=True): classification[3:],
        Scenario(interface="pandas", groups=100_000, classes=200): ("f_meas",),
        **{Scenario(scores=scores): ranked for scores in ("logits", "votes", "sorted")},
        **{
            Scenario(interface="Polars", groups=groups): ("mcc", "roc_auc", "mn_log_loss", "rmse")
            for groups in (5, 1000, 100_000)
        },
    }
    yield from (Case(name, scenario) for scenario, names in varied.items() for name in names)
    yield from (Case(SET, Scenario(interface="pandas", groups=groups), True) for groups in (0, 5))


def plan(quick: bool) -> list[Case]:
    """Later cases replace earlier ones of the same function and scenario; each scenario's are together."""
    cases = [*every_function(200), *every_function(100_000)]
    if not quick:
        cases = [*every_function(200), *every_function(1_000_000), *variations(), *headline()]
    distinct = {(case.name, case.scenario): case for case in cases}
    return sorted(distinct.values(), key=lambda case: repr(case.scenario))
