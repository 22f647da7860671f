from math import pi

import pytest

from modello.kernel.base.errors import ModelloError
from modello.kernel.exchange import importing
from modello.kernel.exchange.step.step_links import links
from tests.kernel.exchange.samples import Tree, box, opened, place, rod, step_file
from tests.support import exactly

VOLUME = 6000 + 2 * 5 * pi


def assembly(folder, schema="AP214IS", pin_as="pin.stp"):
    tree = Tree()
    pin, base = tree.part(rod(1, 5), "pin", (0, 0, 255)), tree.part(box(), "base")
    tree.group("all", (base, place()), (pin, place(20)), (pin, place(30)))
    path = tree.write(folder / "all.stp", schema=schema, linked=True)
    assert "MANIFOLD_SOLID_BREP" not in path.read_text()
    path.write_text(path.read_text().replace("'pin.stp'", f"'{pin_as}'"))
    return path


@pytest.mark.parametrize("schema", ["AP203", "AP214IS", "AP242DIS"])
def test_linked_parts_are_placed_and_embedded(workspace, tmp_path, schema):
    part = opened(workspace, assembly(tmp_path, schema))
    assert part.volume == exactly(VOLUME)
    assert list(part.bodies) == ["base", "pin_1", "pin_2"]
    assert part.bodies["pin_2"]["bbox"]["min"] == pytest.approx([29, -1, 0])
    assert set(part.log.features[0].files) == {"all.stp", "base.stp", "pin.stp"}


@pytest.mark.parametrize(
    ("written", "found"),
    [(r"parts\\\X2\30D430F3\X0\.STP", "parts/ピン.STP"), (r"C:\\Users\\x\\pin''s.stp", "pin's.stp")],
)
def test_links_as_windows_writes_them(workspace, tmp_path, written, found):
    path = assembly(tmp_path, pin_as=written)
    (tmp_path / "parts").mkdir()
    (tmp_path / "pin.stp").rename(tmp_path / found)
    assert opened(workspace, path).volume == exactly(VOLUME)


def test_a_linked_file_has_its_own_unit_and_links(workspace, tmp_path):
    (tmp_path / "inner").mkdir()
    assembly(tmp_path / "inner")
    step_file(tmp_path / "inner/pin.stp", box(2, 2, 2), unit="INCH")
    assert opened(workspace, assembly(tmp_path, pin_as="inner/all.stp")).volume == exactly(6000 + 2 * 6016)


@pytest.mark.parametrize(
    ("link", "cause"),
    [("gone.stp", "no file .*gone.stp"), ("../../pin.stp", "outside the allowed"), ("pin.CATPart", "not a STEP")],
)
def test_a_part_that_cannot_be_had_is_an_error(workspace, tmp_path, link, cause):
    with pytest.raises(ModelloError, match=cause):
        opened(workspace, assembly(tmp_path, pin_as=link))


def test_files_that_link_to_each_other(workspace, tmp_path):
    path = assembly(tmp_path)
    (tmp_path / "pin.stp").write_text(path.read_text().replace("'pin.stp'", "'all.stp'"))
    with pytest.raises(ModelloError, match="link back"):
        opened(workspace, path)


@pytest.mark.parametrize("schema", ["AP203", "AP214IS"])
def test_the_library_reads_nothing_from_disk(tmp_path, monkeypatch, schema):
    """Both files lie where it would look, and the links are hidden from Modello's own search."""
    monkeypatch.chdir(tmp_path)
    data = assembly(tmp_path, schema, pin_as=str(tmp_path / "pin.stp")).read_bytes()
    monkeypatch.setattr("modello.kernel.exchange.step.step_links.links", lambda *_: {})
    with pytest.raises(ModelloError, match="holds no solid"):
        importing.load("part", "all.stp", {"all.stp": data}.__getitem__, [])


def test_a_document_attached_to_a_part_with_a_shape_is_no_link(tmp_path):
    text = step_file(tmp_path / "a.stp", box()).read_text()
    product = text.partition(" = PRODUCT_DEFINITION(")[0].rpartition("\n")[2]
    attached = f"#9001=DOCUMENT_FILE('old.stp','',$,$,'',$);#9002=APPLIED_DOCUMENT_REFERENCE(#9001,'',({product}));"
    assert links("a.stp", text.replace("DATA;", "DATA;" + attached).encode()) == {}
