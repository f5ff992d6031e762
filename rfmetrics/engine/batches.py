"""Many groups of many classes, a batch of groups at a time, so that memory stays bounded."""

from collections.abc import Iterator

import numpy as np

from rfmetrics.engine.metric import Call
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.groups import Groups
from rfmetrics.summaries.blocks import slices
from rfmetrics.summaries.rows import Rows

CELLS_PER_BATCH = 1 << 20


def needs_batches(call: Call) -> bool:
    """Whether one number for each group and class is too many at once."""
    rows = call.data.rows
    divisible = call.data.groups is not None and call.metric.within is None and type(rows) is Rows
    return divisible and rows.n_groups * rows.classes > CELLS_PER_BATCH


def batches_of(data: Data) -> Iterator[Data]:
    """The data of consecutive runs of groups."""
    assert data.groups is not None
    codes, size = data.groups.codes, max(CELLS_PER_BATCH // data.rows.classes, 1)
    batch_of_row = codes // np.int32(size)
    order, ends = np.argsort(batch_of_row, kind="stable"), np.bincount(batch_of_row).cumsum()
    for part, index in zip(slices(data.groups.size, size), np.split(order, ends[:-1]), strict=True):
        keys = {name: key._replace(codes=key.codes[part]) for name, key in data.groups.keys.items()}
        ungrouped = Data(data.rows.take(index), data.names, data.levels, data.scores)
        yield ungrouped.grouped(Groups(codes[index] - part.start, part.stop - part.start, keys))
