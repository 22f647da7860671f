"""The frame of a plane that a form refers to, so that a click can become [u, v]."""

from modello.kernel.base.space import Frame
from modello.kernel.engine.inspection.lookup import Lookup
from modello.kernel.engine.inspection.section_planes import OffsetPlane
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.protocol.queries import ScenePlaneQuery


def answer(evaluator: Evaluator, query: ScenePlaneQuery) -> Frame:
    build = evaluator.build(query.log)
    given = build.validated(OffsetPlane, {"plane": query.plane, "offset": query.offset})
    return Lookup(build, query.before).plane(given.plane).offset(given.offset)
