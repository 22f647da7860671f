"""Format 1's inputs, rewritten where the same text now means something else or is refused."""

import contextlib
import copy
import graphlib
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from modello.kernel.base.errors import Json, ModelloError, quoted
from modello.kernel.base.tolerances import NEAR_ZERO, ROUND_OFF
from modello.kernel.document import inputs
from modello.kernel.document.expressions import NUMBER, TYPOGRAPHY, UNIT, evaluate, names_in
from modello.kernel.document.fields import Scope
from modello.kernel.document.log import FORMAT_VERSION, Entry, Log, LogSection, digest
from modello.kernel.document.parameters import Values
from modello.kernel.document.pending_log import retire
from modello.kernel.document.quantities import UNITS, Quantity
from modello.kernel.engine.upgrading.imported_sketches import with_options
from modello.kernel.features.registry import parse

# In format 1 a unit belonged to the one number or unspaced fraction before it.
_FRACTION = r"(?<![/^])(?<![/^] )(?<!\*\*)(?:(?P<whole>\d+)\s+)?(?P<over>\d+)/(?P<under>\d+)"
_MEASURE = re.compile(rf"(?:(?<![\w.])(?:{_FRACTION}|{NUMBER})|(?P<bracket>\)))\s*{UNIT}")
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*(?!\w|\s*\()")
_PAST_ANY_FACE = 1_000_000
_COUNTERSINKS = {"M3.5": 7.84, "M18": 36.96, "M22": 44.35, "M24": 48.38}  # its sizes that no standard has


def rewritten(log: Log, notices: list[str]) -> Log:
    values: dict[str, Quantity] = {}
    parameters = dict(log.parameters)
    uses = {name: names_in(_plain(source, {})) & parameters.keys() for name, source in parameters.items()}
    with contextlib.suppress(graphlib.CycleError, ModelloError):  # it did not build in format 1 either
        for name in graphlib.TopologicalSorter(uses).static_order():
            if isinstance(source := parameters[name], str):
                parameters[name] = _expression(source, values, f"Parameter {name}", notices)
            values[name] = evaluate(parameters[name], values)
    features = tuple(_countersunk(_entry(entry, "features", values, notices), notices) for entry in log.features)
    features = tuple(with_options(_imported(entry), log, Scope(values), notices) for entry in features)
    requirements = tuple(_entry(entry, "requirements", values, notices) for entry in log.requirements)
    last_ids: dict[str, int] = {}
    for name in set(_mentioned(log)) - {entry.id for entry in features}:
        retire(name, last_ids)
    return Log(parameters, features, requirements, log.notes, log.files, dict(sorted(last_ids.items())), FORMAT_VERSION)


def _mentioned(log: Log) -> Iterator[str]:
    """What suppressed features name, which may have been deleted since."""
    for entry in (*log.features, *log.requirements):
        for _, text in inputs.strings(entry.input) if entry.suppressed else ():
            yield from re.findall(r"(?<![\w.])[a-z_]+\d+", text)


def _entry(entry: Entry, section: LogSection, values: Values, notices: list[str]) -> Entry:
    waiting, refused = {text for _, text in inputs.expressions(entry.input)}, True
    while refused:  # validating a point stops at its first bad coordinate
        scope = Scope(values)
        with contextlib.suppress(ModelloError):
            parse(entry, scope, section)
        sources = waiting.intersection(source for source in scope.refused if isinstance(source, str))
        refused = bool(sources)
        sources = sources or {source for source in waiting if _value(source, values) is not None}
        changes = {source: _expression(source, values, entry.id, notices, refused) for source in sorted(sources)}
        entry, waiting = replace(entry, input=_substituted(entry.input, changes)), waiting - sources
    return entry


def _substituted(input: Json, changes: dict[str, str]) -> Json:
    result = copy.deepcopy(input)
    for path, text in inputs.expressions(input):
        inputs.part_at(result, path[:-1])[path[-1]] = changes.get(text, text)
    return result


def _expression(source: str, values: Values, owner: str, notices: list[str], refused: bool = False) -> str:
    plain = _plain(source, values)
    was, now = _value(plain, values), None if refused else _value(source, values)
    if was is not None and now is None:
        notices.append(
            f"{owner}: {quoted(source)} has ambiguous or wrong units. It keeps its value of {was:.6g}, "
            f"written as {quoted(plain)}. Check that this is what was meant."
        )
        return plain
    if was is not None and now is not None and not math.isclose(was, now, rel_tol=ROUND_OFF, abs_tol=NEAR_ZERO):
        notices.append(f"{owner}: {quoted(source)} was misread as {was:.6g}, and is now {now:.6g}.")
    return source


def _value(source: str, values: Values) -> float | None:
    try:
        return evaluate(source, values).value
    except ModelloError:
        return None


def _plain(source: object, values: Values) -> str:
    """An expression as format 1 read it, in bare millimetres and degrees."""

    def measure(match: re.Match[str]) -> str:
        unit = UNITS[match["unit"]].value ** int(match["power"] or 1)
        if match["bracket"]:
            return f") * {unit!r}"
        if match["number"]:
            return f"{float(match['number']) * unit:.15g}"
        return f"(({match['whole'] or 0} + {match['over']} / {match['under']}) * {unit!r})"

    def name(match: re.Match[str]) -> str:
        word = unicodedata.normalize("NFKC", match[0])
        if word not in values:
            return repr(math.pi) if word == "pi" else word
        powers = {"mm": values[word].length, "deg": values[word].angle}
        units = "".join(f" / (1 {unit})" + f"^{power:g}" * (power != 1) for unit, power in powers.items() if power)
        bare = f"({word}{units})" if units else word
        return f"({bare} deg / 1 deg)" if values[word].pi else bare  # so that it is not taken for radians

    return _NAME.sub(name, _MEASURE.sub(measure, str(source).translate(TYPOGRAPHY)))


def _countersunk(entry: Entry, notices: list[str]) -> Entry:
    size = str(entry.input.get("size")).upper()
    if entry.command != "feature.hole" or entry.input.get("countersink") is not True or size not in _COUNTERSINKS:
        return entry
    notices.append(
        f"{entry.id}: its {size} countersink of Ø{_COUNTERSINKS[size]:g} is no standard size. It is kept; "
        "set countersink to true for the standard one."
    )
    return replace(entry, input=entry.input | {"countersink": {"diameter": _COUNTERSINKS[size]}})


def _imported(entry: Entry) -> Entry:
    """Its file may be replaced before it is next built, and the new faces must then get numbers that none had."""
    names = {"file": digest(entry.files), "last": _PAST_ANY_FACE}
    return replace(entry, choices={"names": names}) if entry.command == "feature.import" else entry
