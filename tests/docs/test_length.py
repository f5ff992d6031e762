"""The manual stays short, and what is left out of the count is there to be looked up."""

import re

import pytest

from tests.docs.pages import FENCE, PAGES, markdown

LIMIT = 12_000
LOOK_UP = {
    "functions.md": "the reference",
    "r-index.md": "each R name",
    "ledger.md": "every difference from R",
    "parity.md": "the parity report",
    "speed-results.md": "the full speed tables",
    "commands.md": "the commands' options and file formats",
    "rules.md": "rules and limits of input",
    "methods.md": "rules and limits of each method",
}
#: A heading, a table's row, or an item of a list with its further lines.
STRUCTURED = re.compile(r"^(#+ |\||- |  ).*$", re.MULTILINE)


def test_the_pages_that_people_read_are_under_the_limit():
    """As `wc -w` counts them: code, and the notebook's JSON, included."""
    words = {page.name: len(page.read_text("utf-8").split()) for page in PAGES if page.name not in LOOK_UP}
    assert sum(words.values()) < LIMIT, words


@pytest.mark.parametrize("page", [page for page in PAGES if page.name in LOOK_UP], ids=lambda page: page.name)
def test_a_look_up_page_is_tables_and_lists(page):
    prose = STRUCTURED.sub("", FENCE.sub("", markdown(page)))
    assert len(prose.split()) < 400
