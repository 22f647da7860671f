"""The few facts about a build that most replies carry."""

from modello.kernel.base import paging
from modello.kernel.base.errors import Json
from modello.kernel.engine.regeneration.evaluator import Build
from modello.kernel.engine.regeneration.losses import explained
from modello.kernel.engine.regeneration.model import Model
from modello.kernel.protocol.results import Overview, typed


def describe_body(model: Model, name: str) -> Json:
    body, material = model.bodies[name], model.material_of(name)
    optional = {"color": body.color, "material": material and (material.name or material.density)}
    shown = {"name": name, "volume": round(body.solid.volume, 6), "bbox": body.solid.box.to_json()}
    return shown | {key: value for key, value in optional.items() if value}


def problems(build: Build) -> Json:
    """What every reply about a document that builds only in part must say."""
    if build.failure is None:
        return {}
    error = explained(build, is_new=False)
    message = (
        f"{error.message} The model is built only up to here; {len(build.entries) - build.built} features are left out."
    )
    return {"problems": [{"code": error.code, "message": message, "feature": error.details.get("feature")}]}


def sketch_warnings(model: Model) -> list[Json]:
    return [
        {"code": code, "message": message, "feature": sketch.id}
        for sketch in model.sketches.values()
        for code, message in sketch.warnings
    ]


def overview(build: Build) -> Overview:
    model = build.model
    bodies = paging.summary("bodies", list(model.bodies), 2500, lambda name: describe_body(model, name))
    warnings = paging.summary("warnings", found, 800) if (found := sketch_warnings(model)[::-1]) else {}
    return typed(Overview, {"volume": model.volume, **bodies, **problems(build), **warnings})
