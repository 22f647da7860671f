"""Checks a finished sketch, and says in brief what it holds."""

from collections.abc import Sequence
from typing import Any

from modello.kernel.base.errors import Json, listing
from modello.kernel.planar.areas import Profile, areas_of
from modello.kernel.planar.curves import Sketch
from modello.kernel.planar.joining import OpenOutline, drawn
from modello.kernel.planar.points import rounded

_MOST = 16  # items of a list in a reply


def described(sketch: Sketch) -> Json:
    """Refuses loops that no feature could use. An open sketch passes, as it may be a sweep's path."""
    ids = list(dict.fromkeys(curve.id for curve in drawn(sketch.curves)))
    facts: Json = {"frame": sketch.frame.to_json(), "curves": ids[:_MOST]}
    if len(ids) > _MOST:
        facts |= {"curves": ids[: _MOST // 2], "curve_count": len(ids)}
    try:
        found = areas_of(sketch)
    except OpenOutline as fault:
        return facts | {"regions": 0} | ({"open_at": fault.details["at"]} if "at" in fault.details else {})
    walled = {curve.entity for area in found for loop in (area.outline, *area.holes) for curve in loop.curves}
    # A hole that crosses its outline is united with it and may vanish, which is easy to miss.
    absorbed = list(dict.fromkeys(curve.entity for curve in drawn(sketch.curves) if curve.entity not in walled))
    return facts | {"regions": len(found)} | ({"make_no_wall": absorbed[:_MOST]} if absorbed else {})


def brief(fields: dict[str, dict[str, Any]]) -> Json:
    """The first few entities' solved fields."""
    shown = {name: {key: _short(value) for key, value in fields[name].items()} for name in list(fields)[:_MOST]}
    return shown | ({"…": f"{len(fields) - _MOST} more"} if len(fields) > _MOST else {})


def _short(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(rounded, value[:_MOST]), *["…"] * (len(value) > _MOST)]
    return rounded(value) if isinstance(value, tuple) else round(value, 6) + 0.0


def turned(profile: Profile) -> Json:
    """The loops whose role an edit has changed."""
    lists = {"now_holes": _with_role(profile.turned, True), "now_material": _with_role(profile.turned, False)}
    return {key: names[:_MOST] for key, names in lists.items() if names}


def warnings(sketch: str, idle: Sequence[tuple[str, bool]], overruled: list[str]) -> tuple[tuple[str, str], ...]:
    """What builds, but is seldom meant."""
    found = (
        ("no_effect", "these holes remove nothing", _with_role(idle, True)),
        ("no_effect", "these loops add no material, as others cover them", _with_role(idle, False)),
        ("overruled", "constraints overrule these parameters", overruled),
    )
    return tuple((code, f"In sketch {sketch}, {what}: {listing(names)}.") for code, what, names in found if names)


def _with_role(loops: Sequence[tuple[str, bool]], hole: bool) -> list[str]:
    return [name for name, is_hole in loops if is_hole == hole]
