"""Each name that the R packages export, with ours or the reason that we have none."""

import re

from docs.sphinxext.reference import PUBLIC, link
from parity.case import MODULES, NPEL, RFSRC, YARDSTICK
from parity.exports import MIRRORED, exports_of
from parity.ours import python_name
from parity.report import table
from rfmetrics.catalog import METRICS

#: S3 methods, which the naming rule does not cover.
METHODS = {
    "get.tree.rfsrc": "get_tree",
    "predict.rfsrc": "predict",
    "print.rfsrc": "Forest",
    "print.imbalanced.performance": "get_imbalanced_performance",
}
#: In the manual of randomForestSRC 3.9.0, but neither in the build that we record nor in the registry.
ON_PAPER = "get.pinball.error", "plotBrierAUC"
_CONSTRUCTORS = "`ys.new_numeric_metric` and its kin do that"
LEFT_OUT = {
    RFSRC: {
        r"(rfsrc(\.(anonymous|cart|fast))?|imbalanced|quantreg|tune|tune\.nodesize)(\.rfsrc)?": (
            "They grow forests. Grow in R, and open the result with `rf.read_rds`"
        ),
        r"(holdout\.vimp|vimp|max\.subtree|partial)(\.rfsrc)?": (
            "They study a forest's variables. `rf.get_mv_vimp` and `rf.get_partial_plot_data` read what R computed, "
            "and `rf.as_estimator` opens a forest to scikit-learn's tools"
        ),
        r"(extract\.|print\.)?(subsample|bootsample)(\.rfsrc)?": "They serve forests regrown on subsamples",
        r".*impute.*|sid.*": "They serve imputation and clustering, which grow forests",
        r"plot\..*": "They draw R's diagnostics of a forest, and return no score",
        r"fast\..*": "They use a file format of their own. Save with `saveRDS()`",
        r"lsos|rfsrc\.news": "They serve the R session",
    },
    YARDSTICK: {
        r".*_summarizer|dots_to_estimate|metric_vec_template": (
            f"They select columns and groups for a new metric: {_CONSTRUCTORS}"
        ),
        r"check_.*": f"They check a new metric's input: {_CONSTRUCTORS}",
        r"(finalize|validate)_estimator.*|get_weights": f"They settle its estimator: {_CONSTRUCTORS}",
        r"yardstick_.*_missing": f"They handle its missing values: {_CONSTRUCTORS}",
    },
    NPEL: {
        r"\.?build.*|generateModels|get[A-Z].*|model[A-Z].*|modelsValid|validate|wrapAccs.*|npelVI.*|impute|nnErrMap": (
            "They fit NPEL's models, or work on them. Pass a model's predictions to `rf.classAcc`"
        ),
        r".*Tile.*|extractPoints": "They read, write or draw rasters. Use rasterio or xarray",
        r"deg2rad|rad2deg|factorValues|.*Levels|fx2vars|isCat|isCont|prob2class": "They are utilities, not metrics",
    },
}


def ours(package: str) -> dict[str, str]:
    """Our name for each of R's that we have."""
    registered = {metric.r_name for metric in METRICS.values() if metric.package == package}
    names = {*exports_of(package), *registered, *(ON_PAPER if package == RFSRC else ())}
    pairs = {name: METHODS.get(name, python_name(name)) for name in sorted(names, key=str.lower)}
    return {
        r: name for r, name in pairs.items() if name in PUBLIC and PUBLIC[name].__name__ == MODULES[package]
    }


def left_out(package: str) -> dict[str, list[str]]:
    """R's other names, by the reason."""
    reasons = LEFT_OUT[package]
    found: dict[str, list[str]] = {reason: [] for reason in reasons.values()}
    for name in sorted(exports_of(package).keys() - ours(package).keys(), key=str.lower):
        reason = next((reason for pattern, reason in reasons.items() if re.fullmatch(pattern, name)), None)
        if reason is None:
            raise LookupError(f"{package} exports {name}, which we lack. Give the reason in LEFT_OUT.")
        found[reason].append(name)
    return found


def tables() -> str:
    parts = []
    for package in MIRRORED:
        have = [(f"`{r}`" + " †" * (r not in exports_of(package)), link(x)) for r, x in ours(package).items()]
        lack = [(", ".join(f"`{x}`" for x in names), why) for why, names in left_out(package).items()]
        parts += [f"## {package}\n", table(("R", "Python"), have)]
        parts += [f"### Left out of {package}\n", table(("R", "Why"), lack)]
    return "\n".join(parts)
