"""What scikit-learn does to `y` on its way to a scorer."""

from rfmetrics.inputs.labels import Labels, as_labels
from rfmetrics.inputs.levels import listed_levels
from rfmetrics.rbase.conditions import InputError


def recoding(model: object) -> str | None:
    """If `model` is a stand-in that an estimator scores on its own codes for `y`: the cause and the fix."""
    name = type(model).__name__
    if name == "_IdentityClassifier":
        cause = "RidgeClassifierCV recodes `y` when it has no `cv`. Give it one, such as cv=5."
        if len(getattr(model, "classes_", ())) < 2:
            raise InputError(f"Two classes reach the scorer as one: {cause}")
        return cause
    # The stand-in is never fitted, and `multi_class` went in the release that stopped recoding.
    if name == "LogisticRegression" and hasattr(model, "multi_class") and not hasattr(model, "n_iter_"):
        return (
            "LogisticRegressionCV recodes `y` before scikit-learn 1.8. Upgrade, or tune C with GridSearchCV."
        )
    return None


def anonymous(truth: Labels) -> Labels:
    """Plain text for codes, so that no metric takes them for the user's labels or finds an order in them."""
    names = [f"code {code}" for code in range(len(truth.levels.names))]
    return Labels(truth.codes, as_labels(names, "y").levels)


def lost_position(truth: Labels, event: object) -> str | None:
    """If `event` is a place among levels that `y` no longer has, or never had: the cause and the fix."""
    if truth.levels.declared or event not in ("first", "second") or event in truth.levels.names:
        return None
    return (
        f"`event_level` is {event!r} and `y` has plain labels, as RFECV and others make of a factor. "
        "Give the event's own label as `event_level`."
    )


def with_two_levels(truth: Labels, event: object) -> Labels:
    """A small fold of plain labels may show one class only. The other is then the event, or needs no name."""
    levels = truth.levels
    if levels.declared or len(levels.names) != 1:
        return truth
    other = event if event is not None and levels.find(event) < 0 else f"not {levels.names[0]}"
    return Labels(truth.codes, listed_levels([*levels.values, other], "y", levels.order))
