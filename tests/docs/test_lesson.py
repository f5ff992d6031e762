"""The lesson runs, and its Python gives the numbers that it shows from R. tests/live holds those to R."""

import re
from itertools import pairwise

import nbformat
import pytest
from nbclient import NotebookClient

from tests.docs.pages import LESSON, ROOT

NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")


@pytest.fixture(scope="module")
def cells():
    notebook = nbformat.read(LESSON, 4)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MPLBACKEND")  # so that plots are shown in the notebook, as for a student
        NotebookClient(notebook, resources={"metadata": {"path": ROOT}}).execute()
    return notebook.cells


def printed(cell):
    return "".join(x.get("text") or x.data["text/plain"] for x in cell.outputs)


def numbers(text):
    return [float(x) for x in NUMBER.findall(text)]


def test_python_gives_the_numbers_that_r_printed_above_it(cells):
    compared = 0
    for text, code in pairwise(cells):
        if in_r := " ".join(re.findall(r"^#>(?: \[1\])?(.*)", text.source, re.MULTILINE)):
            assert numbers(printed(code)) == numbers(in_r), code.source
            compared += 1
    assert compared >= 4


def test_both_curves_are_drawn_and_nothing_warns(cells):
    outputs = [output for cell in cells for output in cell.get("outputs", ())]
    assert sum("image/png" in output.get("data", ()) for output in outputs) == 2
    assert not [output.text for output in outputs if output.get("name") == "stderr"]


def test_the_file_holds_no_output_that_could_go_stale():
    assert not any(cell.get("outputs") for cell in nbformat.read(LESSON, 4).cells)
