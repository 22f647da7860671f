"""The app's entry point. It imports without Qt, so that it can say what is missing."""

import importlib.util
import os
import sys
from pathlib import Path

LINUX_LIBRARIES = (
    "libgl1 libegl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0"
)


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


def library_advice() -> str:
    return f"\nOn Debian and Ubuntu it needs: apt-get install {LINUX_LIBRARIES}" * (sys.platform == "linux")


def refuse(reason: str) -> int:
    print(f"The Modello app cannot start. {reason}", file=sys.stderr, flush=True)
    return 1
