import matplotlib.pyplot as plt
import pytest

import rfmetrics as rf


@pytest.fixture(autouse=True)
def _leave_no_state():
    yield
    rf.set_seed(None)
    plt.close("all")
