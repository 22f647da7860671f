import subprocess
import sys
from pathlib import Path

DEMO = Path(__file__).parents[2] / "examples" / "demo.py"


def test_file_open_shows_four_steps_and_the_exact_volume(user, tmp_path):
    subprocess.run([sys.executable, DEMO, tmp_path], check=True, capture_output=True)
    user.menu("File", "Open…")
    user.name_file(tmp_path / "block.modello")
    assert len(user.steps) == 4 and "20122.743339" in user.window.status.volume.text()
    assert user.window.tabs.count() == 1 and not user.window.isWindowModified()
