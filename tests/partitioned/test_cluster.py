"""Two worker processes on loopback."""

import io
import os
import signal
import sys

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

from rfmetrics import yardstick as ys
from rfmetrics.distributed.progress import progress

SCORE = ys.metric_set(ys.accuracy, ys.mcc, ys.mn_log_loss, ys.roc_auc)
PARTS = 8


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster, set_as_default=False) as running:
        yield running


def make_loader(log=None, fatal_read=None):
    """Partitions from their seeds. The worker that makes the `fatal_read` of the last one is killed."""

    def load(seed):
        if log is not None and seed == PARTS - 1:
            with log.open("a") as reads:
                reads.write(f"{os.getpid()}\n")
            if len(log.read_text().split()) == fatal_read:
                os.kill(os.getpid(), signal.SIGKILL)
        rng = np.random.default_rng(seed)
        p = rng.random(5000)
        labels = [
            pd.Categorical.from_codes((p < cut).astype(int), ["yes", "no"]) for cut in (rng.random(5000), 0.5)
        ]
        return pd.DataFrame({"obs": labels[0], "pred": labels[1], "p": p})

    return load


def assert_scores_as_in_memory(client, load):
    frame = pd.concat(map(make_loader(), range(PARTS)))
    with client.as_current():
        ours = SCORE(dd.from_map(load, range(PARTS), meta=frame.iloc[:0]), "obs", "p", estimate="pred")
    pd.testing.assert_frame_equal(ours, SCORE(frame, "obs", "p", estimate="pred"), rtol=1e-11, atol=0)


# The three reads of a partition: for the sums, for the sample of scores, and for the shuffle.
@pytest.mark.parametrize("fatal_read", [1, 3])
def test_a_killed_worker_does_not_change_the_answer(client, tmp_path, fatal_read):
    log = tmp_path / "reads"
    client.wait_for_workers(2)
    assert_scores_as_in_memory(client, make_loader(log, fatal_read))
    readers = log.read_text().split()
    assert str(os.getpid()) not in readers
    assert readers[fatal_read - 1] not in readers[fatal_read:]
    assert len(readers) > 3


def test_progress_goes_to_a_terminal(client, monkeypatch, capsys):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    with progress():
        assert_scores_as_in_memory(client, make_loader())
    assert "Completed" in terminal.getvalue()
    assert capsys.readouterr().out == ""
