"""Have R read the file of `parity check` itself, and hold our reading to R's."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import pandas as pd

from parity.compare import Comparison
from parity.keys import is_vector
from parity.r.objects import from_rpy2
from parity.results import as_column
from parity.tables import conformed
from parity.values import Factor, Frame, Matrix, Num, Record, Surv, Text, num
from rfmetrics.cli.job import Job, Loaded
from rfmetrics.files.counts import COUNT, ESTIMATE, TRUTH
from rfmetrics.files.tables import TEXT, R, TypedTable, format_of
from rfmetrics.files.text_format import SEPARATORS, UTF_8, TextFormat
from rfmetrics.inputs.outcomes import Surv as Outcomes
from rfmetrics.inputs.quantiles import QuantilePred

# R does not round a decimal number correctly: it may be off in the last bits.
_PARSED = 1e-15


class Reading(NamedTuple):
    """Where R's reading is not ours; or else `why_not`, if R could not be asked for one."""

    differences: Sequence[str] = ()
    why_not: str = ""


def second_reading(job: Job, loaded: Loaded) -> Reading:
    """Call it once R has started."""
    stored = format_of(job.file, TextFormat(), job.part)
    if stored == R:
        from rpy2.rinterface_lib.embedded import RRuntimeError

        try:
            return _counts(job, loaded) if job.truth_in else _saved(job, loaded)
        except RRuntimeError as error:
            return Reading([f"R stops: {' '.join(str(error).split())}"])
    if stored != TEXT or job.truth_in:
        return Reading(why_not=f"base R has no reader for {'a table of counts' if job.truth_in else stored}")
    return _text(job, loaded)


@cache
def _readers() -> dict[str, Any]:
    from rpy2 import rinterface as ri

    code = files("parity.r").joinpath("reading.R").read_text("utf-8")
    readers = ri.evalr(code, envir=ri.baseenv["new.env"]())
    return dict(zip(readers.do_slot("names"), readers, strict=True))


def _ask(reader: str, job: Job, *arguments: str | Sequence[str] | None) -> Any:
    from rpy2.rinterface import StrSexpVector

    texts = ([x] if isinstance(x, str) else list(x or ()) for x in (str(job.file.resolve()), *arguments))
    return from_rpy2(_readers()[reader](*map(StrSexpVector, texts)), dated=True)


def _ours(job: Job, loaded: Loaded) -> dict[str, Any]:
    """Each column that is scored, as we read it."""
    truth = [loaded.truth] if isinstance(loaded.truth, str) else loaded.truth
    estimates = loaded.estimate.values() if isinstance(loaded.estimate, dict) else [loaded.estimate]
    names = [*(loaded.by or ()), job.sensitive, *truth, *estimates, *loaded.columns, loaded.weights]
    return {name: _column(loaded, name) for name in names if isinstance(name, str)}


def _column(loaded: Loaded, name: str) -> Any:
    values = loaded.frame.column(name, name).values
    if isinstance(values, Outcomes):
        return Surv(num(values.time).values, num(values.status).values)
    if isinstance(values, QuantilePred):
        return Record({"values": Matrix(values.matrix), "levels": num(values.quantile_levels)})
    return as_column(TypedTable(loaded.frame).sample([name])[name])


def _saved(job: Job, loaded: Loaded) -> Reading:
    ours = _ours(job, loaded)
    columns, groups = _ask("saved", job, job.part, list(ours)).items
    found = Comparison(0, 0, gaps="alike")  # either is a missing row
    if not (job.by or job.pool):
        keys = tuple(key for key in groups.values if key != job.sensitive)
        found.values(Text(tuple(loaded.by or ())), Text(keys), "groups")
    theirs = columns.items if isinstance(columns, Record) else {}
    for name in ours:
        pair = ours[name], theirs.get(name)
        # --levels replaces the file's own, and makes factors of labels of any type.
        if all(map(is_vector, pair)) and job.levels and isinstance(ours[name], Factor):
            pair = _labels_alone(*pair)
        found.values(pair[0], pair[1], f"column {name!r}")
    return Reading(found.differences)


def _counts(job: Job, loaded: Loaded) -> Reading:
    axes = [TRUTH, ESTIMATE] if job.truth_in == "rows" else [ESTIMATE, TRUTH]
    theirs = dict(zip([*axes, COUNT], _ask("counts", job, job.part).items, strict=True))
    ours = {name: _column(loaded, name) for name in theirs}
    found = Comparison(0, 0).by_keys(*conformed(Frame(ours), Frame(theirs)), axes)
    if not job.levels:
        found.values(Text(ours[TRUTH].levels), Text(tuple(dict.fromkeys(theirs[axes[1]].values))), "levels")
    return Reading(found.differences)


def _text(job: Job, loaded: Loaded) -> Reading:
    ours = _ours(job, loaded)
    labels = [name for name, x in ours.items() if _is_text(loaded, name, x)]
    gaps = ["", *(job.na or {"NA"}.difference(job.levels))]
    encoding = "UTF-8-BOM" if job.encoding == UTF_8 else job.encoding
    separators = job.separator or list(SEPARATORS.values())
    read = _ask("text", job, list(ours), labels, separators, job.decimal, gaps, encoding)
    if read is None:
        return Reading(why_not="read.csv() does not find those columns in it")
    found = Comparison(_PARSED, 0, gaps="alike")
    for name, theirs in read.items.items():
        pair = _labels_alone(ours[name], theirs)
        if name not in labels and not isinstance(pair[1], Num):
            return Reading(found.differences, f"read.csv() does not take {name!r} for numbers")
        found.values(*pair, f"column {name!r}")
    return Reading(found.differences)


def _is_text(loaded: Loaded, name: str, column: Any) -> bool:
    """A factor that --levels made of numbers is numbers to R."""
    if isinstance(column, Factor):
        return bool(
            pd.api.types.is_string_dtype(TypedTable(loaded.frame).sample([name])[name].cat.categories)
        )
    return isinstance(column, Text)


def _labels_alone(ours: Any, theirs: Any) -> tuple[Any, Any]:
    got, want = conformed(Frame({"": ours}), Frame({"": theirs}))
    return got.columns[""], want.columns[""]
