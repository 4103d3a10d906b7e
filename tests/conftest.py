import gc
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("MPLBACKEND", "Agg")
# pytest already takes every core, and idle OpenMP threads spin.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A shell's background job starts with Ctrl-C ignored, and the tests of it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("SKFRANK_EXAMPLES", "40")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# numba and matplotlib make many objects, and Python would search them for cycles again and again.
gc.set_threshold(20_000)


def pytest_collection_finish():
    gc.freeze()  # the libraries and the collected tests stay to the end


@pytest.fixture(params=["pandas", "polars"])
def as_frame(request):
    """Turns a pandas frame into one of each supported library."""
    if request.param == "pandas":
        return lambda frame: frame
    return pytest.importorskip("polars").from_pandas
