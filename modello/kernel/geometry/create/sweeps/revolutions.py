"""Regions turned about an axis."""

from collections.abc import Sequence
from math import radians

from OCP.BRepSweep import BRepSweep_Revol

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import Axis, Frame
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.shapes import ax1, compound, solids_of
from modello.kernel.geometry.brep.solid import Solid, carry_names
from modello.kernel.geometry.create.profiles import Region
from modello.kernel.geometry.create.sweeps.motions import wrong_volume
from modello.kernel.geometry.create.sweeps.space_loops import Outline, span


def revolved(name: str, regions: Sequence[Region], frame: Frame, axis: Axis, angle: float) -> list[Solid]:
    """Each region, turned right-handed by up to 360 degrees either way."""
    axis_off_the_plane(frame, axis)
    outward = axis.direction.cross(frame.normal).unit()
    profile_across_the_axis(regions, axis, Frame.at(axis.origin, outward), angle)
    solids = []
    for region in regions:
        solids.append(turned(name, region, axis, angle))
        guards.checked(solids[-1])
        outline = Outline.of(region, frame.normal)
        wrong_volume(solids[-1], outline.area * axis.distance(outline.center) * radians(abs(angle)))  # Pappus
    return solids


def turned(name: str, region: Region, axis: Axis, angle: float, tag: str = "") -> Solid:
    forward = axis if angle > 0 else Axis(axis.origin, -axis.direction)
    # The usual maker loses faces from the history of a full turn.
    maker = BRepSweep_Revol(region.face, ax1(forward), radians(abs(angle)), True)
    shape = guards.only(solids_of(maker.Shape()))
    born = [(maker.FirstShape(), f"{name}.start"), (maker.LastShape(), f"{name}.end")]
    born += [
        (maker.Shape(edge), f"{name}.side({id}{tag})") for edge, id in sorted(region.edges, key=lambda pair: pair[1])
    ]
    return Solid(shape, carry_names(shape, born=[(face, label) for face, label in born if not face.IsNull()]))


def axis_off_the_plane(frame: Frame, axis: Axis) -> None:
    if abs(frame.normal.dot(axis.direction)) > 1e-7:
        fault = f"is at {abs(90 - frame.normal.degrees_to(axis.direction)):.4g}° to it"
    elif abs(height := frame.height(axis.origin)) > 10 * TOUCH:
        fault = f"is {abs(height):.4g} away from it"
    else:
        return
    raise ModelloError("invalid_input", f"The axis must lie in the sketch's plane, but {fault}.", field="axis")


def profile_across_the_axis(regions: Sequence[Region], axis: Axis, across: Frame, angle: float) -> None:
    """Regions on opposite sides never meet in less than half a turn, so then each is judged alone."""
    faces = [region.face for region in regions]
    for shape in faces if abs(angle) < 180 else [compound(faces)]:
        low, high = span(shape, axis.origin, across.normal)
        if low < -TOUCH and high > TOUCH:
            raise guards.failure(
                f"The profile lies across the axis, {-low:.4g} to one side and {high:.4g} to the other, so it would "
                "sweep through itself. Draw only one side."
            )
