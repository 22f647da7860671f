import os

import pytest
from hypothesis import HealthCheck, settings

from modello.kernel.workspace.workspace import Workspace
from tests.support import Part

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """Keeps every test away from the user's own journal and cache."""
    folder = tmp_path_factory.mktemp("home")
    os.environ["MODELLO_HOME"] = str(folder)
    return folder


@pytest.fixture(scope="session")
def workspace(home, tmp_path_factory):
    """One worker for most tests, since starting one takes a second. Any test's `tmp_path` is under its root."""
    with Workspace([tmp_path_factory.getbasetemp()], confined=True, shared=False) as shared:
        yield shared


@pytest.fixture(scope="session")
def new(workspace):
    """`new(*commands)` is a new `Part`."""
    return lambda *commands: Part(workspace, *commands)
