"""Settings for the tests and for the examples in docstrings."""

import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

import rfmetrics as rf
from rfmetrics import yardstick as ys

# These only re-export, and would run the examples of their functions again.
collect_ignore = ["rfmetrics/__init__.py", "rfmetrics/yardstick/__init__.py"]

os.environ["MPLBACKEND"] = "Agg"
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _usual_imports(doctest_namespace):
    doctest_namespace.update(np=np, pd=pd, rf=rf, ys=ys)
