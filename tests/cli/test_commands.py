import json
import shlex
import tomllib

import pytest
from typer.testing import CliRunner

from modello.cli.main import cli
from tests.support import block, exactly


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def modello(*words, status=0):
    result = CliRunner().invoke(cli, list(words), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_run_measure_render_and_export(folder):
    (folder / "steps.json").write_text(json.dumps([block(40, 24, 20)]), encoding="utf-8-sig")
    assert "volume: 19200\n" in modello("run", "steps.json", "-o", "part é.modello").stdout
    assert json.loads(modello("measure", "part é.modello", "--of", "top", "--json").stdout)["area"] == exactly(960)
    modello("render", "part é.modello", "--view", "iso", "--hidden-lines")
    modello("export", "part é.modello", "part.stl")
    assert (folder / "part é.png").read_bytes().startswith(b"\x89PNG")
    assert (folder / "part.stl").stat().st_size == 84 + 12 * 50


def test_a_failure_is_worded_and_writes_nothing(folder):
    (folder / "steps.json").write_text(json.dumps([block(-1, 24, 20)]))
    assert "length: must be positive" in modello("run", "steps.json", "-o", "part.modello", status=1).stderr
    assert json.loads(modello("measure", "part.modello", "--json", status=1).stdout)["error"]["code"] == "file_error"


def test_a_handle_lasts_from_call_to_call():
    document = json.loads(modello("call", "new_document").stdout)["document"]
    executed = modello("call", "execute", json.dumps({"document": document, "commands": [block(1, 2, 3)]}))
    assert json.loads(executed.stdout)["volume"] == exactly(6)
    assert "not valid JSON" in modello("call", "measure", "{document}", status=1).stdout


@pytest.mark.parametrize(
    ("client", "arguments"),
    [
        ("claude-code", shlex.split),
        ("claude-desktop", lambda text: json.loads(text)["mcpServers"]["modello"]["args"]),
        ("cursor", lambda text: json.loads(text)["mcpServers"]["modello"]["args"]),
        ("vscode", lambda text: json.loads(text)["servers"]["modello"]["args"]),
        ("codex", lambda text: tomllib.loads(text)["mcp_servers"]["modello"]["args"]),
    ],
)
def test_config_survives_an_awkward_folder(client, arguments, folder):
    root = folder / 'my "parts" é $x'
    assert arguments(modello("config", client, "--root", str(root)).stdout)[-3:] == ["mcp", "--root", str(root)]


def test_config_passes_on_where_the_journal_is(home):
    variables = {"MODELLO_HOME": str(home)}
    assert json.loads(modello("config", "cursor").stdout)["mcpServers"]["modello"]["env"] == variables
    assert tomllib.loads(modello("config", "codex").stdout)["mcp_servers"]["modello"]["env"] == variables
    assert f"MODELLO_HOME={home}" in modello("config", "claude-code").stdout
