import json
from math import pi

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from modello.cli.main import cli
from modello.kernel.features.base import step
from modello.kernel.workspace.workspace import Workspace
from tests.support import Part, block, cmd, exactly

BLOCK = block(40, 24, 20)
NASTY = "No <b>knurl</b> `x` [a](http://b)\n# | *c* \x1b[31m"


def modello(*words, status=0):
    result = CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout


def gap(text):
    return step("note.add", kind="gap", text=text)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("review")
    (root / "good").mkdir()
    with Workspace([root]) as workspace:

        def saved(name, *commands):
            part = Part(workspace, *commands)
            part.call("save", path=f"{name}.modello")
            return part

        saved("good/a", BLOCK, gap("No gears."), gap(NASTY)).refuses(cmd("gear", teeth=9))
        saved("good/b", BLOCK, cmd("hole", "h", face="top", at=[[9, 9]], diameter=4)).run(gap("no  GEARS"))
        saved("clash", BLOCK, block(5, 5, 5, "inside", operation="new"))
        saved("z", BLOCK, step("note.add", kind="question", text="M3?"))
    (root / "damaged.modello").write_text("{")
    return root


def test_a_folder_is_listed_with_the_most_urgent_first(folder):
    documents = json.loads(modello("check", folder, "--json", status=1))["documents"]
    assert [(document["status"], document["path"]) for document in documents] == [
        ("open question", "z.modello"),
        ("fails", "clash.modello"),
        ("fails", "damaged.modello"),
        ("unsaved changes", "good/b.modello"),
        ("fine", "good/a.modello"),
    ]
    assert modello("check", folder / "good").splitlines() == ["unsaved changes: b.modello", "fine: a.modello"]


def test_one_file(folder):
    assert json.loads(modello("check", folder / "good/a.modello", "--json"))["passed"]
    assert "thin" in modello("check", folder / "good/b.modello", "--min-wall", "8", status=1)


def test_diff(folder, tmp_path):
    pair = folder / "good/a.modello", folder / "good/b.modello"
    change = json.loads(modello("diff", *pair, "--json", "-o", tmp_path / "d.png"))
    assert change["added"] == ["h"] and change["volume_removed"] == exactly(80 * pi)
    assert (tmp_path / "d.png").read_bytes().startswith(b"\x89PNG")


def test_gaps_are_merged_and_stay_text(folder):
    found = json.loads(modello("gaps", folder, "--json"))
    assert found["gaps"][0] == {"text": "No gears.", "documents": ["good/a.modello", "good/b.modello"]}
    assert len(found["gaps"]) == 2 and found["unknown_commands"] == [{"command": "feature.gear", "count": 1}]
    html = MarkdownIt().render(modello("gaps", folder))
    assert "&lt;b&gt;knurl" in html and html.count("<h1") == 1
    assert not any(markup in html for markup in ("<b>", "<a ", "<em>", "\x1b"))
    modello("gaps", folder / "absent", status=1)
