"""Users' own metrics, tweaks, sets, fairness and the confusion matrix."""

import pickle

import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf
from rfmetrics import yardstick as ys
from tests.core.support import close, estimates, fct, is_r_na

HPC, TWO, SOLUBILITY = ys.hpc_cv, ys.two_class_example, ys.solubility_test
SPEEDS = ["VF", "F", "M", "L"]


def power_error(truth, estimate, power=1, case_weights=None):
    return np.average(abs(truth - estimate) ** power, weights=case_weights)


def test_an_own_metric_joins_a_set_with_groups_weights_options_and_gaps():
    frame = HPC.assign(VF=HPC.VF.mask(HPC.index % 9 == 0))
    own = pickle.loads(pickle.dumps(ys.new_numeric_metric(power_error, "minimize", (0, np.inf))))
    table = ys.metric_set(own, ys.mse)(frame, "VF", "F", case_weights="M", by="Resample", power=2)
    assert table[".metric"].tolist() == ["power_error"] * 10 + ["mse"] * 10
    assert estimates(table)[:10] == close(estimates(table)[10:])
    assert is_r_na(estimates(own(frame, "VF", "F", na_rm=False)))
    assert (own.direction, own.range) == ("minimize", (0, np.inf))


def test_an_option_without_a_default_can_be_given():
    own = ys.new_numeric_metric(lambda truth, estimate, k: k, "zero", name="k")
    assert estimates(own(HPC, "VF", "F", k=2)) == 2


@pytest.mark.parametrize("form", [ys.sens, ys.sens_vec])
@pytest.mark.parametrize(
    "options", [{}, {"event_level": "Class2"}, {"estimator": "micro"}, {"case_weights": "Class1"}]
)
def test_an_own_class_metric_gets_the_settled_options_in_either_form(form, options):
    own = ys.new_class_metric(form, "maximize")
    assert own(TWO, "truth", "predicted", **options).equals(ys.sens(TWO, "truth", "predicted", **options))


@pytest.mark.parametrize("form", [ys.pr_auc, ys.pr_auc_vec])
def test_an_own_probability_metric_gets_a_vector_or_a_matrix(form):
    own = ys.new_prob_metric(form, "maximize")
    for arguments in (TWO, "truth", "Class1"), (HPC, "obs", SPEEDS):
        assert own(*arguments).equals(ys.pr_auc(*arguments))


def test_an_own_metric_cannot_modify_the_input():
    def vandal(truth, estimate):
        truth[:] = estimate[:] = 0
        return 0

    frame = SOLUBILITY.copy()
    table = ys.metric_set(ys.new_numeric_metric(vandal, "zero"), ys.rpiq)(frame, "solubility", "prediction")
    assert frame.equals(SOLUBILITY)
    assert estimates(table)[1] == ys.rpiq_vec(frame.solubility, frame.prediction)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ys.new_numeric_metric("rmse", "minimize"), "`fn`"),
        (lambda: ys.new_numeric_metric(max, "minimize"), "`fn`"),
        (lambda: ys.new_numeric_metric(power_error, "down"), "`direction`"),
        (lambda: ys.new_numeric_metric(power_error, "zero", (1, 0)), "`range`"),
        (lambda: ys.new_numeric_metric(lambda y, e: y - e, "zero")(HPC, "VF", "F"), "single number"),
        (
            lambda: ys.new_numeric_metric(lambda y, e: 0, "zero")(HPC, "VF", "F", case_weights="M"),
            "`case_weights`",
        ),
        (lambda: ys.metric_tweak("f2", ys.f_meas, bta=2), "`bta` is `beta`"),
        (lambda: ys.metric_tweak(ys.f_meas, "f2"), "`name`"),
        (lambda: ys.metric_tweak("both", ys.metric_set(ys.mae, ys.rmse)), "`fn` is a set"),
        (
            lambda: ys.metric_tweak("f2", ys.f_meas, beta=2)(HPC, "obs", "pred", beta=1),
            "`beta` is already fixed",
        ),
        (lambda: ys.demographic_parity(HPC.Resample), "`by` must be the name"),
        (lambda: ys.demographic_parity("Resample")(HPC, "obs", estimate="pred"), "always be 0"),
        (lambda: ys.equalized_odds("Resample")(HPC, "obs", estimate="pred", by="Resample"), "`by` includes"),
        (lambda: ys.new_groupwise_metric(ys.metric_set(ys.sens, ys.roc_auc), "x", min), "`fn` mixes"),
    ],
)
def test_a_bad_definition_or_call_is_refused(call, message):
    with pytest.raises(rf.InputError, match=message):
        call()


def test_a_sets_option_goes_to_the_members_that_have_it_and_a_tweak_wins():
    members = ys.accuracy, ys.f_meas, ys.metric_tweak("f2", ys.f_meas, beta=2)
    table = ys.metric_set(*members)(TWO, "truth", estimate="predicted", beta=0.5)
    assert table[".metric"].tolist() == ["accuracy", "f_meas", "f2"]
    assert estimates(table)[1:].tolist() == [
        ys.f_meas_vec(TWO.truth, TWO.predicted, beta=b) for b in (0.5, 2)
    ]
    assert estimates(ys.f_meas(TWO, "truth", "predicted")) == ys.f_meas_vec(TWO.truth, TWO.predicted, beta=1)


def test_class_metrics_come_first_and_micro_falls_back_for_probabilities():
    table = ys.metric_set(ys.roc_auc, ys.sens)(HPC, "obs", SPEEDS, estimate="pred", estimator="micro")
    assert table[[".metric", ".estimator"]].to_numpy().tolist() == [
        ["sens", "micro"],
        ["roc_auc", "hand_till"],
    ]


@pytest.mark.parametrize(
    ("kind", "count"), [("class", 20), ("prob", 9), ("numeric", 19), ("ordered_prob", 1)]
)
def test_get_metrics_lists_a_kind_alphabetically(kind, count):
    names = [metric.name for metric in ys.get_metrics(kind).metrics]
    assert (len(names), names) == (count, sorted(names))


def test_metrics_chooses_by_the_type_of_its_columns():
    def chosen(*arguments):
        return " ".join(ys.metrics(*arguments)[".metric"])

    assert chosen(SOLUBILITY, "solubility", "prediction") == "rmse rsq mae"
    assert chosen(TWO, "truth", "predicted") == "accuracy kap"
    assert chosen(TWO, "truth", "predicted", "Class1") == "accuracy kap mn_log_loss roc_auc"


@pytest.mark.parametrize(
    ("fairness", "parts"),
    [
        (ys.demographic_parity, [ys.detection_prevalence]),
        (ys.equal_opportunity, [ys.sens]),
        (ys.equalized_odds, [ys.sens, ys.spec]),
    ],
)
def test_fairness_is_the_widest_range_within_each_group_counting_the_missing_level(fairness, parts):
    frame = TWO.assign(sex=np.resize(["f", "m", None], 500), site=np.arange(500) % 2)
    expected = [
        max(
            np.ptp(estimates(part(site, "truth", "predicted", by="sex", case_weights="Class1")))
            for part in parts
        )
        for _, site in frame.groupby("site")
    ]
    metric = pickle.loads(pickle.dumps(fairness("sex")))
    table = metric(frame, "truth", estimate="predicted", by="site", case_weights="Class1")
    assert list(table) == ["site", ".metric", ".by", ".estimator", ".estimate"]
    assert estimates(table) == close(expected)


def test_an_undefined_group_makes_fairness_na():
    frame = pd.DataFrame({"y": fct("abb"), "g": list("uuv")})
    with pytest.warns(rf.MetricWarning, match="g=v"):
        assert is_r_na(estimates(ys.equal_opportunity("g")(frame, "y", estimate="y")))


def test_an_own_groupwise_metric_aggregates_the_grouped_table():
    seen = []
    worst = ys.new_groupwise_metric(
        ys.rmse, "worst", lambda table: seen.append(table) or table[".estimate"].max()
    )
    table = ys.metric_set(ys.mae, worst("Resample"))(HPC, "VF", "F")
    grouped = ys.rmse(HPC, "VF", "F", by="Resample")
    pd.testing.assert_frame_equal(*seen, grouped)
    assert list(table) == [".metric", ".estimator", ".estimate", ".by"]
    assert estimates(table)[1] == estimates(grouped).max()


def test_a_confusion_matrix_or_a_table_scores_as_its_rows_do():
    matrix = ys.conf_mat(HPC, "obs", "pred")
    assert matrix.table.to_numpy().tolist() == pd.crosstab(HPC.pred, HPC.obs).to_numpy().tolist()
    for name, _, value in ys.summary(matrix).itertuples(index=False):
        assert value == close(getattr(ys, f"{name}_vec")(HPC.obs, HPC.pred))
    for table in matrix, matrix.table, matrix.table.to_numpy(), pd.crosstab(HPC.pred, HPC.obs):
        assert ys.sens(table).equals(ys.sens(HPC, "obs", "pred"))


def test_a_confusion_matrix_has_the_titles_of_dnn_or_else_of_its_table():
    def titles(*arguments, **options):
        return [axis.name for axis in ys.conf_mat(*arguments, **options).table.axes]

    counts = pd.crosstab(HPC.pred, HPC.obs, rownames=["said"], colnames=["was"])
    assert titles(counts) == titles(ys.conf_mat(counts)) == ["said", "was"]
    assert titles(counts.rename_axis(index=None)) == ["", "was"]
    assert titles(counts.to_numpy()) == titles(HPC, "obs", "pred") == ["Prediction", "Truth"]
    assert titles(counts, dnn=("a", "b")) == ["a", "b"]
    assert titles(counts, dnn=None) == titles(HPC, "obs", "pred", dnn=None) == [None, None]
    assert ys.summary(ys.conf_mat(HPC, "obs", "pred", dnn=None)).equals(ys.summary(ys.conf_mat(counts)))


def test_sets_and_tweaks_score_a_table_as_its_rows():
    f2, matrix = ys.metric_tweak("f2", ys.f_meas, beta=2), ys.conf_mat(HPC, "obs", "pred")
    for metric in f2, ys.metric_set(ys.kap, ys.sens, f2):
        for table in matrix, matrix.table, matrix.table.to_numpy():
            assert metric(table, estimator="micro").equals(metric(HPC, "obs", "pred", estimator="micro"))
    for metric in ys.metric_set(f2, ys.roc_auc), ys.metric_tweak("w", ys.sens, case_weights="M"):
        with pytest.raises(rf.InputError, match="cannot score a confusion table"):
            metric(matrix)


def test_a_tweaks_weights_are_its_own_and_cannot_be_given_twice():
    weighted = ys.metric_tweak("weighted", ys.mae, case_weights="M")
    table = ys.metric_set(weighted, ys.mae)(HPC, "VF", "F", case_weights="L")
    assert estimates(table) == close([np.average(abs(HPC.VF - HPC.F), weights=HPC[w]) for w in "ML"])
    with pytest.raises(rf.InputError, match="`case_weights` is already fixed"):
        weighted(HPC, "VF", "F", case_weights="L")


@pytest.mark.parametrize("event_level", ["second", "Class2"])
def test_event_level_tells_metrics_whose_a_column_is(event_level):
    table = ys.metrics(TWO.assign(p=TWO.Class2), "truth", "predicted", "p", event_level=event_level)
    assert estimates(table) == pytest.approx(
        estimates(ys.metrics(TWO, "truth", "predicted", "Class1")), rel=1e-9
    )


def test_event_level_makes_metrics_read_numbers_as_classes():
    frame = pd.DataFrame({"y": [0, 1, 1], "e": [0, 1, 0]})
    assert ys.metrics(frame, "y", "e", event_level=1)[".metric"].tolist() == ["accuracy", "kap"]


def test_grouped_confusion_matrices_add_up():
    matrices = ys.conf_mat(HPC, "obs", "pred", by="Resample")["conf_mat"]
    assert sum(matrix.table for matrix in matrices).equals(ys.conf_mat(HPC, "obs", "pred").table)


@pytest.mark.parametrize(
    ("name", "shape", "levels"),
    [
        ("two_class_example", (500, 4), ["Class1", "Class2"]),
        ("hpc_cv", (3467, 7), SPEEDS),
        ("pathology", (344, 2), ["abnorm", "norm"]),
        ("solubility_test", (316, 2), []),
    ],
)
def test_a_data_set_has_rs_shape_and_levels_and_is_a_fresh_copy(name, shape, levels):
    frame = getattr(ys, name)
    assert frame.shape == shape
    assert list(getattr(frame.dtypes.iloc[0], "categories", [])) == levels
    frame.iloc[:, 0] = frame.iloc[0, 0]
    assert getattr(ys, name).iloc[:, 0].nunique() > 1
    assert name in dir(ys)
