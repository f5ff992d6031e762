"""Redraw docs/images by running the examples: ``python -m docs.draw [PAGE ...]``.

A picture that directly follows a ``pycon`` block is the last figure which that block drew.
"""

import contextlib
import doctest
import re
import shutil
import sys
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parent
BLOCK = re.compile(r"^```pycon\n(.*?)^```\n(?:\n!\[[^\]]*\]\((images/[^)]+)\))?", re.MULTILINE | re.DOTALL)


def draw(page: Path) -> None:
    blocks, namespace = BLOCK.findall(page.read_text("utf-8")), {}
    if not any(picture for _, picture in blocks):
        return
    for text, picture in blocks:
        for example in doctest.DocTestParser().get_examples(text):
            if example.exc_msg is None:
                exec(example.source, namespace)
        if picture:
            plt.gcf().savefig(DOCS / picture, dpi=70, bbox_inches="tight", metadata={"Software": None})
        plt.close("all")


if __name__ == "__main__":
    plt.switch_backend("Agg")
    for page in [Path(name).resolve() for name in sys.argv[1:]] or sorted(DOCS.glob("*.md")):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            shutil.copytree(DOCS / "data", "docs/data")
            draw(page)
