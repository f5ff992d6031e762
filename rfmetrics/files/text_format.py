"""How a text file is written."""

from dataclasses import dataclass

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
UTF_8 = "utf-8"


@dataclass(frozen=True)
class TextFormat:
    """None leaves it to the file; `na` then stands for R's NA."""

    separator: str | None = None
    decimal: str | None = None
    na: tuple[str, ...] | None = None
    encoding: str = UTF_8
