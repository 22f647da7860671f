from typing import Annotated, Any

from pydantic import BeforeValidator, WithJsonSchema

from modello.kernel.base.errors import Json
from modello.kernel.protocol.queries import CheckQuery, OverviewQuery
from modello.kernel.tools.arguments import PageOffset, decoded
from modello.kernel.tools.base import DocumentTool
from modello.kernel.tools.parameter_range import parameter_range
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace

# The worker evaluates these, where the document's parameters are known.
_Limit = Annotated[Any, WithJsonSchema({"type": "number"})]
_Direction = Annotated[Any, BeforeValidator(decoded), WithJsonSchema({"type": "string"})]


class Check(DocumentTool):
    """Whether the model is sound: it builds, its bodies are valid and do not overlap, and its requirements hold. Also
    lists gaps between bodies and warns of sealed cavities. On request: walls under `min_wall`, gaps under
    `min_clearance`, faces past `max_overhang` degrees from vertical when printed with `up` ("Z") upward, and how far a
    `parameter` can move each way before a feature fails."""

    tool = "check"

    min_wall: _Limit = None
    min_clearance: _Limit = None
    max_overhang: _Limit = None
    up: _Direction = None
    parameter: str | None = None
    offset: PageOffset = 0

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        snapshot = workspace.snapshot(self.document, watch)
        limits = self.model_dump(exclude={"document", "parameter", "offset"})
        checked = workspace.ask(CheckQuery(snapshot.log, limits, self.offset), watch)
        result = {"revision": snapshot.record.revision, **checked}
        if self.parameter is None or self.offset:
            return result
        # A broken document takes any edit that does not break it sooner, so trials would prove nothing.
        if "problems" in workspace.ask(OverviewQuery(snapshot.log), watch):
            return result | {"parameter": {"name": self.parameter[:64], "note": "Not searched: the history fails."}}
        return result | {"parameter": parameter_range(workspace, snapshot.log, self.parameter, watch)}
