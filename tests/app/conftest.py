import gc
import os
import shutil
import subprocess
import sys

import pytest

pytest.importorskip("PySide6")


@pytest.fixture(scope="session")
def qapp_args():
    """Each test process gets a display of its own, where no other window can take the focus."""
    if shutil.which("Xvfb") and sys.platform == "linux":
        # It ends by itself when this process, its last client, has gone.
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp", "-terminate"]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        os.environ.update(DISPLAY=f":{int(server.stdout.readline())}", QT_QPA_PLATFORM="xcb")
    elif sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        pytest.skip("needs Xvfb or a display")
    yield ["modello"]


@pytest.fixture(scope="session")
def shared_window(qapp, tmp_path_factory, home):
    """One window for most tests, since its worker takes a second to start."""
    from modello.app.session import WindowSession
    from modello.app.window import Window

    window = Window(WindowSession(tmp_path_factory.getbasetemp()))
    window.resize(1260, 800)
    window.viewport.flight.setDuration(1)  # every frame of an animation would be drawn in software
    qapp.setCursorFlashTime(0)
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
