"""Every kind of mistake in a call, in the order they are repaired.

A repair changes only what could never have worked, and only into what gives the number that was meant.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from rfmetrics.advice import forms, keywords, metric_arguments
from rfmetrics.advice.attempt import Attempt, attempt_of

_REPAIRS = (
    metric_arguments.models,
    metric_arguments.not_metrics,
    metric_arguments.two_calls,
    metric_arguments.grouped_matrices,
    keywords.other_measures,
    keywords.averages,
    keywords.renamed,
    keywords.values,
    metric_arguments.options_alone,
    forms.r_syntax,
    forms.form,
    forms.values_for_names,
    forms.outcomes,
    forms.classes_in_a_set,
    forms.one_probability,
    forms.scores_for_classes,
    keywords.unnamed_option,
)


def repaired(attempt: Attempt) -> Attempt:
    for repair in _REPAIRS:
        with suppress(Exception):  # the arguments may be anything, and the user's own error must stand
            attempt = repair(attempt) if attempt.exact else attempt
    return attempt


def advise(
    error: Exception, function: Callable[..., object], args: Sequence[object], named: Mapping[str, object]
) -> None:
    """Reword the error of a call, if any repair applies."""
    if (attempt := repaired(attempt_of(function, args, named))).reasons:
        error.args = (attempt.message(str(error)),)
