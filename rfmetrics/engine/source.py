"""The frame form, and the columns that its arguments name."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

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
    source = source_of([(metric, options)], data, Selection(truth, columns, estimate, case_weights), by)
    plans = [prepare(metric, source.read(metric, options), options)]
    return tidy_table(plans, run(plans), source)


def curve_source(
    metric: Metric,
    data: object,
    truth: object,
    columns: Sequence[object],
    case_weights: object,
    by: object,
    **options: object,
) -> "Source":
    """The source of a curve, from the `locals()` of its public function."""
    return source_of([(metric, options)], data, Selection(truth, columns, None, case_weights), by)


def source_of(
    members: Sequence[Member], data: object, selected: Selection, by: object, also: Sequence[object] = ()
) -> "Source":
    """Where no column is named, `data` is a confusion table. `also` has columns that the caller reads itself."""
    if selected.truth is None and selected.estimate is None and not selected.columns:
        return _table_source(members, data, selected, by)
    frame, keys = frame_and_keys(data, by)
    kind = members[0][0].kind  # all are of one family
    if selected.columns:
        columns: list[object] = []
        for item in selected.columns:
            is_forest = kind.family == "survival" and is_forest_or_cif(item)
            columns += [item] if is_forest else frame.listed(item, "columns")
        selected = selected._replace(columns=columns)
    if frame.is_lazy:
        own = [[m.within, options.get("case_weights"), options.get("strata")] for m, options in members]
        frame.expect([selected.names, also, own])
    if isinstance(frame, PartitionedFrame):
        return _partitioned_source(members, frame, selected, keys)
    groups = groups_in(frame, keys) if keys else None
    if kind.read.labelled and selected.columns and selected.estimate is not None:
        # Both kinds of classification metric read the class columns, whose text is costly to encode.
        frame = frame.changed({name: partial(encoded, own) for name, own in selected.labelled(frame).items()})
    return Source(members, frame, selected, groups)


@dataclass(frozen=True)
class Source:
    """The metrics of a call, a frame, the columns that the call `selected`, and the `groups` of the rows."""

    members: Sequence[Member]
    frame: Frame
    selected: Selection
    groups: Groups | None

    _groups_in = staticmethod(groups_in)

    def selected_for(self, options: Options) -> Selection:
        """The columns of one member, whose weights a tweak may have fixed."""
        if "case_weights" not in options:
            return self.selected
        return self.selected._replace(weights=options["case_weights"])

    def read(self, metric: Metric, options: Options) -> Data:
        """The data that a metric scores."""
        subgroups = self._subgroups(metric, options)
        data = metric.kind.from_frame(self.selected_for(options), self.frame)
        return metric.kind.weighed(data.grouped(self.groups, subgroups), options)

    def _subgroups(self, metric: Metric, options: Options) -> Groups | None:
        if (within := metric.within) is None:
            strata = options.get("strata") if metric.stratified else None
            keys = [] if strata is None else self.frame.listed(strata, "strata")
            return self._groups_in(self.frame, keys) if keys else None
        if self.groups is not None and within in self.groups.keys:
            raise InputError(
                f"`by` includes {within!r}, the column this metric compares across. Leave it out."
            )
        return self._groups_in(self.frame, [within])

    def read_all(self) -> list[Data]:
        """Members that read alike get the same data, and so share their summaries."""
        shared: dict[Hashable, Data] = {}
        found = []
        for metric, options in self.members:
            kind, weights = metric.kind, self.selected_for(options).weights
            name = None if weights is None else self.frame.checked(weights, "case_weights")
            alone = metric.stratified or (kind.weigh and metric.presets)
            if (way := metric if alone else (kind.from_frame, kind.weigh, name, metric.within)) not in shared:
                shared[way] = self.read(metric, options)
            found.append(shared[way])
        return found

    def plans(self, data: Sequence[Data] | None = None) -> list[Plan]:
        """Check every member before any is computed. `data` stands in for what each would read."""
        each = zip(self.members, data or self.read_all(), strict=True)
        plans = [prepare(metric, own, options) for (metric, options), own in each]
        if len(self.selected.columns) == 1:
            _check_one_class(self.selected.columns[0], plans)
        return plans


def _check_one_class(column: Hashable, plans: Sequence[Plan]) -> None:
    readers = {plan.call.event: plan.call for plan in plans if plan.call.metric.kind.takes_columns}
    if len(readers) > 1:
        said = " but ".join(
            f"{call.metric.name}() as {call.levels.names[code]!r}" for code, call in readers.items()
        )
        raise InputError(
            f"The column {column!r} is one class's, yet this set reads it in two ways: {said}. "
            "Say whose it is with `event_level`; a metric that has fixed another goes in a call of its own."
        )


@dataclass(frozen=True)
class PartitionedSource(Source):
    """A frame on Dask. `levels` puts the class columns of each part on the levels of the whole."""

    frame: PartitionedFrame
    levels: Mapping[Hashable, Change]

    _groups_in = staticmethod(groups_of_parts)  # type: ignore[assignment]

    def read(self, metric: Metric, options: Options) -> Data:
        selected = self.selected_for(options)
        read, subgroups = partial(metric.kind.from_frame, selected), self._subgroups(metric, options)
        return read_parts(self.frame, selected.names, read, self.levels, self.groups, subgroups)


def _partitioned_source(
    members: Sequence[Member], frame: PartitionedFrame, selected: Selection, keys: Sequence[Hashable]
) -> Source:
    """Its levels and its groups cost one pass, which all members share."""
    if reason := (metric := members[0][0]).why_not("dask"):
        raise InputError(f"{metric.name}() {reason}")
    labelled = selected.labelled(frame) if metric.kind.read.labelled else {}
    levels, groups = survey(frame, labelled, keys)
    return PartitionedSource(members, frame, selected, groups, settlers(dict(levels), labelled))


@dataclass(frozen=True)
class TableSource(Source):
    """A confusion table, which only class metrics can score."""

    cells: Data

    def read(self, metric: Metric, options: Options) -> Data:
        return self.cells


def _table_source(members: Sequence[Member], table: object, selected: Selection, by: object) -> Source:
    if selected.weights is not None or by is not None:
        raise InputError(
            "`truth` and `estimate` are missing. Name them: a table takes no `case_weights` or `by`."
        )
    for metric, _ in members:
        if reason := metric.why_not("table"):
            raise InputError(f"`truth` is missing, and {metric.name}() {reason}")
    cells = table_data(table)
    if not all(metric.transposable for metric, _ in members):
        check_orientation(table)
    return TableSource(members, ColumnFrame({}), selected, None, cells)
