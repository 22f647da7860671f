from tests.support import cmd


def importing(path, **options):
    """So that the volume is the drawing's area."""
    return [
        cmd("sketch.import", "s", path=str(path), plane="XY", **options),
        cmd("extrude", "e", sketch="s", distance=1, allow_split=True),
    ]
