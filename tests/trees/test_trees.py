"""get_tree and get_partial_plot_data on forests.rds, which tests/live/trees.R wrote."""

import copy
import pickle
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rfmetrics as rf
from rfmetrics.rfsrc.nodes import decode
from tests.trees.agreement import CHECKS, leaves_of

SAVED = rf.read_rds(Path(__file__).with_name("forests.rds"))
FORESTS = {name: saved["o"] for name, saved in SAVED.items()}
EFFECTS = {name: saved["partials"][0]["p"] for name, saved in SAVED.items() if saved["partials"]}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("check", CHECKS)
def test_the_forest_agrees_with_r(check, name):
    check(SAVED[name])


def by_hand(splits, levels=("a", "b", "c"), words=(5,)):
    """One tree with a row in each leaf. A split is 1 for the number x, 2 for the factor f, or 0 for a leaf."""
    splits = np.array(splits)
    count, width = int(np.sum(splits == 0)), -(-len(levels) // 32)
    nodes = {"treeID": 1, "nodeID": np.cumsum(splits == 0).clip(1), "parmID": splits, "contPT": 0.5}
    rows, ones = np.arange(count) + 1, np.ones(count)
    return {
        "nativeArray": pd.DataFrame({**nodes, "mwcpSZ": (splits == 2) * width}),
        "nativeFactorArray": {"mwcpPT": np.array(words)},
        "nativeArrayTNDS": {"tnREGR": rows / 3, "tnIMBR": rows, "tnICNT": ones},
        "xvar.factor": {"factor": ["f"], "levels": [levels]},
        "leafCount": [count],
        "n": [count],
        "family": "regr",
        "xvar.names": ["x", "f"],
        "yvar.names": "y",
    }


def test_it_prints_as_a_tree_and_is_a_table():
    tree = rf.get_tree(by_hand([1, 2, 0, 0, 0]), 1)
    assert repr(tree).splitlines() == [
        "root  n=3",
        "|-- x <= 0.5  n=2",
        "|   |-- f in {a, c}  n=1  -> 0.3333",
        "|   `-- f not in {a, c}  n=1  -> 0.6667",
        "`-- x > 0.5  n=1  -> 1",
    ]
    assert tree.parent.tolist() == [pd.NA, 1, 2, 2, 1]
    assert str(tree) == repr(tree) == repr(pickle.loads(pickle.dumps(tree)))
    assert type(tree.head(2)) is pd.DataFrame
    del tree["rule"]
    assert "parent" in repr(tree)


def test_a_tree_without_splits():
    assert repr(rf.get_tree(by_hand([0]), 1)) == "root  n=1  -> 0.3333"


def test_a_deep_tree_is_cut_short_at_the_prompt_only():
    tree = rf.get_tree(by_hand([1, 0] * 1500 + [0]), 1)
    assert (tree.depth.max(), str(tree).count("\n"), repr(tree).count("\n")) == (1500, 3000, 100)


def test_labels_stay_text():
    tree = rf.get_tree(by_hand([2, 0, 0], ("<b>", "x", "\n\x1b[0m")), 1)
    assert "<b>" not in tree._repr_html_()
    assert r"f in {<b>, \n\x1b[0m}" in str(tree)


def test_the_32nd_level_alone_is_the_word_that_r_calls_na():
    forest = by_hand([2, 0, 0], [str(code) for code in range(1, 41)], [rf.NA, 2])
    assert rf.get_tree(forest, 1).levels[1] == ("32", "34")


def test_the_saved_forests_split_on_every_kind_of_predictor():
    rules = pd.concat(rf.get_tree(o, tree) for o in FORESTS.values() for tree in (1, 2)).rule
    for rule in (r"dose <= ", "smoker <= 0", "grade <= (?:low|mid)", "site in ", r"ward in .*w6[56]"):
        assert rules.str.match(rule).any(), rule


@given(st.recursive(st.just([0]), lambda side: st.tuples(side, side).map(lambda x: [1, *x[0], *x[1]])))
def test_children_are_those_of_a_recursive_reading(splits):
    right = [-1] * len(splits)

    def end_of(node):
        if splits[node] == 0:
            return node + 1
        right[node] = end_of(node + 1)
        return end_of(right[node])

    end_of(0)
    assert decode(by_hand(splits)).right.tolist() == right


@pytest.mark.parametrize("splits", [[0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 0, 1, 0], [1, 0], [3, 0, 0]])
def test_nodes_that_form_no_tree_are_refused(splits):
    with pytest.raises(rf.InputError, match="damaged"):
        rf.get_tree(by_hand(splits), 1)


@settings(max_examples=400)
@given(st.sampled_from(list(FORESTS)), st.booleans(), st.data())
def test_a_damaged_forest_gives_a_tree_or_a_refusal(name, ensemble, data):
    o = copy.deepcopy(FORESTS[name])
    forest = o["forest"]
    forest["nativeArray"] = dict(forest["nativeArray"])
    lists = "nativeArray", "nativeArrayTNDS", "nativeFactorArray", "xvar.factor", "yvar.factor", "event.info"
    parts = data.draw(st.sampled_from([forest, *(forest[x] for x in lists if forest.get(x))]))
    key = data.draw(st.sampled_from(list(parts)))
    if isinstance(parts[key], np.ndarray | pd.Series) and parts[key].dtype.kind in "if" and len(parts[key]):
        changed = np.array(parts[key], float)
        changed[data.draw(st.integers(0, len(changed) - 1))] = data.draw(
            st.sampled_from([-1, 0, 1, 2, 2.5, 7, 2**31, np.nan, np.inf])
        )
        parts[key] = data.draw(st.sampled_from([changed, changed, changed, changed[1:], None, "text"]))
    else:
        parts[key] = data.draw(st.sampled_from([None, [], np.zeros(2)]))
    try:
        tree = rf.get_tree(o, 2, ensemble=ensemble)
    except rf.InputError:
        return
    assert len(str(tree).splitlines()) == len(tree) == 2 * len(leaves_of(tree)) - 1


def test_the_ensemble_is_the_forests_mean_over_all_rows():
    o = FORESTS["anonymous"]
    leaves = leaves_of(rf.get_tree(o, 1, "rare", class_type="prob", ensemble=True))
    want = o["predicted.oob"].rare.groupby(o["membership"][:, 0])
    np.testing.assert_allclose(leaves.predicted, want.mean()[leaves.leaf])
    assert leaves.n.tolist() == want.size()[leaves.leaf].tolist()


def test_before_the_first_time_nothing_has_happened():
    for forest, kind, value in ("survival", "surv", 100), ("competing", "cif", 0):
        with pytest.warns(rf.DiffersFromR, match="^tree-early-time"):
            assert set(leaves_of(rf.get_tree(FORESTS[forest], 1, surv_type=kind, time=0)).predicted) == {
                value
            }


def test_a_prediction_has_the_trees_but_not_the_ensemble():
    grown, scored = (
        rf.read_rds(f"{Path(__file__).parents[2]}/docs/data/{x}.rds") for x in ("forest", "test")
    )
    assert rf.get_tree(scored, 3).equals(rf.get_tree(grown, 3))
    with pytest.raises(rf.InputError, match="grown forest"):
        rf.get_tree(scored, 3, ensemble=True)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("regression", {"tree_id": 0}, "`tree_id`.*from 1 to 2"),
        ("regression", {"show_plots": True}, "`show_plots`"),
        ("regression", {"do_trace": True}, "`do_trace`"),
        ("regression", {"time": 3}, "`time`"),
        ("regression", {"class_type": "prob"}, "`class_type`"),
        ("classes", {"target": "a"}, "`target`.*'prob'"),
        ("classes", {"class_type": "rfq"}, "two classes"),
        ("classes", {"class_type": "prob", "target": "z"}, "'b', 'c', 'a'"),
        ("survival", {"surv_type": "cif"}, "`surv_type`"),
        ("survival", {"time": 3}, "`time`.*'mort'"),
        ("competing", {"target": 3}, "`target`.*from 1 to 2"),
        ("mixed", {"m_target": "z"}, "`m_target`"),
        ("unsupervised", {"m_target": "y"}, "`m_target`"),
    ],
)
def test_an_argument_that_means_nothing_is_refused_by_name(name, options, message):
    with pytest.raises(rf.InputError, match=message):
        rf.get_tree(FORESTS[name], **{"tree_id": 1, **options})


def test_a_number_is_not_taken_for_a_place_where_it_names_another_class():
    o = copy.deepcopy(FORESTS["rfq"])
    o["forest"]["yvar.factor"]["levels"] = [["0", "1"]]
    with pytest.raises(rf.InputError, match="as text"):
        rf.get_tree(o, 1, 1, class_type="prob")


def test_other_objects_are_refused():
    with pytest.raises(rf.InputError, match="forest = TRUE"):
        rf.get_tree(EFFECTS["regression"], 1)
    with pytest.raises(rf.InputError, match=r"partial\(\)"):
        rf.get_partial_plot_data(FORESTS["regression"])
    with pytest.raises(rf.InputError, match="damaged"):
        rf.get_partial_plot_data({**EFFECTS["regression"], "partial.values": [1.0]})
    with pytest.raises(rf.InputError, match="`target`"):
        rf.get_partial_plot_data(EFFECTS["survival"], target=1)


def test_the_first_event_is_the_default_whichever_occurs_first():
    effects = EFFECTS["competing"]
    assert effects["event.info"]["event.type"].tolist() == [2, 1]
    with warnings.catch_warnings(action="error"):
        default = rf.get_partial_plot_data(effects)
        rf.get_partial_plot_data({**effects, "event.info": {"event.type": np.array([1, 2])}}, 1)
    with pytest.warns(rf.DiffersFromR, match="^partial-event-order"):
        assert rf.get_partial_plot_data(effects, 1) == default
    with pytest.raises(rf.InputError, match="status of an event: 1, 2"):
        rf.get_partial_plot_data(effects, 3)


@pytest.mark.parametrize("target", ["rare", 2])
def test_a_class_of_one_of_several_responses(target):
    effects = EFFECTS["mixed"]
    want = np.nanmean(np.asarray(effects["classOutput"]["two"])[:, 2], axis=0)
    np.testing.assert_allclose(rf.get_partial_plot_data(effects, target, "two").yhat, want)
