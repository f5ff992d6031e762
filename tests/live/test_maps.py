"""area_adjusted() against R's survey package, on random stratified samples."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf
from tests.live.test_doc_examples import rscript

pytestmark = pytest.mark.live


def draw_sample(seed):
    """Every third is stratified by mapped class."""
    random = np.random.default_rng(seed)
    classes, n_strata = random.integers(2, 7, 2)
    strata = np.arange(n_strata).repeat(random.integers(2, 30, n_strata))
    pred = random.integers(classes, size=len(strata)) if seed % 3 else strata
    valid = np.where(
        random.random(len(pred)) < random.random(), pred, random.integers(classes, size=len(pred))
    )
    areas = 10 ** random.uniform(0, 5, n_strata)
    return pd.DataFrame(
        {"case": seed, "stratum": strata, "pred": pred, "valid": valid, "area": areas[strata]}
    )


@pytest.mark.parametrize("seeds", [range(150)])
def test_estimates_and_standard_errors_are_those_of_survey(tmp_path, seeds):
    samples, files = list(map(draw_sample, seeds)), (tmp_path / "samples.csv", tmp_path / "results.csv")
    pd.concat(samples).to_csv(files[0])
    rscript(Path(__file__).with_name("maps.R"), *files)
    ours = pd.concat(
        rf.area_adjusted(x.pred, x.valid, x.groupby("stratum").area.first(), x.stratum if seed % 3 else None)
        for seed, x in zip(seeds, samples, strict=True)
    )
    np.testing.assert_allclose(ours[[".estimate", ".std_err"]], pd.read_csv(files[1]), rtol=1e-8, atol=1e-10)
