"""What a step should give, whether that is a possible body, and whether Modello's answer agrees."""

from dataclasses import dataclass, replace

import numpy as np

from tests.fuzz import meshes

POSSIBLE, IMPOSSIBLE, UNCLEAR = "possible", "impossible", "unclear"


@dataclass(frozen=True)
class Shadow:
    body: object = None
    sag: float = 0.0  # the most by which any of its surface is off
    crisp: bool = True
    verdict: str = POSSIBLE
    reason: str = ""
    slack: float = 0.0  # the most by which the last change of volume is off


def advanced(before, step):
    """The shadow after a step whose answer is known."""
    after = replace(before, sag=max(before.sag, step.sag), crisp=before.crisp and step.crisp)
    if step.result:
        body = step.result(before.body)
        if body is None:
            return replace(after, body=None, verdict=IMPOSSIBLE if after.crisp else UNCLEAR, reason="it does not fit")
        return _classified(replace(after, body=body, slack=after.sag * body.surface_area()))
    body, slack, verdict = before.body, 0.0, before.verdict
    for tool in step.tools(before.body):
        if body is None:
            body, slack = tool, after.sag * tool.surface_area()
            continue
        low, high = meshes.bounds(body)
        near = tool if step.operation == "add" else tool ^ meshes.box(low - 0.1, high + 0.1)
        slack += 1.5 * after.sag * (body if step.operation == "intersect" else near).surface_area()
        old, body = body, {"add": body.__add__, "cut": body.__sub__, "intersect": body.__xor__}[step.operation](tool)
        if abs(body.volume() - old.volume()) <= slack + 1e-6:
            verdict = UNCLEAR
        if body.is_empty():
            return replace(after, body=body, slack=slack, verdict=UNCLEAR, reason="nothing is left")
    return _classified(replace(after, body=body, slack=slack, verdict=verdict, reason="little or no effect"))


def _classified(shadow):
    pieces = sorted((p for p in shadow.body.decompose() if p.volume() > 1e-9), key=lambda p: -p.volume())
    if len(pieces) != 1:
        gap = 4 * shadow.sag + 1e-3
        apart = len(pieces) == 2 and pieces[1].volume() > shadow.slack and pieces[0].min_gap(pieces[1], gap) >= gap
        return replace(shadow, verdict=IMPOSSIBLE if apart else UNCLEAR, reason="it is in pieces")
    on_lines, doubtful = meshes.contacts(shadow.body)
    if len(on_lines) and shadow.crisp:
        return replace(shadow, verdict=IMPOSSIBLE, reason=f"it touches itself at {on_lines[0]}")
    return replace(shadow, verdict=UNCLEAR) if len(on_lines) or len(doubtful) else shadow


@dataclass(frozen=True)
class Measures:
    """Volume and first moment, in the shadow's coordinates."""

    volume: float = 0.0
    moment: object = 0.0

    @staticmethod
    def of(body):
        return Measures(body.volume(), meshes.moment(body)) if body else Measures()

    @staticmethod
    def reported(reply, pose):
        volume = reply["volume"] / pose.scale**3
        return Measures(volume, volume * pose.local(reply["center_of_mass"]))

    def __sub__(self, other):
        return Measures(self.volume - other.volume, self.moment - other.moment)


def disagreement(reply, pose, shadow, known_error, placed):
    """`known_error` is by how much the mesh was off before, so that a small change is held to a small tolerance."""
    error = Measures.reported(reply, pose) - Measures.of(shadow.body) - known_error
    slack = shadow.slack + (2e-6 + 3e-5 / pose.scale * (not shadow.crisp)) * shadow.body.surface_area() + 1e-9
    if abs(error.volume) > slack:
        return f"the volume is off by {error.volume:.4g} of {shadow.body.volume():.6g}, where {slack:.2g} is allowed"
    if not placed or shadow.body.is_empty():
        return None
    if np.abs(error.moment).max() > slack * (np.abs(meshes.bounds(shadow.body)).max() + 5):
        return f"the centre of mass is off by {error.moment / shadow.body.volume()}"
    # Slivers of a mesh can reach past the true shape, so only a box that is too small for its bulk counts.
    low, high = (np.array(reply["bbox"][end]) for end in ("min", "max"))
    world = shadow.body.transform(np.column_stack([pose.turn * pose.scale, pose.shift]))
    outside = (world - meshes.box(low - 1e-5, high + 1e-5)).volume() / pose.scale**3
    return (
        f"{outside:.3g} of the volume lies outside the box"
        if outside > slack + shadow.sag * shadow.body.surface_area()
        else None
    )
