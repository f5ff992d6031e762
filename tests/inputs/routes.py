"""One data set, and every way in: label types, containers, files and interfaces."""

import datetime
import enum
import itertools
import json
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import rdata
import xarray as xr
from click.testing import CliRunner

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.cli import main

WORDS = ["low", "mid", "high", "very high"]
DAYS = [datetime.date(2020, 1, day) for day in (9, 30, 10, 2)]
#: The classes in a factor's order, which is not the sorted one.
LABELS = {
    "text": WORDS,
    "codes": [1, 0, 2, 10],
    "fractions": [2.5, 0.1, 1e5, -3.0],
    "long": [2**60 + 1, 2**60, 2**60 + 3, 5],
    "logical": [True, False],
    "dates": DAYS,
}
_COVER = enum.Enum("Cover", {word: word for word in WORDS}, type=str)
#: Other types that hold the same labels.
RETYPED = {
    "text": [_COVER, np.str_, str.encode],
    "codes": [Decimal, float, np.uint8, np.float32],
    "fractions": [lambda x: Decimal(str(x)), np.float32],
    "long": [Decimal, np.uint64],
    "logical": [int, np.bool_, float],
    "dates": [pd.Timestamp, np.datetime64, lambda day: np.datetime64(day, "ns")],
}
GAPS = [None, np.nan, pd.NA, rf.NA]
METRICS = ys.metric_set(ys.accuracy, ys.sens, ys.mn_log_loss, ys.roc_auc)


class Sample(NamedTuple):
    """`truth` and `predicted` are codes into `labels`, with -1 for missing. `prob` has a column for each label."""

    kind: str
    labels: list
    truth: np.ndarray
    predicted: np.ndarray
    prob: np.ndarray
    weights: np.ndarray
    group: np.ndarray

    @classmethod
    def drawn(cls, rng, kind):
        labels = LABELS[kind][: rng.integers(2, 5)]
        classes, length = len(labels), int(rng.integers(40, 70))
        truth = np.r_[np.tile(np.arange(classes), 2), rng.integers(classes, size=length - 2 * classes)]
        votes = 1 + rng.multinomial(32 - classes, 0.7 / classes + 0.3 * np.eye(classes)[truth])
        group = np.r_[np.repeat([0, 1], classes), rng.integers(2, size=length - 2 * classes)]
        gaps = (rng.random((2, length)) < 0.08) & (np.arange(length) >= 2 * classes) & (rng.random() < 0.6)
        codes = np.where(gaps, -1, [truth, votes.argmax(axis=1)])
        return cls(kind, labels, *codes, votes / 32, rng.integers(1, 9, length) / 4, group)

    def take(self, rows):
        return Sample(self.kind, self.labels, *(column[rows] for column in self[2:]))

    def cells(self, codes):
        return [None if code < 0 else self.labels[code] for code in codes]

    def expected(self):
        """`METRICS` by their definitions, with the first label as the event of two: metric by metric, then by group."""
        return np.ravel([self.take(self.group == group)._expected() for group in (0, 1)], order="F")

    def _expected(self):
        scored, paired = self.take(self.truth >= 0), self.take((self.truth >= 0) & (self.predicted >= 0))
        events, w = range(len(self.labels)) if len(self.labels) > 2 else [0], scored.weights
        hit = paired.truth == paired.predicted

        def auc(code):
            p, event = scored.prob[:, code], scored.truth == code
            wins = (np.sign(p[event, None] - p[~event]) + 1) / 2
            return np.average(wins, weights=np.outer(w[event], w[~event]))

        return [
            np.average(hit, weights=paired.weights),
            np.mean([np.average(hit, weights=paired.weights * (paired.truth == code)) for code in events]),
            np.average(-np.log(scored.prob[np.arange(len(w)), scored.truth]), weights=w),
            np.mean([auc(code) for code in events]),
        ]


class Job(NamedTuple):
    """A sample whose scores are the `columns`, each a name and a class; and the options that go with them."""

    sample: Sample
    columns: dict
    options: dict
    rng: np.random.Generator
    folder: object

    @property
    def others(self):
        sample = self.sample
        scores = {name: sample.prob[:, code] for name, code in self.columns.items()}
        return scores | {"w": sample.weights, "g": sample.group}

    def table(self, labels, make=pd.DataFrame):
        return make({"y": labels(self.sample.truth), "e": labels(self.sample.predicted), **self.others})

    def factor(self, codes):
        return pd.Categorical.from_codes(codes, self.sample.labels)

    def objects(self, codes):
        retype = self.rng.choice(np.array(RETYPED[self.sample.kind], object))
        gap = np.float32("nan") if retype is np.float32 else GAPS[self.rng.integers(len(GAPS))]
        return np.fromiter((gap if x is None else retype(x) for x in self.sample.cells(codes)), object)

    def arrow(self, codes):
        return pa.array(self.sample.cells(codes), pa.array(self.sample.labels).type)

    def dictionary(self, codes, ordered=False):
        indices = pa.array(codes, mask=codes < 0)
        return pa.DictionaryArray.from_arrays(indices, pa.array(self.sample.labels), ordered=ordered)

    def polars(self, dtype=None):
        frame = pl.from_arrow(self.table(self.arrow, pa.table))
        return frame if dtype is None or self.sample.kind != "text" else frame.cast({"y": dtype, "e": dtype})

    def pieces(self, table):
        cuts = [0, *np.sort(self.rng.integers(len(table), size=3)), len(table)]
        return [table[start:stop] for start, stop in itertools.pairwise(cuts)]

    def partitioned(self, frame):
        return dd.from_map(lambda piece: piece, self.pieces(frame), meta=frame[:0], enforce_metadata=False)


def by_frame(job, frame):
    result = METRICS(frame, "y", *job.columns, estimate="e", case_weights="w", by="g", **job.options)
    assert list(result["g"]) == [0, 1] * 4
    return result[".estimate"].to_numpy()


def by_vectors(job, vectors):
    """`vectors` gives the truth, the predictions, the scores and the weights of a job's rows."""

    def of(group):
        y, e, scores, w = vectors(job._replace(sample=job.sample.take(job.sample.group == group)))
        sens = ys.sens_vec(y, e, case_weights=w, **job.options or {"event_level": _event(job)})
        probabilities = (
            vec(y, scores, case_weights=w, **job.options) for vec in (ys.mn_log_loss_vec, ys.roc_auc_vec)
        )
        return [ys.accuracy_vec(y, e, case_weights=w), sens, *probabilities]

    return np.ravel([of(0), of(1)], order="F")


def _event(job):
    return job.sample.labels[0] if len(job.sample.labels) == 2 else None


def columns_of(make):
    def vectors(job):
        frame = make(job)
        return frame["y"], frame["e"], frame[list(job.columns)], frame["w"]

    return vectors


def by_command(job, path):
    arguments = [
        str(path),
        "--truth",
        "y",
        "--estimate",
        "e",
        "--prob",
        ",".join(job.columns),
        "--weights",
        "w",
    ]
    arguments += ["--by", "g", "--metrics", "accuracy,sens,mn_log_loss,roc_auc", "--format", "json"]
    arguments += [f"--event={event}" for event in job.options.values()]
    result = CliRunner().invoke(main, ["score", *arguments], catch_exceptions=False)
    if result.exit_code:
        raise rf.InputError(result.stderr)
    rows = json.loads(result.stdout)
    assert [row["g"] for row in rows] == [0, 1] * 4
    return [row[".estimate"] for row in rows]


def saved(name, write):
    def route(job):
        write(job, job.folder / name)
        return by_command(job, job.folder / name)

    return route


def _write_parts(job, folder):
    folder.mkdir()
    for number, piece in enumerate(job.pieces(job.table(job.factor))):
        piece.to_parquet(folder / f"{number}.parquet", row_group_size=7)


def _joined(job):
    frame = job.table(job.factor).assign(id=range(len(job.sample.truth)))
    left, right = frame[["id", "y"]], frame.drop(columns="y").sample(frac=1, random_state=job.rng)
    return dd.from_pandas(left, npartitions=3).merge(dd.from_pandas(right, npartitions=2), on="id")


def _lists(job):
    sample = job.sample
    scores = pd.DataFrame(job.others)[list(job.columns)]
    return list(job.objects(sample.truth)), tuple(job.objects(sample.predicted)), scores, list(sample.weights)


def _arrays(job, chunks=None):
    sample, fill = job.sample, job.sample.labels[0]
    labels = (
        np.ma.array([fill if x is None else x for x in sample.cells(c)], mask=c < 0) for c in sample[2:4]
    )
    scores = sample.prob[:, list(job.columns.values())].astype(">f8" if chunks is None else "f4")
    scores = xr.DataArray(scores, dims=("row", "class"), coords={"class": list(job.columns)})
    if chunks is None:
        return *labels, scores, sample.weights
    y, e = (da.from_array(x, chunks=chunks, asarray=False) for x in labels)
    return y, e, scores.chunk({"row": chunks + 3, "class": 1}), da.from_array(sample.weights)


class Route(NamedTuple):
    """The labels arrive as a "factor", as "plain" ones, or "either" way with an order that may be lost."""

    score: Callable
    arrival: str
    kinds: tuple = tuple(LABELS)


def frame_route(make, arrival, *kinds):
    return Route(lambda job: by_frame(job, make(job)), arrival, *kinds)


def vector_route(vectors, arrival, *kinds):
    return Route(lambda job: by_vectors(job, vectors), arrival, *kinds)


TEXT, NO_DATES = ("text",), tuple(kind for kind in LABELS if kind != "dates")
ROUTES = {
    "pandas factors": frame_route(lambda job: job.table(job.factor), "factor"),
    "pandas objects": frame_route(
        lambda job: job.table(lambda c: pd.Series(job.objects(c), dtype=object)), "plain"
    ),
    "pandas nullable": frame_route(lambda job: job.table(lambda c: pd.array(job.sample.cells(c))), "plain"),
    "pandas on Arrow": frame_route(
        lambda job: job.table(job.dictionary, pa.table).to_pandas(types_mapper=pd.ArrowDtype), "either"
    ),
    "Polars": frame_route(Job.polars, "plain"),
    "Polars Categorical": frame_route(lambda job: job.polars(pl.Categorical), "plain", TEXT),
    "Polars Enum": frame_route(lambda job: job.polars(pl.Enum(job.sample.labels)), "factor", TEXT),
    "Arrow": frame_route(lambda job: pa.concat_tables(job.pieces(job.table(job.arrow, pa.table))), "plain"),
    "Arrow from pandas": frame_route(lambda job: pa.table(job.table(job.factor)), "factor"),
    "Arrow dictionary": frame_route(lambda job: job.table(job.dictionary, pa.table), "either"),
    "Arrow ordered": frame_route(
        lambda job: job.table(lambda c: job.dictionary(c, True), pa.record_batch), "factor"
    ),
    "Dask factors": frame_route(lambda job: job.partitioned(job.table(job.factor)), "factor"),
    "Dask objects": frame_route(
        lambda job: job.partitioned(job.table(lambda c: pd.array(job.sample.cells(c)))), "plain", NO_DATES
    ),
    "lists": vector_route(_lists, "plain"),
    "masked arrays": vector_route(_arrays, "plain"),
    "Series": vector_route(
        columns_of(lambda job: job.table(job.factor).sample(frac=1, random_state=0)), "factor"
    ),
    "Polars Series": vector_route(columns_of(Job.polars), "plain"),
    "Dask arrays": vector_route(lambda job: _arrays(job, chunks=9), "plain", NO_DATES),
    "Dask Series after a join": vector_route(columns_of(_joined), "factor", TEXT),
    "CSV": Route(saved("a.csv", lambda job, path: job.polars().write_csv(path)), "text"),
    "rds": Route(
        saved("a.rds", lambda job, path: rdata.write_rds(path, job.table(job.factor).astype({"g": float}))),
        "factor",
        TEXT,
    ),
    "Parquet from pandas": Route(
        saved("a.parquet", lambda job, path: job.table(job.factor).to_parquet(path)), "either"
    ),
    "Parquet from a tibble": Route(
        saved("a.parquet", lambda job, path: pq.write_table(job.table(job.dictionary, pa.table), path)),
        "either",
        TEXT,
    ),
    "Parquet from Polars": Route(
        saved("a.parquet", lambda job, path: job.polars(pl.Categorical).write_parquet(path)), "plain"
    ),
    "Parquet parts": Route(saved("parts", _write_parts), "either"),
    "Polars' hive": Route(
        saved("hive", lambda job, path: job.polars().write_parquet(path, partition_by="g")), "plain"
    ),
    "pandas' hive": Route(
        saved("hive", lambda job, path: job.table(job.factor).to_parquet(path, partition_cols=["g"])),
        "factor",
        TEXT,
    ),
}
