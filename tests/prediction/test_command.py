import json
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.cli import main
from rfmetrics.containers.from_pandas import PandasFrame
from tests.prediction.samples import CASES, FLOWERS, IRIS_FILE, case_of, complete

pytestmark = pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")
command = import_module("rfmetrics.cli.predict")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FLOWERS.assign(id=["007", "=1+1", "x"]).to_csv("new.csv", index=False)
    yield tmp_path
    rf.set_seed(None)


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def predict(monkeypatch, case, *words):
    monkeypatch.setattr(command, "forest_in", lambda path, part: case["forest"])
    result = run("predict", "forest.rds", *words)
    assert result.exit_code == 0, result.output
    return result


@pytest.mark.parametrize(("source", "out"), [("rows.csv", "out.parquet"), ("parts", "out.csv")])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"][0])
def test_a_row_for_each_row_with_rs_predictions(case, source, out, folder, monkeypatch):
    monkeypatch.setattr(command, "ROWS_PER_BATCH", 7)
    new, theirs = case["new"], case["predicted"]["result"]
    new.to_csv("rows.csv", index=False, na_rep="NA")
    (folder / "parts").mkdir()
    for start in 0, 15:
        new[start : start + 15].to_parquet(f"parts/{start:02}.parquet", index=False)
    predict(monkeypatch, case, source, "-o", out)
    table = pd.read_csv(out) if out == "out.csv" else pd.read_parquet(out)
    assert len(table) == len(new)
    numbers = table.filter(regex=r"^\.pred(?!_class)").iloc[rf.predict(case["forest"], new)["rows"]]
    np.testing.assert_allclose(numbers, rf.get_mv_predicted(theirs), rtol=1e-12)


def test_the_output_is_ready_for_score(monkeypatch):
    case = case_of("harrell")
    complete(case).to_csv("rows.csv", index=False)
    p = rf.predict(case["forest"], complete(case))
    time = p["time.interest"][1]
    predict(monkeypatch, case, "rows.csv", "-o", "out.csv", "--eval-time", f"0,{time}")
    curves = pd.read_csv("out.csv").iloc[:, -2:]
    np.testing.assert_allclose(curves, np.column_stack([np.ones(len(curves)), p["survival"][:, 1]]))
    scored = run(
        "score", "out.csv", "--truth", "time,status", "--risk", ".pred_mortality", "--format", "json"
    )
    assert json.loads(scored.stdout)[0][".estimate"] == pytest.approx(
        rf.get_cindex(*p["yvar"].T.values, p["predicted"])
    )


def test_seeded_ties_are_rs(monkeypatch):
    def ties(case):
        prob = np.sort(case["predicted"]["result"]["predicted"])
        return np.sum(prob[:, -1] == prob[:, -2]) * (len(complete(case)) == len(case["new"]))

    case = max((x for x in CASES if x["forest"]["family"][0] == "class" and x["kind"][0] != "rfq"), key=ties)
    assert ties(case) >= 3
    case["new"].to_parquet("rows.parquet")
    predict(monkeypatch, case, "rows.parquet", "-o", "out.parquet", "--seed", int(case["number"][0]))
    assert list(pd.read_parquet("out.parquet")[".pred_class"]) == list(case["predicted"]["result"]["class"])


def test_kept_text_stays_text(folder):
    assert run("predict", IRIS_FILE, "new.csv", "-o", "out.csv", "--keep", "id").exit_code == 0
    lines = (folder / "out.csv").read_text().splitlines()
    assert [line.split(",")[:2] for line in lines[:3]] == [
        ['"id"', '".pred_class"'],
        ['"007"', '"setosa"'],
        ['"\'=1+1"', '"versicolor"'],
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("new.csv -o new.csv --force", "part of, the input"),
        ("new.csv -o link.csv --force", "part of, the input"),
        ("parts -o parts/out.parquet", "part of, the input"),
        ("parts/*.parquet -o parts/out.parquet", "part of, the input"),
        ("new.csv -o old.csv", "--force"),
        ("new.csv -o out.xlsx", ".csv or .parquet"),
        ("new.csv -o out.csv --eval-time 1", "for a survival forest"),
        ("old.csv -o out.csv", "'Sepal.Length'"),
        ("parts -o old.csv --force", "'rosa', which the forest never saw"),
    ],
)
def test_a_refusal_changes_no_file(folder, words, message):
    (folder / "link.csv").symlink_to("new.csv")
    (folder / "old.csv").write_text("a,b\n1,2\n")
    (folder / "parts").mkdir()
    for name in "setosa", "rosa":  # the second part fails after the first was written
        FLOWERS.assign(Species=name).to_parquet(f"parts/{name == 'rosa'}.parquet")
    before = {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
    result = run("predict", IRIS_FILE, *words.split())
    assert result.exit_code == 1
    assert message in result.stderr
    assert {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")} == before


def test_a_column_that_is_not_used_is_not_read(monkeypatch):
    """Such as the Surv column of an R frame, which cannot be cut into batches as a vector."""
    monkeypatch.setattr(command, "ROWS_PER_BATCH", 2)
    rows = PandasFrame(FLOWERS.assign(outcome=ys.Surv([1, 2, 3], [1, 0, 1])))
    monkeypatch.setattr(command, "_read", lambda *_: rows)
    assert run("predict", IRIS_FILE, "new.csv", "-o", "out.csv").exit_code == 0
    assert pd.read_csv("out.csv")[".pred_class"].tolist() == ["setosa", "versicolor", "virginica"]
