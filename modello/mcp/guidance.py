"""The guide as the server's instructions, prompts and resources."""

from typing import Any


def options() -> dict[str, Any]:
    """Keyword arguments for the server."""
    return {"instructions": "Parametric CAD. Look commands up, execute them in batches, measure, and save."}
