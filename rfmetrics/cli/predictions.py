"""Survival and quantile predictions, from the options that name them to the arguments of a set."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from rfmetrics.cli.columns import Named, spelled_out, wanted
from rfmetrics.containers.frame import Frame
from rfmetrics.containers.from_dask import PartitionedFrame
from rfmetrics.files.tables import open_file
from rfmetrics.files.text_format import TextFormat
from rfmetrics.inputs.names import check_named_in_order
from rfmetrics.inputs.outcomes import Surv, as_outcomes, event_outcomes
from rfmetrics.inputs.quantiles import QuantilePred, as_quantile_levels
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.rows import Array

#: The options that hold one number for each subject, and their keys in a set's `estimate`.
RANKINGS = {"--pred-time": "static", "--linear-pred": "linear_pred", "--risk": "risk"}


def holds(kind: type[Surv | QuantilePred], frame: Frame, name: str) -> bool:
    """Whether the column has this type, as only one from an R file can."""
    return not isinstance(frame, PartitionedFrame) and isinstance(frame.column(name, name).values, kind)


def quantile_columns(
    frame: Frame, names: Sequence[str], levels: Sequence[float]
) -> str | Mapping[float, str]:
    """R's column of quantiles, or the column of each level."""
    if len(names) == 1 and holds(QuantilePred, frame, names[0]):
        if levels:
            raise InputError(f"--quantiles {names[0]!r} holds its own levels. Leave --quantile-levels out.")
        return names[0]
    if len(names) != len(levels):
        raise InputError(
            f"--quantiles names {len(names)} column(s), and --quantile-levels has {len(levels)} level(s). Give the "
            "level of each column, as in --quantile-levels 0.1,0.5,0.9."
        )
    check_named_in_order(names, levels, "--quantiles", "--quantile-levels")
    return dict(zip(as_quantile_levels(levels, "--quantile-levels"), names, strict=True))


def check_outcomes(frame: Frame, truth: Sequence[str]) -> None:
    if len(truth) == 1 and not holds(Surv, frame, truth[0]):
        raise InputError(
            f"--truth {truth[0]!r} is not right-censored outcomes. Name two columns, as in --truth time,status, or "
            "an R file's Surv column."
        )


def training_outcomes(
    path: Path, form: TextFormat, part: str | None, truth: Sequence[str], competing: bool
) -> Array:
    """Those in the file of --censoring, under the names of --truth."""
    file = open_file(path, form, part)
    named: Named = spelled_out({"--truth": truth}, file, path)
    names = named["--truth"]
    frame = file.table(wanted(named), ()).frame((), names[1:], names[:1])
    if isinstance(frame, PartitionedFrame):
        raise InputError(f"--censoring {path} is a folder or a glob. Name one file.")
    columns = tuple(frame.column(name, "censoring") for name in names)
    outcomes = columns if len(columns) == 2 else columns[0]
    return event_outcomes(outcomes, "censoring").array if competing else as_outcomes(outcomes, "censoring")
