"""Values to and from JSON. Doubles keep every bit, and NA stays distinct from NaN."""

import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from parity import values
from parity.case import Case, Outcome
from parity.values import NA, is_na_real, repeated

_TYPES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (*vars(values).values(), Case, Outcome)
    if isinstance(kind, type) and is_dataclass(kind)
}
_SPECIAL = {"NA": NA, "NaN": math.nan, "Inf": math.inf, "-Inf": -math.inf}


def spell(x: float) -> float | str:
    """A finite double as it is, any other under R's name for it."""
    if math.isfinite(x):
        return x
    if math.isnan(x):
        return "NA" if is_na_real(x) else "NaN"
    return "Inf" if x > 0 else "-Inf"


def encode(value: Any) -> Any:
    """Each object is tagged by its one key, so that no label of the user's can be taken for a tag."""
    if is_dataclass(value):
        parts = ((f, getattr(value, f.name)) for f in fields(value))
        kept = {f.name: encode(x) for f, x in parts if type(x) is not type(f.default) or x != f.default}
        return {type(value).__name__: kept}
    match value:
        case np.ndarray() if (repeat := repeated(value))[1] > 1:
            return {"repeated": encode(repeat)}
        case np.ndarray() if value.dtype.kind == "i":
            return {"integers": value.tolist()}
        case np.ndarray() if value.ndim == 2:
            return {"doubles": [list(value.shape), [spell(x) for x in value.ravel().tolist()]]}
        case np.ndarray():
            return {"vector": [spell(x) for x in value.tolist()]}
        case Mapping():
            return {"named": {name: encode(x) for name, x in value.items()}}
        case tuple():
            return [encode(x) for x in value]
        case float() if not math.isfinite(value):
            return {"double": spell(value)}
    return value


def decode(data: Any) -> Any:
    if isinstance(data, list):
        return tuple(decode(x) for x in data)
    if not isinstance(data, dict):
        return data
    ((tag, body),) = data.items()
    match tag:
        case "repeated":
            return np.concatenate([decode(body[0])] * body[1])
        case "integers":
            return np.array(body, dtype=np.int64)
        case "doubles":
            return decode({"vector": body[1]}).reshape(body[0])
        case "vector":
            return np.array([_SPECIAL.get(x, x) for x in body], dtype=np.float64)
        case "double":
            return _SPECIAL[body]
    parts = {name: decode(x) for name, x in body.items()}
    return parts if tag == "named" else _TYPES[tag](**parts)


def dumps(data: Any) -> str:
    """One line of JSON."""
    return json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
