import re
from pathlib import Path

from scripts import command_reference

ROOT = Path(__file__).parent.parent


def test_the_command_reference_is_up_to_date():
    assert command_reference.PAGE.read_text(encoding="utf-8") == command_reference.text(), "run `make docs`"


def test_links_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.md")]
    links = [
        (page, link)
        for page in pages
        for link in re.findall(r"\]\((?!https?:|#)([^)#\s]+\.\w+)", page.read_text("utf-8"))
    ]
    assert links and [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
