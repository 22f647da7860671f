"""Finds the instances in a STEP assembly that OpenCascade would drop or misplace without a word."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from modello.kernel.exchange.step.step_links import Record, records_in


@dataclass
class Faults:
    """Each text says which instance, and what it lacks."""

    has_mapped: bool = False  # whether any is placed by a MAPPED_ITEM, as older writers do
    dropped: list[str] = field(default_factory=list)
    misplaced: list[str] = field(default_factory=list)


def faults(data: bytes, linked: Collection[int]) -> Faults:
    """`linked` are the product definitions whose shapes other files hold."""
    found = Faults()
    if b"NEXT_ASSEMBLY_USAGE_OCCURRENCE" not in data:
        return found
    tree = _Tree(data)
    for instance, parent, child in tree.instances:
        which = f"{tree.name(child)} in {tree.name(parent)} (#{instance})"
        has_shape = child in tree.shapes or child in tree.assemblies or child in linked
        if instance not in tree.relations and (instance in tree.shapes or tree.is_mapped(child)):
            found.has_mapped = True
        elif not (relation := tree.relations.get(instance)) or not (has_shape or tree.places_geometry(relation)):
            found.dropped.append(f"{which}: no {'placement' if has_shape else 'shape'}")
        elif not has_shape:
            found.misplaced.append(f"{which} has no shape record")
        elif not tree.has_sound_transformation(relation):
            found.misplaced.append(f"{which} has a damaged placement")
    return found


class _Tree:
    def __init__(self, data: bytes) -> None:
        self.kinds = records_in(data)
        self.records = {number: record for records in self.kinds.values() for number, record in records.items()}
        usages = self.kinds["NEXT_ASSEMBLY_USAGE_OCCURRENCE"].items()
        self.instances = [(number, *usage.numbers[:2]) for number, usage in usages if len(usage.numbers) > 1]
        self.assemblies = {parent for _, parent, _ in self.instances}
        self.shapes = dict(self._owned("SHAPE_DEFINITION_REPRESENTATION", 0, 1))
        self.relations = dict(self._owned("CONTEXT_DEPENDENT_SHAPE_REPRESENTATION", 1, 0))
        self.mapped = {number for record in self.kinds["REPRESENTATION_MAP"].values() for number in record.numbers}

    def name(self, definition: int) -> str:
        product = self.records.get(self._first(self._first(definition)))
        return next(filter(None, product.texts[1::-1] if product else ()), "a part")[:100]

    def is_mapped(self, definition: int) -> bool:
        return self.shapes.get(definition) in self.mapped

    def places_geometry(self, relation: int) -> bool:
        """A plain SHAPE_REPRESENTATION holds only axes, unless it is related to another."""
        related = {
            number for record in self.kinds["SHAPE_REPRESENTATION_RELATIONSHIP"].values() for number in record.numbers
        }
        shapes = self.records[relation].numbers[:2] if relation in self.records else ()
        return any(shape in related or shape not in self.kinds["SHAPE_REPRESENTATION"] for shape in shapes)

    def has_sound_transformation(self, relation: int) -> bool:
        if (record := self.records.get(relation)) is None or len(record.numbers) < 3:
            return False
        transformation = self.records.get(record.numbers[2])
        if transformation is None or transformation.kind != "ITEM_DEFINED_TRANSFORMATION":
            return True
        axes = [self.records.get(number) for number in transformation.numbers]
        return len(axes) == 2 and all(axis and "AXIS2" in axis.kind for axis in axes)

    def _first(self, number: int) -> int:
        return next(iter(self.records.get(number, Record("", [], [])).numbers), 0)

    def _owned(self, kind: str, owner: int, owned: int) -> Iterator[tuple[int, int]]:
        """These records name their owner through its PRODUCT_DEFINITION_SHAPE."""
        for record in self.kinds[kind].values():
            if len(record.numbers) == 2:
                yield self._first(record.numbers[owner]), record.numbers[owned]
