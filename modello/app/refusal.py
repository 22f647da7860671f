"""Says why the app cannot start. It imports without Qt."""

import sys

LINUX_LIBRARIES = (
    "libgl1 libegl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0"
)


def library_advice() -> str:
    return f"\nOn Debian and Ubuntu it needs: apt-get install {LINUX_LIBRARIES}" * (sys.platform == "linux")


def refuse(reason: str) -> int:
    print(f"The Modello app cannot start. {reason}", file=sys.stderr, flush=True)
    return 1
