import os

import pytest
from hypothesis import HealthCheck, is_hypothesis_test, settings

from modello.kernel.workspace.workspace import Workspace
from tests.support import LONG_SEARCH, PATIENCE, Part, tries

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=tries(15, 100),
    suppress_health_check=list(HealthCheck),
)  # fmt: skip
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """A long search runs only the tests that draw their cases."""
    if LONG_SEARCH:
        items[:] = [item for item in items if is_hypothesis_test(item.obj) or "seed" in item.fixturenames]


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """Keeps every test away from the user's own journal and cache."""
    folder = tmp_path_factory.mktemp("home")
    os.environ["MODELLO_HOME"] = str(folder)
    return folder


@pytest.fixture(scope="session")
def workspace(home, tmp_path_factory):
    """One worker for most tests, since starting one takes a second. Any test's `tmp_path` is under its root."""
    with Workspace([tmp_path_factory.getbasetemp()], confined=True, shared=False, timeout=PATIENCE) as shared:
        yield shared


@pytest.fixture(scope="session")
def new(workspace):
    """`new(*commands)` is a new `Part`."""
    return lambda *commands: Part(workspace, *commands)
