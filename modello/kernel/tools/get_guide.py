from modello.kernel import guide
from modello.kernel.base.errors import Json
from modello.kernel.tools.base import Tool
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace


class GetGuide(Tool):
    """Workflows and tested recipes with their pitfalls. Topics: new_part, change_part, edit_import, design_for_print,
    names, planes, enclosure, bracket, flange, shaft, pipe, spring, thread, text, loft. Without one: how to begin."""

    tool = "get_guide"

    topic: str = ""

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        if self.topic.strip():
            found = guide.topic(self.topic)
            return {"topic": found.name, "text": found.text}
        text = f"{guide.instructions()}\n\n{guide.topics()['new_part'].text}"
        return {"text": text, "topics": {name: topic.title for name, topic in guide.topics().items()}}
