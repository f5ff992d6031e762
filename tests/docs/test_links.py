"""Links between pages lead somewhere."""

import re

import pytest

from tests.docs.pages import FENCE, PAGES, ROOT, markdown


def prose(page):
    return FENCE.sub("", markdown(page))


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each local link as its file and its anchor."""
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "code", prose(page)))
    parts = (target.partition("#") for target in targets if "://" not in target)
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in parts]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_has_its_target(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_the_readme_links_to_every_page():
    reached = {target for target, _ in links(PAGES[0])}
    reached |= {target for target, _ in links(ROOT / "docs" / "speed.md")}
    assert set(PAGES[1:]) - reached == {ROOT / "docs" / "index.md"}  # which is the README, on the site


def test_every_picture_is_on_a_page():
    assert set((ROOT / "docs" / "images").glob("*")) <= {
        target for page in PAGES for target, _ in links(page)
    }
