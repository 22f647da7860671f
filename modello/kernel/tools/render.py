from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from modello.kernel.base.errors import Json
from modello.kernel.protocol import queries
from modello.kernel.tools.arguments import Subject, Subjects
from modello.kernel.tools.base import Before, DocumentTool, Target, decoded, decoded_list
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace


class Render(DocumentTool):
    """A picture with axes and overall sizes; by default top, iso, front and right. `views`: side words, iso,
    "iso back", "iso bottom", a flat face, or [x, y, z] to look from. `highlight`: names, feature ids, selectors or
    points, coloured and labelled. `section`: "X", "Y" or "Z" cuts through the middle; or a plane, or {plane, offset}.
    `zoom`: what to look at closely. `body`: draw only these. `hidden_lines`: dashed."""

    tool = "render"

    views: Subjects = Field(default_factory=list, max_length=6)
    highlight: Subjects = Field(default_factory=list, max_length=24)
    section: Target = None
    zoom: Subject = None
    body: Annotated[list[str], BeforeValidator(decoded_list)] = Field(default_factory=list)
    hidden_lines: bool = False
    before: Before = None

    @field_validator("views", mode="wrap")
    @classmethod
    def _listed_in_one_string(cls, value: Any, handler: Any) -> Any:
        value = decoded(value)
        return handler(value.split(",") if isinstance(value, str) else value)

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        return self.ask(queries.Render, workspace, watch)
