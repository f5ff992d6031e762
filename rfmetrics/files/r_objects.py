"""An .rds file as R's vectors with their attributes, which rdata's own conversion drops."""

import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from rfmetrics.files.extras import optional
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import NA, is_nan

SAVE_FOREST = (
    'saveRDS(c(o[grep("^(family|yvar|pred|class|surv|time)", names(o))], '
    'forest = list(o$forest[c("yvar", "rfq")])), "forest.rds")'
)
FOREST_ADVICE = (
    f"A whole rfsrc object holds a function; for a forest `o`, save its results with: {SAVE_FOREST}"
)


class RObject:
    """A node of rdata's parse tree. `kind` is R's type without its SXP: REAL, INT, LGL, STR, VEC, NIL, ..."""

    def __init__(self, node: Any, encoding: str) -> None:
        self._node, self._encoding = node.referenced_object or node, encoding
        self.kind: str = self._node.info.type.name.removesuffix("VALUE")

    @property
    def attributes(self) -> dict[str, "RObject"]:
        found, pair = {}, self._node.attributes
        while pair is not None and pair.info.type.name == "LIST":
            symbol = pair.tag.referenced_object or pair.tag
            found[symbol.value.value.decode(errors="replace")] = RObject(pair.value[0], self._encoding)
            pair = pair.value[1]
        return found

    @property
    def raw(self) -> Any:
        """A REAL, INT or LGL vector as stored. The last two are masked where they are NA."""
        return self._node.value

    def numbers(self) -> Any:
        """A REAL, INT or LGL vector as doubles, with NA apart from NaN."""
        if self.kind != "REAL":
            return np.where(np.ma.getmaskarray(self.raw), NA, np.ma.getdata(self.raw))
        values = np.array(np.ma.getdata(self.raw), np.float64)
        gaps = np.flatnonzero(np.isnan(values))
        # R's NA may be a signalling NaN, on which NumPy's arithmetic would warn.
        values[gaps] = np.where(is_nan(values[gaps]), np.nan, NA)
        return values

    def strings(self) -> list[str | None]:
        """A STR vector, with None for NA."""
        from rdata.conversion import convert_char

        with warnings.catch_warnings(action="ignore"):  # it hands back the bytes, too
            texts = [convert_char(char, default_encoding=self._encoding) for char in self._node.value]
        if undecoded := next((text for text in texts if isinstance(text, bytes)), None):
            raise InputError(
                f"The .rds file holds {undecoded!r}, which is not text in its own encoding. "
                "Convert it with iconv() in R, and save it again."
            )
        return texts  # type: ignore[return-value]

    def members(self) -> list["RObject"]:
        """The elements of a VEC."""
        return [RObject(node, self._encoding) for node in self._node.value]


def parse_rds(path: str | os.PathLike[str]) -> RObject:
    """The object in a file that R's ``saveRDS()`` wrote. No R code in it is run."""
    parser = optional("rdata.parser", "Reading an .rds file", "files")
    data = Path(path).read_bytes()
    try:
        with warnings.catch_warnings(
            action="error", category=UserWarning
        ):  # its way to report save()'s format
            parsed = parser.parse_data(data, extension=".rds")
    except Exception as error:  # rdata has no one class for a file that it cannot parse
        raise InputError(
            f"Cannot read {os.fspath(path)}: it must be a complete file from R's saveRDS(), not save(), and hold "
            f"only data. {FOREST_ADVICE}"
        ) from error
    # R in the C locale records ASCII as its encoding, whatever bytes it holds.
    encoding = parsed.extra.encoding
    return RObject(parsed.object, "utf-8" if encoding in (None, "ANSI_X3.4-1968", "US-ASCII") else encoding)
