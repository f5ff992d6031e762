"""The frame form and its arguments. Each column is read once, however many metrics use it."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property, partial

from rfmetrics.containers.adapters import frame_and_keys
from rfmetrics.containers.frame import Change, ColumnFrame, Frame
from rfmetrics.containers.from_dask import PartitionedFrame
from rfmetrics.engine.metric import Metric, Options
from rfmetrics.engine.plan import Plan, prepare, run
from rfmetrics.engine.table import tidy_table
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.groups import Groups, groups_in
from rfmetrics.inputs.labels import encoded
from rfmetrics.inputs.partitioned import groups_of_parts, read_parts, settlers, survey
from rfmetrics.inputs.readers import Selection
from rfmetrics.inputs.risks import is_forest_or_cif
from rfmetrics.inputs.survival_kinds import ABSOLUTE_RISK
from rfmetrics.inputs.tables import check_orientation, table_data
from rfmetrics.rbase.conditions import InputError
from rfmetrics.typing import Table

Member = tuple[Metric, Options]


def score_frame(
    metric: Metric,
    data: object,
    truth: object,
    estimate: object = None,
    case_weights: object = None,
    by: object = None,
    columns: Sequence[object] = (),
    **options: object,
) -> Table:
    """The frame form, from the `locals()` of its public function."""
    source = source_of(data, truth, columns, estimate, case_weights, by)
    plans = source.plans([(metric, options)])
    return tidy_table(plans, run(plans), source)


def source_of(
    data: object,
    truth: object,
    columns: Sequence[object],
    estimate: object,
    weights: object,
    by: object,
) -> "Source":
    """Where no column is named, `data` is a confusion table."""
    if truth is None and estimate is None and not columns:
        if weights is not None or by is not None:
            raise InputError(
                "`truth` and `estimate` are missing. Name them: a table takes no `case_weights` or `by`."
            )
        return TableSource(data)
    frame, keys = frame_and_keys(data, by)
    # A forest stands for the columns of its curves.
    names = [
        name
        for item in columns
        for name in ([item] if is_forest_or_cif(item) else frame.listed(item, "columns"))
    ]
    selected = Selection(truth, names, estimate, weights)
    if frame.is_lazy:
        frame.expect(selected.names)
    return (PartitionedSource if isinstance(frame, PartitionedFrame) else Source)(frame, selected, keys)


class Source:
    """A frame, the columns that a call `selected`, and the `keys` that group its rows."""

    _groups_in = staticmethod(groups_in)

    def __init__(self, frame: Frame, selected: Selection, keys: Sequence[Hashable]) -> None:
        self.frame, self.selected, self.keys = frame, selected, keys
        self._read: dict[Hashable, Data] = {}

    @cached_property
    def groups(self) -> Groups | None:
        return self._groups_in(self.frame, self.keys) if self.keys else None

    def plans(self, members: Sequence[Member], data: Sequence[Data] | None = None) -> list[Plan]:
        """Check every member before any is computed. `data` stands in for what each would `read`."""
        if self.frame.is_lazy:
            for metric, options in members:
                self.frame.expect([metric.within, options.get("case_weights"), options.get("strata")])
        data = data or [self.read(*member) for member in members]
        plans = [prepare(metric, own, options) for (metric, options), own in zip(members, data, strict=True)]
        if len(self.selected.columns) == 1 and len(plans) > 1:
            _check_one_class(self.selected.columns[0], plans)
        return plans

    def read(self, metric: Metric, options: Options) -> Data:
        """The data that a metric scores. Members share it, unless a tweak has fixed how it is weighted."""
        kind, within, weights = metric.kind, metric.within, options.get("case_weights", self.selected.weights)
        if within is not None and within in self.keys:
            raise InputError(
                f"`by` includes {within!r}, the column this metric compares across. Leave it out."
            )
        if weights is not None:
            weights = self.frame.checked(weights, "case_weights")
        if any(map(is_forest_or_cif, self.selected.columns)) and kind.takes_columns and kind != ABSOLUTE_RISK:
            raise InputError(f"`columns` holds a forest, which {metric.name}() does not take. Name columns.")
        strata = options.get("strata") if metric.stratified else None
        split = (
            [within] if within is not None else [] if strata is None else self.frame.listed(strata, "strata")
        )
        if (identity := (kind.from_frame, weights, *split)) not in self._read:
            subgroups = self._groups_in(self.frame, split) if split else None
            self._read[identity] = self._data(metric, self.selected._replace(weights=weights), subgroups)
        if kind.weigh is None:
            return self._read[identity]
        if (weighed := (identity, kind.weigh, metric if metric.presets else None)) not in self._read:
            self._read[weighed] = kind.weigh(self._read[identity], options)
        return self._read[weighed]

    def _data(self, metric: Metric, selected: Selection, subgroups: Groups | None) -> Data:
        twice = selected.columns and selected.estimate is not None and metric.kind.read.labelled
        frame = self._encoded if twice else self.frame
        return metric.kind.from_frame(selected, frame).grouped(self.groups, subgroups)

    @cached_property
    def _encoded(self) -> Frame:
        """Both kinds of classification metric read the two class columns, whose text is costly to encode."""
        return self.frame.changed(
            {name: partial(encoded, argument) for name, argument in self._labelled.items()}
        )

    @property
    def _labelled(self) -> dict[Hashable, str]:
        labelled = {self.frame.checked(self.selected.truth, "truth"): "truth"}
        if (estimate := self.selected.estimate_of("class")) is not None:
            labelled.setdefault(self.frame.checked(estimate, "estimate"), "estimate")
        return labelled


class PartitionedSource(Source):
    """A frame on Dask. Its levels and its groups cost one pass, which all members share."""

    frame: PartitionedFrame
    _groups_in = staticmethod(groups_of_parts)  # type: ignore[assignment]

    def _data(self, metric: Metric, selected: Selection, subgroups: Groups | None) -> Data:
        kind = metric.kind
        if reason := metric.why_not("dask"):
            raise InputError(f"{metric.name}() {reason}")
        levels = self._levels if kind.read.labelled else {}
        return read_parts(
            self.frame, selected.names, partial(kind.from_frame, selected), levels, self.groups, subgroups
        )

    @cached_property
    def _levels(self) -> Mapping[Hashable, Change]:
        levels, self.groups = survey(self.frame, self._labelled, self.keys)
        return settlers(dict(levels), self._labelled)


class TableSource(Source):
    """A confusion table, which only class metrics can score."""

    def __init__(self, table: object) -> None:
        super().__init__(ColumnFrame({}), Selection(None, (), None, None), ())
        self._table = table

    @cached_property
    def _cells(self) -> Data:
        return table_data(self._table)

    def read(self, metric: Metric, options: Options) -> Data:
        if reason := metric.why_not("table"):
            raise InputError(f"`truth` is missing, and {metric.name}() {reason}")
        cells = self._cells
        if not metric.transposable:
            check_orientation(self._table)
        return cells


def _check_one_class(column: Hashable, plans: Sequence[Plan]) -> None:
    readers = {plan.call.event: plan.call for plan in plans if plan.call.metric.kind.takes_columns}
    if len(readers) > 1:
        said = " but ".join(
            f"{call.metric.name}() as {call.levels.names[code]!r}" for code, call in readers.items()
        )
        raise InputError(
            f"The column {column!r} is one class's, yet this set reads it in two ways: {said}. Say whose it is with "
            "`event_level`; a metric that has fixed another goes in a call of its own."
        )
