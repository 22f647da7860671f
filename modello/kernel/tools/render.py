from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from modello.kernel.document.log import Log
from modello.kernel.protocol.queries import RenderQuery
from modello.kernel.tools.arguments import Before, SubjectArgument, Subjects, TargetArgument, decoded, decoded_list
from modello.kernel.tools.base import QueryTool


class Render(QueryTool):
    """A picture with axes and overall sizes; by default top, iso, front and right. `views`: side words, iso,
    "iso back", "iso bottom", a flat face, or [x, y, z] to look from. `highlight`: names, feature ids, selectors or
    points, coloured and labelled. `section`: "X", "Y" or "Z" cuts through the middle; or a plane, or {plane, offset}.
    `zoom`: what to look at closely. `body`: draw only these. `hidden_lines`: dashed."""

    tool = "render"

    views: Subjects = Field(default_factory=list, max_length=6)
    highlight: Subjects = Field(default_factory=list, max_length=24)
    section: TargetArgument = None
    zoom: SubjectArgument = None
    body: Annotated[list[str], BeforeValidator(decoded_list)] = Field(default_factory=list)
    hidden_lines: bool = False
    before: Before = None

    @field_validator("views", mode="wrap")
    @classmethod
    def _listed_in_one_string(cls, value: Any, handler: Any) -> Any:
        value = decoded(value)
        return handler(value.split(",") if isinstance(value, str) else value)

    def query(self, log: Log) -> RenderQuery:
        return RenderQuery(
            log, self.views, self.highlight, self.section, self.zoom, self.body, self.hidden_lines, self.before
        )
