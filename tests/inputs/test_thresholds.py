"""No size at which the library changes its way escapes the tests that run with small blocks."""

import ast
from importlib import import_module
from pathlib import Path

import rfmetrics as rf
from tests.core.support import THRESHOLDS

ROOT = Path(rf.__file__).parent
# R's files have a reader of their own, whose tests patch its sizes.
FILES = [
    path
    for package in ("containers", "inputs", "engine", "summaries", "distributed", "inference", "files")
    for path in (ROOT / package).glob("[a-z]*.py")
]
NOT_THRESHOLDS = {
    "files.rows.LONGEST_ROW": "a stated limit",
    "inference.frequencies._MOST_CASES": "a stated limit",
    "inference.replicates._NUMBERS_PER_BATCH": "it fixes what a seed gives",
    "inference.samples._MOST_TABLE_CELLS": "it fixes what a seed gives",
    "summaries.sorting._MAGNITUDE": "a mask",
}


def large_constants(path):
    module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
    values = vars(import_module(f"rfmetrics.{module}"))
    for statement in ast.parse(path.read_text("utf-8")).body:
        for node in ast.walk(statement) if isinstance(statement, ast.Assign | ast.AnnAssign) else ():
            is_named = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            if is_named and type(values.get(node.id)) is int and values[node.id] > 32:
                yield f"{module}.{node.id}"


def test_every_large_constant_is_patched_or_a_limit():
    found = {name for path in FILES for name in large_constants(path) if ".MOST_" not in name}
    assert found - THRESHOLDS.keys() == NOT_THRESHOLDS.keys()


def test_no_comparison_or_slice_has_a_large_size_without_a_name():
    unnamed = [
        f"{path.name}:{node.lineno}"
        for path in FILES
        for place in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(place, ast.Compare | ast.Slice)
        for node in ast.walk(place)
        if isinstance(node, ast.Constant) and type(node.value) is int and node.value > 128
    ]
    assert not unnamed
