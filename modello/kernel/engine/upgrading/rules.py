"""Holds older features to the newer rules, as far as the document still builds, and writes down their choices."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from modello.kernel.base.mesh import Floats
from modello.kernel.base.tolerances import SAME_SIZE, TOUCH
from modello.kernel.document.log import WAIVED, Log
from modello.kernel.engine.regeneration.evaluator import Build, Evaluator
from modello.kernel.engine.regeneration.model import Model


def unsettled(log: Log) -> Log:
    """The log with every rule waived. A feature stays so until it is first built."""
    return replace(
        log, features=tuple(e if e.suppressed else replace(e, choices=e.choices | {WAIVED: True}) for e in log.features)
    )


def settled(evaluator: Evaluator, log: Log, notices: list[str]) -> Build:
    """Builds the unsettled features as they were, and then drops each waiver that the log can do without."""
    waiting = [entry.id for entry in log.features if entry.choices.get(WAIVED) is True]
    old = new = evaluator.build(log, dict.fromkeys(waiting, frozenset()))
    excused = [name for name in waiting if name in old.reports and WAIVED in old.entries[log.position(name)].choices]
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
        elif not np.allclose(gain := _gain(new, name), gains[name], rtol=SAME_SIZE / 10, atol=10 * TOUCH):
            change = round(gain[0] - gains[name][0], 6)
            how = f"changed by {change:+.6g} mm³" if change else "moved"
            notices.append(f"{name} was built wrongly, and has {how}. {rules}")
        elif old.model_at(index + 1).sketches.get(name) != new.model_at(index + 1).sketches.get(name):
            notices.append(f"{name} was drawn wrongly, and has changed, with all that is made from it. {rules}")
    return new


def _without_waivers(build: Build, names: Collection[str]) -> Build:
    features = tuple(
        replace(entry, choices={key: value for key, value in entry.choices.items() if key != WAIVED})
        if entry.id in names
        else entry
        for entry in build.entries
    )
    return build.evaluator.build(replace(build.log, features=features), dict.fromkeys(names, frozenset()))


def _gain(build: Build, name: str) -> Floats:
    """What a feature adds to the volume, and to its moments."""

    def moments(model: Model) -> Floats:
        bulks = [body.solid.bulk for body in model.bodies.values()]
        return np.array([(size, *center * size) for size, center in bulks]).reshape(-1, 4).sum(axis=0)

    index = build.log.position(name)
    return moments(build.model_at(index + 1)) - moments(build.model_at(index))
