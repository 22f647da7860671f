"""Notes what documents build, so that later releases can be held to it.

    python tests/stored/record.py tests/stored/format1/NAME.modello ...

Run it with the release that wrote them. Each gets a `NAME.json` beside it.
"""

import json
import sys
from pathlib import Path


def contents(call):
    """`call` runs a tool on the document."""

    def found(kind):
        page = {"next_offset": 0}
        while "next_offset" in page:
            page = call("find", select={"kind": kind}, offset=page["next_offset"])
            yield from page["matches"]

    return {
        "bodies": {body["name"]: [body["volume"], *body["center"]] for body in found("body")},
        "faces": {face["name"]: [round(value, 4) for value in face["center"]] for face in found("face")},
    }


if __name__ == "__main__":
    from functools import partial

    import modello

    for path in map(Path, sys.argv[1:]):
        part = modello.open(path)
        record = contents(partial(part.session.call, document=part.handle))
        path.with_suffix(".json").write_text(json.dumps(record, ensure_ascii=False) + "\n", encoding="utf-8")
