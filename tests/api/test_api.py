import pytest

import modello
from modello import command
from tests.support import CORNER, exactly


def test_the_main_job(tmp_path, monkeypatch):
    with modello.Session() as session:
        monkeypatch.chdir(tmp_path)
        part = session.new()
        part.execute(command("feature.block", "base", length=40, width=24, height=20))
        (edge,) = part.find({"between": ["top", "front"]})
        assert part.preview(command("feature.fillet", edges=[edge["name"]], radius=3))["volume"] == exactly(
            19200 - 360 * CORNER
        )
        with pytest.raises(modello.ModelloError) as caught:
            part.execute([command("feature.fillet", edges=[edge["name"]], radius=30)])
        assert caught.value.code == "geometry_failed"
        part.execute(caught.value.details["fix"])
        assert (part.undo()["revision"], part.redo()["revision"], part.undo()["revision"]) == (3, 4, 5)
        assert part.compare()["added"] == ["base"] and part.inspect("base.top")["created_by"] == "base"
        assert part.check()["passed"] and part.render().startswith(b"\x89PNG")
        assert part.save("block.modello")["saved"]
        part.close()
        again = session.open(tmp_path / "block.modello")
        assert again.describe()["feature_count"] == 1
        assert again.measure("base.top", "base.bottom")["distance"] == exactly(20)
