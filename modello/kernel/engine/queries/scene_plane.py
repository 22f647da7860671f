"""The frame of a plane that a form refers to, so that a click can become [u, v]."""

from modello.kernel.base.space import Frame
from modello.kernel.document.fields import Input, Length, Scope
from modello.kernel.document.references import Plane
from modello.kernel.document.validation import validate
from modello.kernel.engine.inspection.lookup import Lookup
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.protocol.queries import ScenePlaneQuery


class _Sheet(Input):
    plane: Plane
    offset: Length


def answer(evaluator: Evaluator, query: ScenePlaneQuery) -> Frame:
    build = evaluator.build(query.log)
    sheet = validate(_Sheet, {"plane": query.plane, "offset": query.offset}, Scope(build.parameters))
    return Lookup(build, query.before).plane(sheet.plane).offset(sheet.offset)
