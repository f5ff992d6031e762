"""What the site adds to the Markdown: paired tabs, and the parts that come from the code.

A line such as ``<!-- site: metrics -->``, which a repository's page hides, stands for one of `PARTS`.
"""

import re
from pathlib import Path

from sphinx.application import Sphinx

from docs.sphinxext import commands, r_index, reference

DOCS = Path(__file__).resolve().parents[1]
MARKER = re.compile(r"^<!-- site: ([\w-]+) -->$", re.MULTILINE)
_BODY = r"(?:(?!```).*\n)*```"
PAIR = re.compile(rf"^(```r\n{_BODY})\n\n(```pycon\n{_BODY})$", re.MULTILINE)
TABS = """\
::::{tab-set}
:sync-group: language

:::{tab-item} R
:sync: r

\\1
:::

:::{tab-item} Python
:sync: python
:selected:

\\2
:::
::::"""


def readme() -> str:
    return (DOCS.parent / "README.md").read_text("utf-8").replace("](docs/", "](")


PARTS = {
    "readme": readme,
    "metrics": reference.metrics,
    "other-names": reference.other_names,
    "data-sets": reference.data_sets,
    "r-index": r_index.tables,
    "options": commands.options,
}


def expanded(text: str) -> str:
    text = MARKER.sub(lambda marker: PARTS[marker[1]](), text)
    return PAIR.sub(TABS, text).replace("\n<BLANKLINE>\n", "\n\n")


def _expand(app: Sphinx, page: str, source: list[str]) -> None:
    if app.env.doc2path(page).suffix == ".md":
        source[0] = expanded(source[0])


def _keep_bars(app: Sphinx, what: str, name: str, obj: object, options: object, lines: list[str]) -> None:
    """A docstring's |x| is an absolute value, which reStructuredText would take for a substitution."""
    text, prompt, examples = "\n".join(lines).partition(">>>")
    text = re.sub(
        r"``.+?``|`.+?`|\|", lambda found: "\\|" if found[0] == "|" else found[0], text, flags=re.DOTALL
    )
    lines[:] = (text + prompt + examples).split("\n")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", lambda app: reference.write_pages(Path(app.srcdir) / "api"))
    app.connect("source-read", _expand)
    app.connect("autodoc-process-docstring", _keep_bars)
    return {"parallel_read_safe": True}
