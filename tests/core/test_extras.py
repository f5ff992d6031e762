"""The extras stay optional."""

import subprocess
import sys

WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["dask", "distributed", "matplotlib", "polars", "rdata", "sklearn"]))
from rfmetrics import *
from rfmetrics.yardstick import *
print(classAcc(raster_classes([[1, 2], [2, 9]], nodata=9), [1, 2, 1, 1]).overallAcc)
"""


def test_every_public_name_imports_without_them():
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_EXTRAS], text=True)
    assert float(printed) == 2 / 3
