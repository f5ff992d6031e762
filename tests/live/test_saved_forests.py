"""R grows and saves forests of every family, and we print and return what it does."""

import pytest
from click.testing import CliRunner

import rfmetrics as rf
from rfmetrics.cli import main
from rfmetrics.rfsrc.forest import Forest
from tests.docs.pages import ROOT
from tests.live.test_doc_examples import rscript
from tests.saved.against_r import check_helpers, check_pinball, check_printed

pytestmark = pytest.mark.live


@pytest.fixture(scope="module", params=[1, 2])
def cases(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("forests") / "forests.rds"
    rscript(ROOT / "tests" / "saved" / "grow.R", path, str(request.param))
    return rf.read_rds(path)


def each(cases, check):
    assert cases
    failures = []
    for name, case in cases.items():
        try:
            check(name, case)
        except Exception as error:
            failures.append(f"{name}: {type(error).__name__}: {error}")
    assert not failures, "\n\n".join(failures)


@pytest.mark.filterwarnings("ignore:.*chance of being uncensored is 0")
def test_every_printed_line_is_rs(cases):
    families = {case["o"]["family"][0] for case in cases.values()}
    assert families == {"regr", "class", "surv", "surv-CR", "regr+", "class+", "mix+", "unsupv"}
    each(cases, check_printed)


def test_every_helper_gives_rs_answer(cases):
    each(cases, lambda name, case: check_helpers(case))


def test_pinball_losses_follow_the_manual(cases):
    each({name: case for name, case in cases.items() if case["pinball"] is not None}, check_pinball)


def test_r_reads_a_formulas_names_back_as_they_were():
    names = ["y", "dry mass", "if", "2nd", ".5", "a`b", "c\\", "x`) ~ stop(`", "two\nlines", "höhe", "_a"]
    code = "for (x in as.list(str2lang(commandArgs(TRUE))[[2]])[-1]) cat(is.name(x), utf8ToInt(as.character(x)), '\n')"
    lines = rscript("-e", code, rf.get_mv_formula(names)).splitlines()
    assert [line.split() for line in lines] == [["TRUE", *(str(ord(c)) for c in name)] for name in names]
    plain = rscript("-e", 'cat(deparse(randomForestSRC::get.mv.formula(c("y", "dry mass"))))')
    assert rf.get_mv_formula(["y", "dry mass"]) == plain


def test_show_finds_the_forest_of_a_workspace_and_spells_out_control_characters(tmp_path):
    code = """d <- data.frame(x = 1:40, y = factor(rep(c("a\\033[2J", "b"), 20)))
        a <- b <- randomForestSRC::rfsrc(y ~ ., d, ntree = 20)
        save(a, d, file = "one.RData"); save(a, b, file = "two.RData")"""
    (tmp_path / "save.R").write_text(code)
    rscript("save.R", folder=tmp_path)
    one, two = (CliRunner().invoke(main, ["show", str(tmp_path / f"{x}.RData")]) for x in ("one", "two"))
    assert r"a\x1b[2J=20, b=20" in one.output
    assert "holds the forests 'a', 'b'. Choose one with --object" in two.output
    assert isinstance(rf.read_rdata(tmp_path / "one.RData")["a"], Forest)
