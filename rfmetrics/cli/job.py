"""From the options to a metric set and the frame that it scores."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rfmetrics.cli.choice import CLASSES, evident_task, named_metric, needed_option, task_of, usual_metrics
from rfmetrics.cli.classes import event_level, with_levels
from rfmetrics.containers.frame import Frame
from rfmetrics.engine.metric import Metric
from rfmetrics.engine.sets import MetricSet
from rfmetrics.files.tables import TypedTable, open_table
from rfmetrics.files.text import TextFormat, TextTable
from rfmetrics.inputs.kinds import ORDERED_PROB
from rfmetrics.rbase.conditions import InputError, nearest


class Loaded(NamedTuple):
    """A set, the frame, the options of the set's call, and the columns to group by."""

    metrics: MetricSet
    frame: Frame
    options: dict[str, Any]
    by: list[str]


@dataclass(frozen=True)
class Job:
    """What the shared options hold."""

    file: Path
    part: str | None
    truth: str
    estimate: str | None
    prob: tuple[str, ...]
    by: tuple[str, ...]
    weights: str | None
    metrics: tuple[str, ...]
    settings: Mapping[str, Any]
    task: str | None
    levels: tuple[str, ...]
    event: str | None
    separator: str | None
    decimal: str | None
    na: tuple[str, ...]
    encoding: str

    def load(self, per_class: bool = False, lazy: bool = False) -> Loaded:
        """Check the options, then read the file."""
        given = [option for option, value in (("--estimate", self.estimate), ("--prob", self.prob)) if value]
        if not given:
            raise InputError("Name the predictions, with --estimate, --prob or both.")
        metrics = list(dict.fromkeys(map(named_metric, self.metrics)))
        for metric in metrics:
            if needed_option(metric) not in given:
                raise InputError(f"{metric.r_name} needs {needed_option(metric)}. Name the column.")
        task = self._stated_task(metrics, per_class)
        form = TextFormat(self.separator, self.decimal, self.na or None, self.encoding)
        table = open_table(self.file, self._wanted(), form, self.levels, lazy, self.part)
        task = task or self._evident_task(table)
        metrics = metrics or usual_metrics(task, given, per_class)
        options = self._checked_settings(metrics)
        pair = [self.truth, *([self.estimate] if self.estimate else [])]
        classes, numbers = (pair, [*self.prob]) if task == CLASSES else ([], pair)
        frame = table.frame(classes, self.by, numbers + ([self.weights] if self.weights else []))
        if self.levels:
            frame = with_levels(frame, classes, self.levels, any(m.kind == ORDERED_PROB for m in metrics))
        if self.event is not None:
            options["event_level"] = event_level(self.event, frame, self.truth)
        by = self.by or (table.groups if isinstance(table, TypedTable) else ())
        return Loaded(MetricSet(metrics), frame, options, list(by))

    def call(self, function: Callable[..., Any], loaded: Loaded) -> Any:
        """Call the set, or something made from it, on the columns."""
        columns = {"estimate": self.estimate, "case_weights": self.weights, "by": loaded.by or None}
        return function(loaded.frame, self.truth, *self.prob, **columns, **loaded.options)

    def _wanted(self) -> dict[str, str]:
        named = {
            "--by": self.by,
            "--weights": [self.weights],
            "--prob": self.prob,
            "--estimate": [self.estimate],
        }
        pairs = [(name, option) for option, names in named.items() for name in names if name is not None]
        return dict([(self.truth, "--truth"), *pairs[::-1]])

    def _stated_task(self, metrics: list[Metric], per_class: bool) -> str | None:
        for_classes = {
            "--prob": self.prob,
            "--levels": self.levels,
            "--event": self.event,
            "--per-class": per_class,
        }
        signs = {task_of(metric): metric.r_name for metric in metrics}
        if option := next((option for option, value in for_classes.items() if value), None):
            signs[CLASSES] = option
        if self.task:
            signs[self.task] = f"--task {self.task}"
        if len(signs) > 1:
            said = " but ".join(f"{sign} is for {task}" for task, sign in signs.items())
            raise InputError(f"One run scores classes or numbers: {said}. Leave one out.")
        return next(iter(signs), None)

    def _evident_task(self, table: TextTable | TypedTable) -> str:
        assert self.estimate is not None
        sample = table.sample([self.truth, self.estimate])
        return evident_task(sample[self.truth], sample[self.estimate])

    def _checked_settings(self, metrics: list[Metric]) -> dict[str, Any]:
        known = sorted({name for metric in metrics for name in metric.options} - {"event_level"})
        for name in self.settings:
            if name not in known:
                advice = "Use --event." if name == "event_level" else nearest(name, known) if known else ""
                raise InputError(
                    f"--option names {name!r}, which none of these metrics takes. {advice}".strip()
                )
        return dict(self.settings)
