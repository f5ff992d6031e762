"""A page for each public name, which autodoc fills, and the tables that lead to those pages."""

import inspect
import shutil
from pathlib import Path

import numpy as np

import rfmetrics as rf
from parity.report import table
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS
from rfmetrics.engine.metric import Metric
from rfmetrics.engine.plan import prepare
from rfmetrics.yardstick.datasets import DATASETS

PUBLIC = {
    name: module
    for module in (rf, ys)
    for name in sorted(module.__all__, key=str.lower)
    if name not in ("NA", "yardstick")
}
# These give a result for each row or each distinct score, so they have no summary to merge.
ROW_BY_ROW = {"get_bayes_rule", "get_pr_curve", "gain_curve", "lift_curve", "pr_curve", "roc_curve"}
UNLESS = {"mase": "mae_train", "roc_curve": "thresholds"}


def needs_all_rows(metric: Metric) -> bool:
    """With its default options."""
    if metric.kind.read.labelled is None or metric.name in ROW_BY_ROW:
        return True
    if metric.formula is None:
        return False
    classes = 2 if metric.two_classes else 3
    labels = rf.factor(range(classes), ordered=True)
    truth = np.arange(classes) if metric.kind.name == "numeric" else labels
    scores = np.eye(classes)[0] if metric.two_classes else np.eye(classes)
    data = metric.kind.read(truth, scores if metric.kind.takes_columns else truth)
    return any(request.needs_rows for request in prepare(metric, data, metric.options).requests)


def link(name: str) -> str:
    module = PUBLIC[name]
    return f"{{py:obj}}`{'rf' if module is rf else 'ys'}.{name} <{module.__name__}.{name}>`"


def _row(metric: Metric) -> tuple[str, ...]:
    limits = " to ".join(f"{end:.4g}" for end in metric.range or ()).replace("inf", "∞")
    refused = f"with `{UNLESS[metric.name]}`" if metric.name in UNLESS else "no"
    dask = refused if needs_all_rows(metric) else "yes"
    return link(metric.name), metric.kind.description, metric.direction or "", limits, dask


def metrics() -> str:
    packages: dict[str, list[Metric]] = {}
    for metric in sorted(METRICS.values(), key=lambda m: (m.package.lower(), m.kind.name, m.name)):
        packages.setdefault(metric.package, []).append(metric)
    return "\n".join(
        f"### {package}\n\n" + table(("Function", "Input", "Direction", "Range", "Dask"), map(_row, members))
        for package, members in packages.items()
    )


def _opening(name: str) -> str:
    """The docstring's first sentence. MyST reads double backticks as reStructuredText does."""
    paragraph = inspect.getdoc(getattr(PUBLIC[name], name)).partition("\n\n")[0]
    return " ".join(paragraph.split()).partition(". ")[0].removesuffix(".")


def other_names() -> str:
    names = [name for name in PUBLIC if name.removesuffix("_vec") not in METRICS]
    return table(("Name", "Summary"), [(link(name), _opening(name)) for name in names])


def data_sets() -> str:
    frames = {name: getattr(ys, name) for name in sorted(DATASETS)}
    rows = [(f"`ys.{name}`", f"{len(x):,}", ", ".join(f"`{c}`" for c in x)) for name, x in frames.items()]
    return table(("Data set", "Rows", "Columns"), rows)


def page(name: str) -> str:
    """A frame form shares its page with its vector form."""
    module = PUBLIC[name]
    parts = [f":orphan:\n\n{name}\n{'=' * len(name)}\n\n.. currentmodule:: {module.__name__}\n"]
    for form in filter(PUBLIC.__contains__, (name, f"{name}_vec")):
        is_class = inspect.isclass(getattr(module, form))
        parts.append(f".. autoclass:: {form}\n   :members:\n" if is_class else f".. autofunction:: {form}\n")
    return "\n".join(parts)


def write_pages(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name in PUBLIC:
        if not name.endswith("_vec"):
            (folder / f"{name}.rst").write_text(page(name), "utf-8")
