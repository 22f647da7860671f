import json
import re
from math import pi, sqrt

import anyio
import pytest
from mcp import Client, MCPError

from modello.kernel import guide
from modello.kernel.base.errors import ModelloError
from modello.kernel.features.registry import commands
from modello.kernel.tools import dispatch
from modello.kernel.tools.get_guide import GetGuide
from modello.mcp import server
from tests.support import CORNER, exactly


def ring(radius, leg, inward):
    """The volume of a chamfer round a circle, by Pappus."""
    return pi * leg**2 * (radius + (-leg if inward else leg) / 3)


def frustum(height, section):
    return height / 6 * (section(0) + 4 * section(0.5) + section(1))


def rounded(length, width, radius):
    return length * width - 4 * CORNER * radius**2


BOX = rounded(80, 50, 5) * 25 - rounded(76, 46, 3) * 23 + 4 * pi * (3.5**2 * 23 - 1.25**2 * 10) - 144
LID = (rounded(80, 50, 5) - 4 * pi * 1.7**2) * 2 + (rounded(75.6, 45.6, 2.8) - rounded(72.6, 42.6, 1.3)) * 3
VOLUMES = {
    "new_part": (rounded(80, 50, 5) - 2 * pi * 2.25**2) * 6 - 1200,
    "change_part": (1800 - 8 - 27 * pi) * 8,
    "edit_import": (rounded(60, 40, 5) - 18 * pi - 16 * pi) * 12,
    "design_for_print": pi * (400 * 30 - 324 * 28) - ring(20, 0.6, True),
    "names": 16000 + 640 * pi + ring(8, 1, False) - ring(8, 1, True) - 160 * CORNER,
    "planes": 24000 - 40 * pi + 480,
    "enclosure": BOX + LID,
    "bracket": 96 * 160 + 26 * 13 * 3 - 4 * (12.5 * pi + 96 + 9 * pi + 50 * CORNER),
    "flange": pi * (20250 + 484 * 15 - 156.25 * 25 - 6 * (20.25 * 7 + 147)) - ring(12.5, 1, False),
    "pipe": 36 * pi * (210 - 100 + 25 * pi),
    "spring": pi * 2 * pi * 10 * 4,
    "loft": frustum(50, lambda t: (60 - 30 * t) * (40 - 20 * t))
    - frustum(50, lambda t: (60 - 30 * t - 4 * sqrt(1.09)) * (40 - 20 * t - 4 * sqrt(1.04))),
}


def examples(text):
    return [json.loads(block) for block in re.findall(r"```json\n(.*?)```", text, re.S)]


@pytest.mark.parametrize("name", guide.topics())
def test_every_example_builds_a_sound_part(new, name):
    part, batches = new(), examples(guide.topics()[name].text)
    assert batches
    for batch in batches:
        part.run(*batch)
    assert part.call("check")["passed"]
    for entity in (*part.find(kind="face")[::3], *part.find(kind="edge")[::20], *part.find(kind="body")):
        assert part.call("inspect", target=entity["name"])["created_by"] in part.log.positions
    if name in VOLUMES:
        assert part.volume == exactly(VOLUMES[name], rel=1e-5)


def test_the_instructions_are_short_and_enough_for_a_first_part(new):
    assert len(guide.instructions().encode()) < 2000
    (batch,) = examples(guide.instructions())
    assert new(*batch).volume == exactly(19200 - 360 * CORNER)


def test_the_guide_names_only_real_commands_and_the_tool_names_every_topic():
    text = guide.instructions() + "".join(topic.text for topic in guide.topics().values())
    named = re.findall(r"\b(?:feature|history|note|requirement|datum|parameter|material)\.[a-z_]+", text)
    assert set(named) <= commands().keys()
    assert all(name in GetGuide.__doc__ for name in guide.topics())


@pytest.mark.parametrize(
    ("asked", "name"),
    [("New part", "new_part"), ("selectors", "names"), ("box with lid", "enclosure"), ("threads", "thread")],
)
def test_a_topic_is_found_by_its_words(workspace, asked, name):
    assert dispatch.run(workspace, "get_guide", {"topic": asked})["topic"] == name


def test_an_unknown_topic_lists_the_known():
    with pytest.raises(ModelloError, match="enclosure"):
        guide.topic("zeppelin")


def test_prompts_and_resources_are_the_same_texts(workspace):
    async def job():
        async with Client(server.create(workspace)) as client:
            assert [prompt.name for prompt in (await client.list_prompts()).prompts] == list(guide.topics())
            prompt = await client.get_prompt("flange", {"request": "DN 50 {x}"})
            text = prompt.messages[0].content.text
            assert text.startswith(guide.topic("flange").text) and "DN 50 {x}" in text
            for resource in (await client.list_resources()).resources:
                (contents,) = (await client.read_resource(resource.uri)).contents
                assert contents.text == guide.topic(resource.name).text
            with pytest.raises(MCPError):
                await client.read_resource("modello://guide/none")

    anyio.run(job)
