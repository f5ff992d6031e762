"""mypy, run as a user would: outside the project, on the installed package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.typed import user_program

ROOT = Path(__file__).parents[2]


def test_the_right_calls_run():
    user_program.right()


def test_mypy_accepts_the_right_calls_and_rejects_each_wrong_one():
    """--strict reports an ignore that is not needed, so this one run checks both."""
    folder = ROOT / ".mypy_cache" / "user"  # the same each time, so that mypy's cache serves
    folder.mkdir(parents=True, exist_ok=True)
    program = Path(shutil.copy(user_program.__file__, folder))
    (folder / "mypy.ini").write_text("[mypy]\n[mypy-pandas.*]\nignore_missing_imports = True\n")
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--config-file", "mypy.ini", program.name],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert done.stdout.startswith("Success"), done.stdout + done.stderr
