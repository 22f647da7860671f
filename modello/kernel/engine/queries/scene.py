"""A model's meshes, sketches and datums, for the app to draw."""

from modello.kernel import geometry
from modello.kernel.engine.inspection.summary import problems
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.protocol.queries import SceneQuery
from modello.kernel.protocol.scene import Scene, SceneBody


def answer(evaluator: Evaluator, query: SceneQuery) -> Scene:
    build = evaluator.build(query.log)
    evaluator.cache.keep(build.key, build.model)
    count = min(query.log.positions.get(query.before or "", build.built), build.built)
    model = build.model_at(count)
    meshes = geometry.mesh.display_meshes([body.solid for body in model.bodies.values()])
    bodies = {
        name: SceneBody(
            mesh,
            body.color,
            body.solid.volume,
            [model.catalog.creator(face) for face in topology_of(body.solid).faces],
        )
        for (name, body), mesh in zip(model.bodies.items(), meshes, strict=True)
    }
    used = {maker for uses in model.uses().values() for use in uses for maker in use.makers}
    masses = [model.mass(name) for name in bodies]
    return Scene(
        bodies,
        model.sketches,
        model.datums,
        unused=tuple(name for name in (*model.sketches, *model.datums) if name not in used),
        before=query.before if count < build.built else None,
        volume=model.volume,
        mass=sum(filter(None, masses)) if masses and all(masses) else None,
        problem=next(iter(problems(build).get("problems", ())), None),
    )
