"""The manual's pages, and the fenced blocks in them."""

import doctest
import json
import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
LESSON = ROOT / "docs" / "lesson.ipynb"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), LESSON]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FLAGS = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS


class Block(NamedTuple):
    language: str
    text: str
    line: int


def markdown(page):
    text = page.read_text("utf-8")
    if page.suffix != ".ipynb":
        return text
    return "\n\n".join(
        "".join(c["source"]) for c in json.loads(text)["cells"] if c["cell_type"] == "markdown"
    )


def blocks(page, *languages):
    text = markdown(page)
    return [
        Block(match[1], match[2], text.count("\n", 0, match.start()) + 1)
        for match in FENCE.finditer(text)
        if match[1] in languages
    ]


def pages_with(*languages):
    return [page for page in PAGES if blocks(page, *languages)]


def mismatch(place, shown, printed):
    """A report if the output differs from what the page shows, where `...` stands for anything."""
    if doctest.OutputChecker().check_output(shown.strip(), printed.strip(), FLAGS):
        return ""
    return f"{place}\nThe page shows:\n{shown}\nThe output is:\n{printed}\n"
