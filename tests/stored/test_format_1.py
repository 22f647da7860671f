"""What the first release stored opens whole. Each document's `.json` holds what that release built from it."""

import json
import shutil
from math import pi
from pathlib import Path

import pytest

from modello.kernel.tools import catalog
from tests.stored.record import contents
from tests.support import Part, exactly

FOLDER = Path(__file__).parent / "format1"
# Where that release built the wrong solid: the right volume, and words of the notice.
CORRECTED = {
    "fraction_of_an_inch": (9.525 * 10 * 19.05, "misread"),
    "short_copy": (25200 - 63 * 4 * pi, "its own end"),
    "two_level_walls": (8500 - 2 * 8 * 4 * 5, "each wall"),
}
# Where it keeps a solid that today's rules would not give.
KEPT = {
    "ambiguous_units": "ambiguous or wrong units",
    "countersinks": "no standard size",
    "no_seat": "must leave a seat",
}


@pytest.fixture
def opened(workspace, tmp_path):
    def open(name):
        path = shutil.copy(FOLDER / f"{name}.modello", tmp_path)
        reply = catalog.run(workspace, "open_document", {"path": path})
        assert "problems" not in reply
        return Part(workspace, handle=reply["document"]), " ".join(reply.get("notices", ()))

    return open


@pytest.mark.parametrize("name", sorted({path.stem for path in FOLDER.glob("*.modello")} - CORRECTED.keys()))
def test_it_has_the_same_solids_and_names(opened, name):
    part, notices = opened(name)
    assert KEPT[name] in notices if name in KEPT else not notices
    now, was = contents(part.call), json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
    assert now["bodies"] == {body: pytest.approx(sizes, rel=1e-6, abs=1e-5) for body, sizes in was["bodies"].items()}
    assert now["faces"] == {face: pytest.approx(center, abs=1e-3) for face, center in was["faces"].items()}


@pytest.mark.parametrize("name", CORRECTED)
def test_a_wrong_solid_is_corrected_and_the_first_reply_says_so(opened, name):
    part, notices = opened(name)
    assert part.volume == exactly(CORRECTED[name][0]) and CORRECTED[name][1] in notices
    assert "notices" not in part.call("get_document")


@pytest.mark.parametrize("name", [*KEPT, *CORRECTED])
def test_once_saved_it_opens_the_same_with_nothing_to_tell(opened, workspace, tmp_path, name):
    part, _ = opened(name)
    part.call("save")
    shutil.copy(tmp_path / f"{name}.modello", copy := tmp_path / "copy.modello")
    reply = catalog.run(workspace, "open_document", {"path": str(copy)})
    assert reply["volume"] == exactly(part.volume) and reply.keys().isdisjoint(["notices", "problems"])
