import gc
import os
import sys

import pytest

pytest.importorskip("PySide6")
if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
    collect_ignore_glob = ["test_window_*.py"]


@pytest.fixture(scope="session")
def shared_window(qapp, tmp_path_factory, home):
    """One window for most tests, since its worker takes a second to start."""
    from modello.app.session import Session
    from modello.app.window import Window

    window = Window(Session(tmp_path_factory.getbasetemp()))
    window.resize(1260, 800)
    window.show()
    yield window
    window.shut()


@pytest.fixture
def user(shared_window, qtbot):
    """A person at a window with one empty document."""
    from tests.app.driver import User

    gc.disable()  # as in the app, only the window's thread may collect Qt's objects
    person = User(shared_window)
    person.start_afresh()
    yield person
    person.dismiss_everything()
    gc.collect(1)
    gc.enable()


@pytest.fixture(scope="session")
def ai(home, tmp_path_factory):
    """Calls a tool of a real MCP server, over stdio."""
    from anyio.from_thread import start_blocking_portal
    from mcp import Client, StdioServerParameters

    arguments = ["-m", "modello", "mcp", "--root", str(tmp_path_factory.getbasetemp())]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def call(tool, **arguments):
            result = portal.call(client.call_tool, tool, arguments).structured_content
            assert result["ok"], result
            return result

        yield call
