import csv
import json
import subprocess
import sys
import time

import pytest

from modello.kernel.base.errors import ModelloError
from modello.kernel.batch.runner import run_batch
from modello.kernel.batch.table import read_table
from modello.kernel.document.expressions import evaluate
from tests.support import CORNER, block, cmd, exactly, param

KNOWN = ["width", "r"]


def values(text):
    return [row.fault or row.values for row in read_table(text.encode(), KNOWN, "t.csv").rows]


@pytest.mark.parametrize(
    "text",
    [
        "width,r\n10.5,2\n",
        "\ufeffwidth;r\r\n;\r\n10,5;2\r\n\r\n",
        'Sizes for March,,\n\n"Width", R ,\n"10,5",2,\n',
        "sep=;\nname;width;r\nsmall;10.5;2",
        "width,Notes,r\n10.5,as drawn,2",
        "width\tr\n10,5\t2\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert values(text) == [{"width": "10.5", "r": "2"}]


def test_units_empty_cells_and_a_lone_column():
    assert values("width (in),r\n1 1/2,\n3 mm,width / 9") == [
        {"width": "(1 1/2) in"},
        {"width": "3 mm", "r": "width / 9"},
    ]
    assert values("width;r\n1.250,25;1,250.25") == [{"width": "1250.25", "r": "1250.25"}]
    assert values("width\n1,5\n2") == [{"width": "1.5"}, {"width": "2"}]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('width,r\n"1,250",2', "thousands"),
        ("width;r\n1.250;2,5", "thousands"),
        ("width,r\n10,5,2", "no heading"),
        ("width,r\n10", "only 1 of"),
        ("width,r\n2026-03-08,2", "date"),
    ],
)
def test_an_ambiguous_row_is_not_guessed(text, words):
    assert words in values(text)[0]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"widht,r\n1,2", "Did you mean width"),
        (b"1,2\n3,4", "No column"),
        (b"r,R\n1,2", "2 columns"),
        (b"r\n\xe9", "UTF-8"),
        (b"r\n", "no rows"),
    ],
)
def test_a_bad_table_is_refused(data, words):
    with pytest.raises(ModelloError, match=words):
        read_table(data, KNOWN, "t.csv")


@pytest.fixture
def batch(new, tmp_path):
    rounded = cmd("fillet", "f", edges=[{"parallel_to": "Z"}], radius="r")
    new(param("width", 20), param("r", 1), block("width", 20, 5), rounded).call(
        "save", path=str(tmp_path / "p.modello")
    )
    (tmp_path / "t.csv").write_text("name,width,r\n../small,10,2\n=SUM(1),30,50\nlarge,40,\nLARGE,nonsense,1\n")

    def run(scheduler=None):
        summary = run_batch(
            tmp_path / "p.modello",
            tmp_path / "t.csv",
            tmp_path / "out",
            ["stl"],
            None,
            scheduler,
            False,
            45,
            lambda *_: None,
        )
        rows = list(csv.DictReader((tmp_path / "out/results.csv").read_text("utf-8-sig").splitlines()))
        assert [row["name"] for row in rows] == ["_._small", "'=SUM(1)", "large", "LARGE-4"]
        assert [row["status"] for row in rows[:2]] == ["ok", "geometry_failed"] and "nonsense" in rows[3]["error"]
        assert float(rows[0]["volume"]) == exactly(5 * (200 - 16 * CORNER))
        return summary["built"], summary["resumed"], summary["failed"]

    return run


def test_bad_rows_stop_nothing_and_a_second_run_resumes(batch, tmp_path):
    assert batch() == (2, 0, 2)
    (tmp_path / "out/large.stl").unlink()
    assert batch() == (1, 1, 2)
    (tmp_path / "out/large.stl").write_text("somebody's work")
    assert batch() == (0, 1, 3)
    assert (tmp_path / "out/large.stl").read_text() == "somebody's work"


def test_on_a_real_scheduler_with_two_workers(batch, tmp_path):
    def dask(role, *options):
        common = [
            "--host",
            "127.0.0.1",
            "--scheduler-file",
            str(address),
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        return subprocess.Popen([sys.executable, "-m", "dask", role, *common, *options], stderr=subprocess.DEVNULL)

    address = tmp_path / "scheduler.json"
    processes = [dask("scheduler", "--port", "0"), *(dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2))]
    try:
        for _ in range(600):
            if address.exists() and address.read_text().endswith("}"):
                break
            time.sleep(0.1)
        assert batch(json.loads(address.read_text())["address"]) == (2, 0, 2)
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.parametrize(
    ("cell", "inches"), [("2+0.25", 2.25), ("1.5/2", 0.75), ("sqrt(4)", 2), ("-2 * -1", 2), ("1½", 1.5), ("1 ft", 12)]
)
def test_a_heading_s_unit_covers_the_whole_cell(cell, inches):
    (row,) = values(f"width (in)\n{cell}")
    assert evaluate(row["width"], {}).value == exactly(25.4 * inches)


@pytest.mark.parametrize("cell", ["r + 1", "1 cm + 2", "1-3/8", "1-½", "1−1 / 2"])
def test_a_cell_that_a_heading_s_unit_may_cover_in_part_fails(cell):
    (fault,) = values(f"width (in)\n{cell}")
    assert "unclear" in fault or "hyphen" in fault


def test_a_totals_row_is_no_variant():
    rows = [{"width": "1", "r": "2"}, {"width": "3", "r": "4"}]
    assert values("name,width,r\na,1,2\nb,3,4\nTotal,4,6") == values("width,r\n1,2\n3,4\nSum:,6") == rows
    assert "totals" in values("name,width,r\na,1,2\nb,3,4\nTotal (2 parts),4,6")[2]
    assert "totals" in values("name,width,r\na,1,2\nb,3,4\n,4,6")[2]
    assert values("name,width,r\na,1,2\nb,3,4\n,4,7")[2] == {"width": "4", "r": "7"}


def test_only_rows_that_meet_the_requirements_leave_a_file(new, tmp_path):
    part = new(param("width", 10), block("width", 10, 10), cmd("requirement.add", quantity="size_x", max=20))
    part.call("save", path=str(file := tmp_path / "bar.modello"))
    file.write_text(json.dumps(json.loads(file.read_text()) | {"parameters": {"width": 21}}))

    def left(table, *formats):
        (tmp_path / "t.csv").write_text(table)
        summary = run_batch(
            file, tmp_path / "t.csv", tmp_path / "out", list(formats), 1, None, False, 45, lambda *_: None
        )
        return summary["failed"], sorted(path.name for path in (tmp_path / "out").glob("[abc].*"))

    assert left("name,width\na,5\nb,6\nc,500", "step", "brep") == (1, ["a.brep", "a.step", "b.brep", "b.step"])
    (tmp_path / "out/b.brep").write_text("somebody's own")
    assert left("name,width\na,7\nb,-6", "step") == (1, ["a.step", "b.brep"])
    assert left("name,width\na,7.0", "brep") == left("name,width\na,7", "brep") == left("name,width\na,7.0", "brep")
    assert (tmp_path / "out/a.brep").exists()
