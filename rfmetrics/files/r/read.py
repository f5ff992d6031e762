"""R's files, with no R installed."""

from __future__ import annotations

import os
from typing import Any

from rfmetrics.docstrings import documented
from rfmetrics.files.r.convert import convert
from rfmetrics.files.r.parser import naming, parse
from rfmetrics.rbase.conditions import InputError


@documented
def read_rds(path: str | os.PathLike[str]) -> Any:
    """The object that R's ``saveRDS()`` wrote to a file. Mirrors ``readRDS()``.

    NA stays apart from NaN. A grouped tibble is scored by its groups. Functions, environments, calls and S4
    objects become placeholders, and no R code is run.

    Returns
    -------
    object
        A DataFrame for a data frame or a matrix with column names; a `Forest` for an rfsrc object; a dict that
        also has `r_class` and `attributes` for any other named list; a Categorical for a factor; a Series for a
        named vector; an array for any other.

    >>> rf.read_rds("docs/data/forest.rds")["yvar"].categories.tolist()
    ['setosa', 'versicolor', 'virginica']
    """
    node, is_workspace = parse(path)
    with naming(path):
        if is_workspace:
            raise InputError("it is a workspace from save(), not a file from saveRDS(). Use rf.read_rdata().")
        return convert(node)


@documented
def read_rdata(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The objects that R's ``save()`` or ``save.image()`` wrote to a file. Mirrors ``load()``.

    Returns
    -------
    dict
        Under its name in R, what `read_rds` would make of each object.

    >>> list(rf.read_rdata("docs/data/session.RData"))
    ['folds', 'fit']
    """
    node, is_workspace = parse(path)
    with naming(path):
        if not is_workspace:
            raise InputError(
                "it is one object from saveRDS(), not a workspace from save(). Use rf.read_rds()."
            )
        return {name: convert(x) for name, x in zip(node.get("names").labels(), node.members(), strict=False)}
