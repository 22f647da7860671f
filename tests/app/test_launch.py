import os
import subprocess
import sys

import pytest

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def launched(first="", **variables):
    script = f"import sys; {first}\nfrom modello.app.launch import run; sys.exit(run(None))"
    environment = {name: value for name, value in os.environ.items() if name not in _DISPLAYS} | variables
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    return done.stderr


def test_without_the_extra_it_says_what_to_install():
    assert 'pip install ".[app]"' in launched("sys.modules['PySide6'] = None")


@on_linux
def test_without_a_display_it_says_so():
    assert "needs a display" in launched()


@on_linux
def test_a_platform_that_does_not_load_is_explained_and_no_crash():
    assert "could not open the display" in launched(QT_QPA_PLATFORM="missing")
