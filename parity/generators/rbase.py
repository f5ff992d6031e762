"""Cases for R's factor(): the order of its levels."""

import string
from dataclasses import replace

from parity.case import BASE, Case, case
from parity.generators.draw import Draw, Subject
from parity.values import Factor, Num, Text

_ALPHABETS = (
    "aAbBzZ",
    string.ascii_letters + string.digits + " _-.",
    string.punctuation + "aB1 ",
    "aAáÀäåæcçeÉèêñnoÖøßsüzŽłıİ",  # noqa: RUF001
    "aZαΒγаБвёя松杉あア🌲",  # noqa: RUF001
)


def _factor(draw: Draw) -> Case:
    labels: Num | Text | Factor
    if draw.shape in ("infinite", "tied", "zeros"):
        labels = Num((draw.numbers()[1].values * 4).round().clip(-9999, 9999) / 4 + 0.0)
    elif draw.shape in ("forest", "rare", "one-class"):
        labels = replace(draw.classes()[0], ordered=draw.chance(0.5))
    else:
        alphabet = draw.pick(*_ALPHABETS)
        words = ["".join(draw.pick(*alphabet) for _ in range(draw.integer(1, 4))) for _ in range(8)]
        pool = [*words, *draw.levels(4), *([None] if draw.has("missing") else [])]
        labels = Text(tuple(draw.pick(*pool) for _ in range(draw.rows)))
    options = draw.options(ordered=draw.chance(0.5))
    if isinstance(labels, Text) and draw.shape == "unused":
        present = list(dict.fromkeys(x for x in labels.values if x is not None))
        options["levels"] = Text((*draw.some(present, 3), "never seen"))
    return case(BASE, "factor", labels, **options)


def subjects() -> list[Subject]:
    return [Subject("factor", BASE, "factor", _factor, share=2, recorded=70)]
