"""Lets a package load its submodules on first use."""

import importlib
from collections.abc import Callable


def submodules_of(package: str) -> Callable[[str], object]:
    """A `__getattr__` for the package."""

    def load(name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        return importlib.import_module(f"{package}.{name}")

    return load
