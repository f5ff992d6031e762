"""``help()`` explains every argument and the result, and what it says of them holds."""

import doctest
import inspect
import pydoc
import re
import subprocess
import sys
import warnings
from collections.abc import Mapping

import pandas as pd
import pytest
from numpydoc.docscrape import NumpyDocString

import parity
import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS
from rfmetrics.docstrings import documented
from rfmetrics.docstrings.glossary import TOPICS
from rfmetrics.prediction import estimator_classes

PUBLIC = {name: getattr(module, name) for module in (rf, ys, parity) for name in module.__all__}
FUNCTIONS = {name: x for name, x in PUBLIC.items() if inspect.isfunction(x)}
# The others are exceptions, and a dict.
CONSTRUCTORS = {"ConfMat": ys.ConfMat, "Record": rf.Record, "Surv": ys.Surv}
CLASSES = [
    *filter(inspect.isclass, PUBLIC.values()),
    *(x for name, x in vars(estimator_classes).items() if name.startswith("Forest")),
    type(rf.scorer(ys.rmse)),
]
METHODS = {
    f"{cls.__name__}.{name}": method
    for cls in CLASSES
    for name, method in inspect.getmembers(cls, inspect.isfunction)
    if method.__module__.startswith("rfmetrics") and (name == "__call__" or not name.startswith("_"))
}
F2 = ys.metric_tweak("f2", ys.f_meas, beta=2)
MADE = {
    **{f"set of {m.name}": ys.metric_set(m.function) for m in METRICS.values() if not m.why_not("number")},
    "classes and probabilities": ys.metric_set(ys.kap, ys.sens, ys.roc_auc, rf.get_brier_error),
    "survival": ys.metric_set(ys.brier_survival, ys.concordance_survival, ys.royston_survival),
    "tweak": F2,
    "fairness": ys.equalized_odds("sex"),
    "groupwise": ys.new_groupwise_metric(ys.f_meas, "gap", max)("sex"),
    "own": ys.new_numeric_metric(lambda truth, estimate, power=2: 0, "zero", name="own"),
    "with intervals": rf.bootstrap(ys.metric_set(ys.rmse, ys.huber_loss)),
    "comparison": rf.compare(ys.roc_auc),
    "by class": rf.per_class(ys.metric_set(ys.recall, ys.roc_auc)),
}
EVERYTHING = FUNCTIONS | CONSTRUCTORS | METHODS | MADE
# Their results are named after the user's classes, responses or objects, or are too many to list.
NAMED_FREELY = "_mv_|read_|error_matrix|get_confusion|get_quantile$|extract_|_optimize|^predict|from_sklearn"


def parsed(thing):
    with warnings.catch_warnings(action="error"):  # as of a short underline, or an unknown section
        return NumpyDocString(inspect.getdoc(thing))


def entry(thing, name):
    doc = parsed(thing)
    (found,) = (p for p in doc["Parameters"] + doc["Other Parameters"] if p.name == name)
    return f"{found.type}: {' '.join(found.desc)}"


def faults(thing):
    doc, found = parsed(thing), []
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    taken = [stars.get(p.kind, "") + p.name for p in inspect.signature(thing).parameters.values()]
    if (listed := [p.name for p in doc["Parameters"]]) != [name for name in taken if name != "self"]:
        found.append(f"documents {listed}")
    found += [f"{p.name} is bare" for p in doc["Parameters"] if not p.desc or not (p.type or "*" in p.name)]
    if not inspect.isclass(thing) and not (doc["Returns"] and all(p.desc for p in doc["Returns"])):
        found.append("no Returns")
    return found


@pytest.mark.parametrize("name", EVERYTHING)
def test_help_explains_exactly_the_signature_and_the_result(name):
    assert faults(EVERYTHING[name]) == []


@pytest.mark.parametrize(
    ("docstring", "fault"),
    [
        ("Do.\n\nReturns\n-------\nint\n    One.\n", "documents ['level']"),
        ("Do.\n\nParameters\n----------\nnovel : int\n    New.\n", "no Returns"),
        (
            "Do.\n\nParameters\n----------\nnovel\n    New.\n\nReturns\n-------\nint\n    One.\n",
            "novel is bare",
        ),
    ],
)
def test_that_check_can_fail(docstring, fault):
    def function(novel, level): ...

    function.__doc__ = docstring
    assert faults(documented(function)) == [fault]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_no_written_entry_is_for_an_argument_that_is_gone(name):
    """Composing would drop it silently."""
    source = inspect.getsource(FUNCTIONS[name]).partition("    ----------\n")[2].partition("\n\n")[0]
    written = re.findall(r"(?m)^    \**(\w+)(?: : .*)?$", source)
    assert set(written) <= set(inspect.signature(FUNCTIONS[name]).parameters)


def test_all_of_the_glossary_is_shown_somewhere():
    shown = "\n".join(thing.__doc__ or "" for thing in EVERYTHING.values())
    lines = {line for text in TOPICS.values() for line in text.splitlines() if line.startswith(" ")}
    assert [line for line in lines if line not in shown] == []


@pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")
@pytest.mark.parametrize("name", [name for name in PUBLIC if ">>> " in (PUBLIC[name].__doc__ or "")])
def test_an_example_runs_on_its_own_and_its_result_is_as_described(name, monkeypatch, request):
    thing, results = PUBLIC[name], []
    doc = parsed(thing)

    def recording(*given, **named):
        results.append(thing(*given, **named))
        return results[-1]

    monkeypatch.chdir(request.config.rootpath)
    monkeypatch.setattr(rf if name in rf.__all__ else ys, name, recording)
    namespace = {}
    for example in doctest.DocTestParser().get_examples("\n".join(doc["Examples"])):
        exec(example.source, namespace)  # pytest compares the output, but with the module's names in scope
    assert results
    if inspect.isclass(thing):
        return
    (described,), result = doc["Returns"], results[-1]
    for type in pd.DataFrame, float, rf.Record:
        assert not isinstance(result, type) or type.__name__ in described.type or name == "read_rds"
    if isinstance(result, pd.DataFrame | Mapping) and not re.search(NAMED_FREELY, name):
        assert [key for key in result if f"``{key}``" not in " ".join(described.desc)] == []


@pytest.mark.parametrize("name", [m.name for m in METRICS.values() if "estimator" in m.options and m.vector])
def test_the_estimators_listed_are_those_taken_and_the_default_is_named(name):
    metric, text = METRICS[name], entry(FUNCTIONS[name], "estimator")
    two, four = ("Class1", slice("VF", "L")) if metric.kind.takes_columns else ("predicted", "pred")
    taken = set()
    for estimator in "binary", "macro", "macro_weighted", "micro", "hand_till":
        given = (ys.two_class_example, "truth", two) if estimator == "binary" else (ys.hpc_cv, "obs", four)
        try:
            taken.add(metric.function(*given, estimator=estimator)[".estimator"][0])
        except rf.InputError:
            continue
    assert set(re.findall(r'"(\w+)"', text.partition(":")[0])) == taken
    default = metric.function(ys.hpc_cv, "obs", four)[".estimator"][0]
    assert f'"{default}", the default for more' in text or f'For more it is "{default}"' in text


def test_an_argument_is_described_for_its_kind_and_form():
    assert entry(ys.sens, "truth").startswith("column name: The observed classes")
    assert entry(ys.rmse_vec, "truth") == "array-like: The observed numbers."
    assert "follow-up time" in entry(ys.concordance_survival_vec, "truth")
    assert "even if there are two" in entry(ys.roc_aunu_vec, "estimate")
    assert "row twice" in entry(ys.mae, "case_weights")
    assert "row twice" not in entry(ys.ccc, "case_weights")
    assert entry(ys.weighted_interval_score_vec, "na_rm").startswith("bool, default False")
    assert 'Range: 0 to 200. Direction: "minimize"' in ys.smape_vec.__doc__


@pytest.mark.parametrize("name", MADE)
def test_help_of_a_made_metric_is_its_own_and_lists_its_options(name):
    made = MADE[name]
    metrics, doc = getattr(made, "metric_set", made).metrics, parsed(made)
    free = {option for metric in metrics for option in metric.options if option not in metric.presets}
    assert free <= {p.name for p in doc["Parameters"] + doc["Other Parameters"]}
    shown = pydoc.render_doc(made)
    assert all(f"- ``{metric.name}``" in shown for metric in metrics)


def test_a_set_says_which_member_a_description_is_for():
    text = entry(MADE["classes and probabilities"], "estimator")
    assert re.search(r'For sens: .*"micro".*For roc_auc: .*"hand_till"', text)


def test_a_tweak_shows_what_it_fixes_and_does_not_offer_it():
    assert "``beta=2``" in F2.__doc__
    assert "beta" not in [p.name for p in parsed(F2)["Other Parameters"]]


def test_all_works_without_docstrings():
    code = """
import rfmetrics as rf, rfmetrics.yardstick as ys
made = rf.bootstrap(ys.metric_set(ys.mae), seed=1)
print(made(ys.solubility_test, "solubility", "prediction").shape, made.__doc__, rf.get_auc.__doc__, ys.sens_vec.__doc__)
"""
    assert (
        subprocess.check_output([sys.executable, "-OO", "-c", code], text=True) == "(1, 7) None None None\n"
    )
