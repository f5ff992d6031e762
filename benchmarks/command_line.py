"""`rfmetrics score` on a Parquet file, against reading its columns and calling the library.

python benchmarks/command_line.py [--rows N]
"""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import pandas as pd

from rfmetrics.cli import main as command

TARGET = 1.5
LIBRARY = """
import pandas as pd
from rfmetrics import yardstick as ys
frame = pd.read_parquet(path, columns={columns})
print({call}[".estimate"].tolist())
"""
CLASS_SET = "ys.metric_set(ys.accuracy, ys.kap, ys.mn_log_loss, ys.roc_auc)"
# The options of `score`, the columns that they name, and the same call in Python.
JOBS = {
    "factors": (
        "--truth obs --estimate pred --prob p",
        ["obs", "pred", "p"],
        f"{CLASS_SET}(frame, 'obs', 'p', estimate='pred')",
    ),
    "text labels, 10 groups": (
        "--truth obs_text --estimate pred_text --prob p --event no --by fold",
        ["obs_text", "pred_text", "p", "fold"],
        f"{CLASS_SET}(frame, 'obs_text', 'p', estimate='pred_text', event_level='no', by='fold')",
    ),
    "0/1 codes, --levels": (
        "--truth obs_code --estimate pred_code --levels 0,1 --metrics sens",
        ["obs_code", "pred_code"],
        "ys.sens(frame, 'obs_code', 'pred_code', event_level=0)",
    ),
    "numbers": ("--truth y --estimate fit", ["y", "fit"], "ys.metrics(frame, 'y', 'fit')"),
}


def write_predictions(path, rows):
    rng = np.random.default_rng(0)
    p, y = rng.random(rows), rng.normal(size=rows)
    columns = {"p": p, "y": y, "fit": y + rng.normal(size=rows), "fold": rng.integers(10, size=rows)}
    for name, codes in ("obs", rng.random(rows) > p), ("pred", p < 0.5):
        labels = pd.Categorical.from_codes(codes.view(np.int8), ["no", "yes"])
        columns |= {name: labels, f"{name}_text": labels.astype("string[pyarrow]"), f"{name}_code": codes * 1}
    pd.DataFrame(columns).to_parquet(path)


def printed_by(function):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        function()
    return output.getvalue()


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], check=True, capture_output=True, text=True).stdout


def contenders(path, options, columns, call):
    """Pairs of the command and the library. New processes also pay for their imports."""
    arguments = ["score", str(path), *options.split(), "--format", "json"]
    script = f"path = {str(path)!r}" + LIBRARY.format(columns=columns, call=call)
    return {
        "in process": (
            lambda: printed_by(lambda: command(arguments, standalone_mode=False)),
            lambda: printed_by(lambda: exec(script, {})),
        ),
        "new process": (lambda: python("-m", "rfmetrics", *arguments), lambda: python("-c", script)),
    }


def best_times(pair, repeats):
    """The two take turns, so that drift affects both."""
    times, outputs = np.empty((repeats, 2)), {}
    for repeat in range(repeats):
        for side, function in enumerate(pair):
            start = time.perf_counter()
            outputs[side] = json.loads(function())
            times[repeat, side] = time.perf_counter() - start
    np.testing.assert_allclose([row[".estimate"] for row in outputs[0]], outputs[1], rtol=1e-12)
    return times.min(axis=0)


@click.command()
@click.option("--rows", default=10_000_000, show_default=True)
@click.option("--repeats", default=5, show_default=True)
def main(rows, repeats):
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "predictions.parquet"
        write_predictions(path, rows)
        print(f"{f'{rows:,} rows':38}{'score':>8}{'library':>9}{'ratio':>7}")
        for name, job in JOBS.items():
            for mode, pair in contenders(path, *job).items():
                ours, library = best_times(pair, repeats)
                ratios.append(ours / library)
                print(f"{name:25}{mode:13}{ours:7.2f}s{library:8.2f}s{ratios[-1]:7.2f}")
    if max(ratios) > TARGET:
        raise click.ClickException(f"the target is a ratio of at most {TARGET}")


if __name__ == "__main__":
    main()
