"""Checks of a forest that tests/live/trees.R saved, against the answers that R saved with it."""

import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf
from rfmetrics.rfsrc.leaves import Leaves
from rfmetrics.rfsrc.nodes import decode


def arguments(asked):
    return {name.replace(".", "_"): value.tolist()[0] for name, value in dict(asked).items()}


def leaves_of(tree):
    return tree[tree.leaf.notna()]


def walk(tree, saved):
    """The leaf of each training row, by the table's columns alone."""
    x, forest = saved["x"], saved["o"]["forest"]
    levels = {name: np.array(own) for name, own, _ in decode(forest).predictors}
    reached, found = {1: np.ones(len(x), bool)}, np.zeros(len(x), int)
    for node in tree.itertuples():
        rows = reached[node.Index]
        if pd.notna(node.leaf):
            found[rows] = node.leaf
            continue
        values = x[node.variable].to_numpy()
        if node.levels is None:
            left = values <= node.cut
        else:
            left = np.isin(levels[node.variable][values.astype(int) - 1], node.levels)
        reached[node.left], reached[node.right] = rows & left, rows & ~left
    return found


def check_membership(saved):
    o = saved["o"]
    for place in range(min(o["membership"].shape[1], 8)):
        tree, membership = rf.get_tree(o, place + 1), o["membership"][:, place]
        np.testing.assert_array_equal(walk(tree, saved), membership)
        leaves, in_bag = leaves_of(tree), o["inbag"][:, place] > 0
        assert leaves.n.tolist() == [np.sum(membership[in_bag] == leaf) for leaf in leaves.leaf]
        assert tree.n[1] == in_bag.sum()


def check_predictions(saved):
    """The second tree's leaves against predict(get.tree = 2), to rounding."""
    o, second = saved["o"], saved["second"]

    def check(want, **options):
        predicted = leaves_of(rf.get_tree(o, 2, **options)).set_index("leaf").predicted
        np.testing.assert_allclose(predicted[o["membership"][:, 1]], want, rtol=1e-12, atol=1e-13)

    match o["family"][0]:
        case "unsupv":
            assert rf.get_tree(o, 2).predicted.isna().all()
        case "surv":
            check(second["predicted"])
            for at in (0, 2, -1):
                check(100 * second["survival"][:, at], surv_type="surv", time=o["time.interest"][at])
        case "surv-CR":
            for event in (0, 1):
                check(np.asarray(second["predicted"])[:, event], target=event + 1)
                for kind, at in (("cif", 2), ("cif", -1), ("chf", 2), ("chf", -1)):
                    time = o["time.interest"][at]
                    check(second[kind][:, at, event], surv_type=kind, time=time, target=event + 1)
        case _:
            outputs = {**(second.get("regrOutput") or {}), **(second.get("classOutput") or {})}
            for name in o["yvar.names"]:
                if np.ndim(want := outputs.get(name, second)["predicted"]) == 1:
                    check(want, m_target=name)
                    continue
                for level in want:
                    check(want[level], m_target=name, class_type="prob", target=level)


def votes(o, options, leaf):
    """Each class's support in a leaf of the second tree, to tell where R draws among equals."""
    name = options.get("m_target", o["yvar.names"][0])
    prob = (o.get("classOutput") or {}).get(name, o)[
        "predicted.oob" if options.get("oob", True) else "predicted"
    ]
    if not options.get("ensemble"):
        trees = (rf.get_tree(o, 2, level, name, class_type="prob") for level in prob)
        return pd.Series([tree.predicted[tree.leaf == leaf].item() for tree in trees], prob.columns)
    rows = prob[o["membership"][:, 1] == leaf]
    if options.get("class_type") == "rfq":
        share = np.mean((o["yvar"][name] if o["yvar"].ndim == 2 else o["yvar"]) == "rare")
        return pd.Series({"rare": (rows.rare >= share).sum(), "common": (rows.rare < share).sum()})
    return rows.idxmax(axis=1).value_counts()


def check_labels(saved):
    """get.tree() labels a leaf with its size, and its prediction to two decimals."""
    for answer in saved["trees"]:
        options = arguments(answer["asked"])
        leaves = leaves_of(rf.get_tree(saved["o"], 2, **options))
        for label, leaf in zip(answer["leaves"], leaves.itertuples(), strict=True):
            size, _, predicted = label.partition("\n")
            assert size == f"n={leaf.n}"
            if not isinstance(leaf.predicted, str):
                assert float(predicted or "nan") == pytest.approx(leaf.predicted, abs=0.005001, nan_ok=True)
            elif predicted != leaf.predicted:
                support = votes(saved["o"], options, leaf.leaf)
                assert support[predicted] == support[leaf.predicted] == support.max(), options


def check_partial_effects(saved):
    for partial in saved["partials"]:
        for answer in partial["answers"]:
            options, want = arguments(answer["asked"]), answer["data"]
            if saved["o"]["family"][0] == "surv-CR" and "target" in options:
                # R looks the event up in the order of first occurrence, but its array is in the events' order.
                options["target"] = (
                    partial["p"]["event.info"]["event.type"].tolist().index(options["target"]) + 1
                )
            got = rf.get_partial_plot_data(partial["p"], **options)
            assert list(got) == list(want)
            for name, value in want.items():
                assert np.shape(got[name]) == np.shape(value)
                if value is not None:
                    np.testing.assert_allclose(got[name], value, rtol=1e-12)


def check_leaves_from_rows(saved):
    """What a save.memory forest is given, for all trees at once, against what R stored."""
    forest = saved["o"]["forest"]
    trees, stored = decode(forest), forest["nativeArrayTNDS"]
    lean = {**forest, "nativeArrayTNDS": {k: v for k, v in stored.items() if k.endswith(("MBR", "CNT"))}}

    def values(forest):
        leaves = Leaves(forest, trees, 0, len(trees.roots) - 1)
        if (family := forest["family"][0]).startswith("surv"):
            curve = leaves.survival() if family == "surv" else leaves.incidences()
            return [curve, leaves.hazards(), leaves.mortality()]
        return [leaves.shares(y) if y.levels else leaves.means(y) for y in leaves.responses]

    for got, want in zip(values(lean), values(forest), strict=True):
        np.testing.assert_allclose(got, want, rtol=1e-12, atol=1e-13)


CHECKS = check_membership, check_predictions, check_labels, check_partial_effects, check_leaves_from_rows
