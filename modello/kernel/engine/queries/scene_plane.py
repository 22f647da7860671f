"""The frame of a plane that a form refers to, so that a click can become [u, v]."""

from modello.kernel.document.fields import Input, Length, Scope
from modello.kernel.document.log import Log
from modello.kernel.document.references import Plane
from modello.kernel.document.validation import validate
from modello.kernel.engine.evaluator import Evaluator
from modello.kernel.engine.lookup import Lookup
from modello.kernel.errors import Json
from modello.kernel.space import Frame


class _Sheet(Input):
    plane: Plane
    offset: Length


def answer(evaluator: Evaluator, log: Log, before: str | None, plane: str | Json, offset: float | str = 0) -> Frame:
    build = evaluator.build(log)
    sheet = validate(_Sheet, {"plane": plane, "offset": offset}, Scope(build.parameters))
    return Lookup(build, before).plane(sheet.plane).offset(sheet.offset)
