"""Holds older features to the newer rules, as far as the document still builds, and writes down their choices."""

import math
from collections.abc import Collection
from dataclasses import replace

from modello.kernel.document.log import WAIVED, Log
from modello.kernel.engine.evaluator import Build, Evaluator


def settled(evaluator: Evaluator, log: Log, notices: list[str]) -> Log:
    """Builds it as it was, with every rule waived, and then drops each waiver that it can do without."""
    features = tuple(entry if entry.suppressed else replace(entry, choices={WAIVED: True}) for entry in log.features)
    old = new = evaluator.build(replace(log, features=features), dict.fromkeys(log.positions, frozenset()))
    excused = [entry.id for entry in old.entries[: old.built] if WAIVED in entry.choices]
    gains = {name: _gain(old, name) for name in excused}
    for names in [excused, *([name] for name in excused)] if excused else ():
        if (trial := _without_waivers(new, names)).built >= old.built:
            new = trial
            if names is excused:
                break
    for name in excused:
        index = log.position(name)
        parsed = old.parsed[index]
        assert parsed
        rules = " ".join(parsed.feature.rules[rule] for rule in old.entries[index].choices[WAIVED])
        if WAIVED in new.entries[index].choices:
            notices.append(f"{name} keeps its shape, but breaks a newer rule, which an edit of it must meet. {rules}")
        elif not math.isclose(gain := _gain(new, name), gains[name], rel_tol=1e-7, abs_tol=1e-6):
            notices.append(f"{name} was built wrongly, and has changed by {gain - gains[name]:+.6g} mm³. {rules}")
    evaluator.cache.keep(new.key, new.model)
    return new.log


def _without_waivers(build: Build, names: Collection[str]) -> Build:
    features = tuple(
        replace(entry, choices={key: value for key, value in entry.choices.items() if key != WAIVED})
        if entry.id in names
        else entry
        for entry in build.entries
    )
    return build.evaluator.build(replace(build.log, features=features), dict.fromkeys(names, frozenset()))


def _gain(build: Build, name: str) -> float:
    index = build.log.position(name)
    return build.model_at(index + 1).volume - build.model_at(index).volume
