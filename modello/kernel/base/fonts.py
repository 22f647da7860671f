"""The DejaVu fonts that matplotlib installs, found without paying for its import."""

import importlib.util
from pathlib import Path


def font_file(name: str) -> Path:
    package = importlib.util.find_spec("matplotlib")
    assert package and package.origin
    return Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / f"{name}.ttf"
