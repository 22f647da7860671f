"""Answers `check`."""

from pydantic import Field

from modello.kernel.base import paging
from modello.kernel.base.errors import Json
from modello.kernel.base.space import Z
from modello.kernel.document.fields import Angle, Direction, Input, Length
from modello.kernel.engine.inspection import findings, requirements
from modello.kernel.engine.inspection.summary import problems as unbuilt
from modello.kernel.engine.inspection.summary import sketch_warnings
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.protocol.queries import CheckQuery
from modello.kernel.protocol.results import Checked, typed

_PAGE_BYTES = 9000


class _Limits(Input):
    min_wall: Length | None = Field(None, ge=0)
    min_clearance: Length | None = Field(None, ge=0)
    max_overhang: Angle | None = Field(None, ge=0, le=90)
    up: Direction = Z


def answer(evaluator: Evaluator, query: CheckQuery) -> Checked:
    build = evaluator.build(query.log)
    limits = build.validated(_Limits, {k: v for k, v in query.limits.items() if v is not None}, "check")
    model, states = build.model, requirements.states(build)
    problems = list(unbuilt(build).get("problems", ()))
    problems += [
        {"code": "requirement_failed", "message": state.pop("message"), "requirement": state["id"]}
        for state in states
        if not state["met"]
    ]
    problems += [found for name in model.bodies for found in findings.invalid(model, name)]
    clashes, gaps = findings.between_bodies(model, limits.min_clearance)
    problems += clashes
    if limits.min_wall:
        thin = [found for name in model.bodies for found in findings.thin_walls(model, name, limits.min_wall)]
        problems += sorted(thin, key=lambda found: found["thickness"])
    if (steepest := limits.max_overhang) is not None:
        problems += [found for name in model.bodies for found in findings.overhanging(model, name, steepest, limits.up)]
    warnings = [found for name in model.bodies for found in findings.cavities(model, name)] + sketch_warnings(model)
    if not model.bodies:
        warnings.append({"code": "empty", "message": "There is no body to check."})

    checked = ["history", "validity", "overlap", "cavities", "requirements"]
    checked += [name for name in ("min_wall", "min_clearance", "max_overhang") if getattr(limits, name) is not None]
    result: Json = {"passed": not problems, "checked": checked, "problem_count": len(problems), "problems": []}
    # The lists are paged as one, so that a single offset reaches everything.
    lists = {"problems": problems, "warnings": warnings, "requirements": states, "clearances": gaps}
    page = paging.page(
        "items", [(key, item) for key, items in lists.items() for item in items], query.offset, _PAGE_BYTES
    )
    for key, item in page.pop("items"):
        result.setdefault(key, []).append(item)
    return typed(Checked, result | page)
