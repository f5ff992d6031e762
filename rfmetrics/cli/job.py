"""From the options to a metric set and the frame that it scores."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from rfmetrics.cli import choice
from rfmetrics.cli.choice import CLASSES, QUANTILES, SURVIVAL
from rfmetrics.cli.classes import event_level, with_levels
from rfmetrics.cli.columns import Named, spelled_out, wanted
from rfmetrics.cli.predictions import RANKINGS, check_outcomes, holds, quantile_columns, training_outcomes
from rfmetrics.containers.frame import Frame
from rfmetrics.engine import Metric
from rfmetrics.engine.sets import MetricSet
from rfmetrics.files.cells import Label
from rfmetrics.files.counts import COUNT, ESTIMATE, TRUTH, read_counts
from rfmetrics.files.tables import TEXT, TypedTable, format_of, open_file
from rfmetrics.files.text import TextTable
from rfmetrics.files.text_format import TextFormat
from rfmetrics.inputs.kinds import ORDERED_PROB
from rfmetrics.inputs.outcomes import Surv
from rfmetrics.inputs.quantiles import QuantilePred
from rfmetrics.rbase.conditions import InputError, nearest
from rfmetrics.typing import Estimate

_OWN_OPTIONS = {
    "event_level": "--event",
    "eval_time": "--eval-time",
    "censoring": "--censoring",
    "cause": "--cause",
    "strata": "--strata",
}


class Loaded(NamedTuple):
    """A set, and the arguments of its call."""

    metrics: MetricSet
    frame: Frame
    truth: str | tuple[str, ...]
    columns: Sequence[str]
    estimate: Estimate | None
    weights: str | None
    by: list[str] | None
    options: Mapping[str, object]

    def call(self, function: Callable[..., pd.DataFrame]) -> pd.DataFrame:
        """Call the set, or something made from it."""
        named = {"estimate": self.estimate, "case_weights": self.weights, "by": self.by}
        return function(self.frame, self.truth, *self.columns, **named, **self.options)


def _keys_and_numbers(named: Named, of_classes: bool) -> tuple[list[str], list[str]]:
    """The columns that are not classes. A status is read as a key is, since it may be TRUE or FALSE."""
    keys = [
        *named.get("--by", ()),
        *named.get("--sensitive", ()),
        *named.get("--strata", ()),
        *named["--truth"][1:],
    ]
    labelled = {"--by", "--sensitive", "--strata", "--truth", *["--estimate"] * of_classes}
    numbers = [name for option, names in named.items() if option not in labelled for name in names]
    return keys, numbers if of_classes else [named["--truth"][0], *numbers]


@dataclass(frozen=True)
class Job:
    """What the shared options hold."""

    file: Path
    part: str | None
    truth: str | None
    truth_in: str | None
    estimate: str | None
    prob: tuple[str, ...]
    risk: str | None
    pred_time: str | None
    linear_pred: str | None
    survival: tuple[str, ...]
    absolute_risk: tuple[str, ...]
    cause: str | None
    strata: tuple[str, ...]
    eval_time: tuple[float, ...]
    censoring: Path | None
    censoring_part: str | None
    quantiles: tuple[str, ...]
    quantile_levels: tuple[float, ...]
    sensitive: str | None
    by: tuple[str, ...]
    pool: bool
    weights: str | None
    metrics: tuple[str, ...]
    settings: Mapping[str, Label]
    task: str | None
    levels: tuple[str, ...]
    event: str | None
    separator: str | None
    decimal: str | None
    na: tuple[str, ...]
    encoding: str

    def load(self, per_class: bool = False, lazy: bool = False) -> Loaded:
        """Check the options, then read the file."""
        named, records = self._named(), list(dict.fromkeys(map(choice.named_metric, self.metrics)))
        self._check_companions(named, records, lazy)
        choice.check_needs(records, named)
        task = self._stated_task(named, records, per_class)
        named, table = self._read(named, lazy)
        task = self._task(task, named, table)
        records = records or choice.usual_metrics(task, named, per_class)
        metrics = [choice.across(record, self.sensitive) for record in records]
        options: dict[str, object] = {**self._checked_settings(metrics)}
        metrics = [self._stratified(metric) for metric in metrics]
        truth = named["--truth"]
        classes = [*truth, *named.get("--estimate", ())] if task == CLASSES else []
        frame = table.frame(classes, *_keys_and_numbers(named, bool(classes)))
        if self.levels:
            frame = with_levels(frame, classes, self.levels, any(m.kind == ORDERED_PROB for m in metrics))
        if self.event is not None:
            options["event_level"] = event_level(self.event, frame, truth[0])
        if task == SURVIVAL:
            check_outcomes(frame, truth)
        if any("eval_time" in metric.options for metric in metrics):
            options |= self._horizons(table)
        if self.cause is not None:
            options["cause"] = int(self.cause) if self.cause.isdecimal() else self.cause
        groups = table.groups if isinstance(table, TypedTable) and not self.pool else ()
        return Loaded(
            MetricSet(metrics),
            frame,
            truth[0] if len(truth) == 1 else tuple(truth),
            named.get("--prob") or named.get("--survival") or named.get("--absolute-risk", ()),
            self._estimate(task, named, frame),
            next(iter(named.get("--weights", ())), None),
            list(self.by or (key for key in groups if key != self.sensitive)) or None,
            options,
        )

    @property
    def _form(self) -> TextFormat:
        return TextFormat(self.separator, self.decimal, self.na or None, self.encoding)

    def _named(self) -> Named:
        given = {
            "--truth": self.truth,
            "--estimate": self.estimate,
            "--prob": self.prob,
            "--risk": self.risk,
            "--pred-time": self.pred_time,
            "--linear-pred": self.linear_pred,
            "--survival": self.survival,
            "--absolute-risk": self.absolute_risk,
            "--strata": self.strata,
            "--quantiles": self.quantiles,
            "--weights": self.weights,
            "--sensitive": self.sensitive,
            "--by": self.by,
        }
        named = {option: (x,) if isinstance(x, str) else x for option, x in given.items() if x}
        if self.truth_in is None:
            return named
        if named:
            raise InputError(
                f"--truth-in is for a confusion table, which has no columns to name. Leave {next(iter(named))} out."
            )
        return {"--truth": [TRUTH], "--estimate": [ESTIMATE], "--weights": [COUNT]}

    def _check_companions(self, named: Named, records: Sequence[Metric], lazy: bool) -> None:
        if "--truth" not in named:
            raise InputError("Missing option '--truth' or, for a confusion table, '--truth-in'.")
        if self.survival and self.absolute_risk:
            raise InputError("One run scores --survival or --absolute-risk. Leave one out.")
        curves = "--survival or --absolute-risk", self.survival or self.absolute_risk
        of_cause = any("cause" in m.options for m in records) if records else self.risk or self.absolute_risk
        for option, given, companion, has_it in (
            ("--eval-time", self.eval_time, *curves),
            ("--censoring", self.censoring, *curves),
            ("--cause", self.cause, "--absolute-risk, or with --risk for get.cindex", of_cause),
            ("--strata", self.strata, "--metrics uno_concordance", any(m.stratified for m in records)),
            ("--censoring-object", self.censoring_part, "--censoring", self.censoring),
            ("--quantile-levels", self.quantile_levels, "--quantiles", self.quantiles),
        ):
            if given and not has_it:
                raise InputError(f"{option} goes with {companion}. Add that, or leave it out.")
        if self.pool and self.by:
            raise InputError("--pool scores all rows together, and --by each group apart. Leave one out.")
        if self.truth_in is not None:
            if lazy:
                raise InputError("--scheduler is for Parquet, not for a confusion table. Leave it out.")
            for record in records:
                record.require("table", "--metrics")

    def _read(self, named: Named, lazy: bool) -> tuple[Named, TextTable | TypedTable]:
        if self.truth_in is not None:
            return named, TypedTable(read_counts(self.file, self.truth_in, self._form, self.part))
        file = open_file(self.file, self._form, self.part, lazy)
        named = spelled_out(named, file, self.file)
        return named, file.table(wanted(named), self.levels)

    def _stated_task(self, named: Named, records: Sequence[Metric], per_class: bool) -> str | None:
        for_classes = {
            "--truth-in": self.truth_in,
            "--sensitive": self.sensitive,
            "--levels": self.levels,
            "--event": self.event,
            "--per-class": per_class,
        }
        signs = {choice.task_of(record): record.r_name for record in records}
        signs |= {task: option for option, task in choice.TASK_OF_OPTION.items() if option in named}
        if option := next((option for option, value in for_classes.items() if value), None):
            signs[CLASSES] = option
        if self.task:
            signs[self.task] = f"--task {self.task}"
        if len(signs) > 1:
            said = " but ".join(f"{sign} is for {task}" for task, sign in signs.items())
            raise InputError(f"One run scores {' or '.join(signs)}: {said}. Leave one out.")
        return next(iter(signs), None)

    def _task(self, stated: str | None, named: Named, table: TextTable | TypedTable) -> str:
        """The stated one if the columns fit it, or else the one that they make evident."""
        truth, typed = named["--truth"], table.data if isinstance(table, TypedTable) else None
        censored = len(truth) == 2 or (typed is not None and holds(Surv, typed, truth[0]))
        if censored and (stated != SURVIVAL or self.estimate):
            raise InputError(
                "--truth holds survival outcomes, so say what the predictions are, in place of --estimate or --prob: "
                "--risk, --pred-time, --linear-pred, --survival or --absolute-risk."
            )
        if self.estimate and (
            stated == QUANTILES or (typed is not None and holds(QuantilePred, typed, self.estimate))
        ):
            raise InputError("--estimate is for classes or numbers. Name quantiles with --quantiles alone.")
        if stated is not None:
            return stated
        assert self.estimate is not None
        sample = table.sample([truth[0], self.estimate])
        return choice.evident_task(sample[truth[0]], sample[self.estimate])

    def _estimate(self, task: str, named: Named, frame: Frame) -> Estimate | None:
        if task == SURVIVAL:
            return {key: named[option][0] for option, key in RANKINGS.items() if option in named}
        if task == QUANTILES:
            return quantile_columns(frame, named["--quantiles"], self.quantile_levels)
        return next(iter(named.get("--estimate", ())), None)

    def _stratified(self, metric: Metric) -> Metric:
        """--strata are the metric's own, and never those of --intervals."""
        return (
            replace(metric, presets={"strata": self.strata}) if self.strata and metric.stratified else metric
        )

    def _horizons(self, table: TextTable | TypedTable) -> dict[str, object]:
        """The times and the training outcomes: those given, or else for survival a forest's own."""
        options = dict(table.options) if isinstance(table, TypedTable) and self.survival else {}
        if self.eval_time:
            options["eval_time"] = self.eval_time
        if (path := self.censoring) is not None:
            assert self.truth is not None
            part = self.censoring_part or (self.part if path.resolve() == self.file.resolve() else None)
            form = self._form if format_of(path, TextFormat(), None) == TEXT else TextFormat()
            try:
                options["censoring"] = training_outcomes(path, form, part, [self.truth], not self.survival)
            except InputError as error:
                raise InputError(str(error).replace("--object", "--censoring-object")) from error
        return options

    def _checked_settings(self, metrics: Sequence[Metric]) -> Mapping[str, Hashable]:
        known = sorted({name for metric in metrics for name in metric.options} - set(_OWN_OPTIONS))
        for name in self.settings:
            if name not in known:
                own = _OWN_OPTIONS.get(name)
                advice = f"Use {own}." if own else nearest(name, known) if known else ""
                raise InputError(
                    f"--option names {name!r}, which none of these metrics takes. {advice}".strip()
                )
        return self.settings
