"""The kinds of metric: what each compares, and how it reads vectors and frames."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from rfmetrics.containers.frame import Frame
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.readers import (
    Reader,
    Selection,
    class_columns,
    class_data,
    numeric_columns,
    numeric_data,
    score_columns,
    score_data,
)


@dataclass(frozen=True)
class Kind:
    """Kinds of one `family` can share a set, where `rank` orders their rows.

    `read` takes vectors, and `from_frame` the columns of a frame, where the estimate is R's ``...`` if
    `takes_columns`. `weigh` completes the data with what a call's options say of censoring.
    A kind must equal its copy, and a partial never does, so `from_frame` and `weigh` are not compared.
    """

    name: str
    description: str
    family: str
    rank: int
    read: Reader
    from_frame: Callable[[Selection, Frame], Data] = field(compare=False)
    takes_columns: bool = False
    weigh: Callable[[Data, Mapping[str, object]], Data] | None = field(default=None, compare=False)

    def weighed(self, data: Data, options: Mapping[str, object]) -> Data:
        return data if self.weigh is None else self.weigh(data, options)


CLASS = Kind("class", "class", "classification", 0, class_data, class_columns)
PROB = Kind("prob", "probability", "classification", 1, score_data, score_columns, True)
ORDERED_PROB = Kind(
    "ordered_prob", "ordered probability", "classification", 1, score_data, score_columns, True
)
NUMERIC = Kind("numeric", "numeric", "numeric", 0, numeric_data, numeric_columns)
