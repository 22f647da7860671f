"""The app's entry point. It imports without Qt, so that it can say what is missing."""

import importlib.util
import os
import sys
from pathlib import Path

from modello.app.refusal import library_advice, refuse


def run(file: Path | None) -> int:
    """Shows the window until it is closed, and returns the exit code."""
    if missing := [name for name in ("PySide6", "pyvistaqt", "qtawesome") if not importlib.util.find_spec(name)]:
        return refuse(f'It needs the app extra ({", ".join(missing)}). In its checkout: pip install ".[app]"')
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        return refuse(
            "It needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set. "
            "Start it on a desktop, or use `modello render` for pictures."
        )
    os.environ["QT_API"] = "pyside6"  # pyvistaqt and qtawesome would take any other binding that is installed
    try:
        from modello.app.application import main
    except ImportError as error:
        return refuse(f"A library did not load: {error}.{library_advice()}")
    return main(file)
