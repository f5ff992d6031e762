"""R's files, with no R installed."""

import os
from typing import Any

from rfmetrics.files.r.convert import convert
from rfmetrics.files.r.parser import naming, parse
from rfmetrics.rbase.conditions import InputError


def read_rds(path: str | os.PathLike[str]) -> Any:
    """The object that R's ``saveRDS()`` wrote to the file at `path`. Mirrors ``readRDS()``.

    A data frame, or a matrix with column names, becomes a DataFrame; a named list, such as a whole rfsrc object,
    a dict that also has `r_class` and `attributes`; a factor a Categorical with R's levels; a named vector a
    Series; any other vector an array. NA stays apart from NaN. A grouped tibble is scored by its groups.
    Functions, environments, calls and S4 objects become placeholders, and no R code is run.

    >>> read_rds("docs/data/forest.rds")["yvar"].categories.tolist()
    ['setosa', 'versicolor', 'virginica']
    """
    node, is_workspace = parse(path)
    with naming(path):
        if is_workspace:
            raise InputError("it is a workspace from save(), not a file from saveRDS(). Use rf.read_rdata().")
        return convert(node)


def read_rdata(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The objects that R's ``save()`` or ``save.image()`` wrote to the file at `path`, by name. Mirrors ``load()``.

    Each is what `read_rds` would make of it.

    >>> list(read_rdata("docs/data/session.RData"))
    ['folds', 'fit']
    """
    node, is_workspace = parse(path)
    with naming(path):
        if not is_workspace:
            raise InputError(
                "it is one object from saveRDS(), not a workspace from save(). Use rf.read_rds()."
            )
        return {name: convert(x) for name, x in zip(node.get("names").labels(), node.members(), strict=False)}
