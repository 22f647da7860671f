"""Evaluates a log, building only the features that the cache does not already cover."""

from __future__ import annotations

import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.document.fields import Scope
from modello.kernel.document.log import Entry, Log, digest
from modello.kernel.document.parameters import evaluate_all
from modello.kernel.document.pending_log import Fresh
from modello.kernel.document.quantities import Quantity
from modello.kernel.document.validation import M, validate
from modello.kernel.engine.regeneration.cache import Cache, code_version
from modello.kernel.engine.regeneration.faults import unexpected
from modello.kernel.engine.regeneration.model import Model
from modello.kernel.engine.regeneration.parsing import Parsed, Parser
from modello.kernel.engine.regeneration.pinning import pinned
from modello.kernel.engine.regeneration.recording_context import RecordingContext
from modello.kernel.engine.regeneration.reuse import Reuse

T = TypeVar("T")
Progress = Callable[[Entry | None, int, int], None]  # the feature now being built, or None; its index; the total
_BUILDS = 6
_CHECKPOINT_SECONDS = 3.0  # a long build leaves models on disk, so that a new worker can go on from there


class Evaluator:
    def __init__(self, cache: Cache, progress: Progress = lambda *_: None) -> None:
        self.cache, self.progress = cache, progress
        self.version, self.reuse, self.parser = code_version(), Reuse(), Parser()
        self.crashing: dict[str, ModelloError] = {}  # features of this request's log that killed an earlier worker
        self._builds: OrderedDict[str, Build] = OrderedDict()

    def build(self, log: Log, fresh: Fresh | None = None, current: Log | None = None) -> Build:
        """Never raises for a feature that fails: the build stops there and holds the failure.

        `current` is the log that this one is an edit of.
        """
        if not fresh and not self.crashing and log.digest in self._builds:
            self._builds.move_to_end(log.digest)
            return self._builds[log.digest]
        build = Build(self, log, fresh or {}, current)
        if not self.crashing and (build.failure is None or not fresh):
            self._builds[build.log.digest] = build
            if len(self._builds) > _BUILDS:
                self._builds.popitem(last=False)
        return build


class Build:
    """One log, evaluated as far as it goes. `log` has its fresh features pinned."""

    def __init__(self, evaluator: Evaluator, log: Log, fresh: Fresh, current: Log | None = None) -> None:
        self.evaluator, self.log, self._current = evaluator, log, current
        self.entries = list(log.features)
        self.parsed: list[Parsed | None] = []  # None where suppressed
        self.keys = [evaluator.version]  # keys[i] is of the model before feature i
        self.reports: dict[str, Json] = {}  # of the features that were visited
        self.failure: ModelloError | None = None
        self.parameters: dict[str, Quantity] = {}
        self.built = 0  # how many features `model` holds
        self._latest, self._checkpoint = (0, Model()), time.monotonic()
        self._progress_key, self._progress_saved = "", self._checkpoint
        try:
            self.parameters = evaluate_all(log.parameters)
            self._run(fresh)
        except ModelloError as error:
            self.failure = error
        self.built = self._latest[0]
        self.model = self._latest[1]
        if fresh:
            self.log = replace(log, features=tuple(self.entries))
        evaluator.progress(None, self.built, len(self.entries))

    @property
    def key(self) -> str:
        return self.keys[self.built]

    def validated(self, model: type[M], data: object, subject: str = "") -> M:
        """A query's argument, with its expressions evaluated by this log's parameters."""
        return validate(model, data, Scope(self.parameters), subject)

    def model_before(self, feature: str | None) -> Model:
        """The model just before a feature, or with None the finished one."""
        if feature is None:
            return self.model
        if (index := self.log.position(feature)) > self.built:
            raise ModelloError("geometry_failed", f"The history does not build as far as {feature}.")
        return self.model_at(index)

    def model_at(self, index: int) -> Model:
        """The model before the feature with this index."""
        start, model = index, None
        while model is None:
            if start == self._latest[0]:
                model = self._latest[1]
            elif (model := Model() if start == 0 else self.evaluator.cache.get(self.keys[start])) is None:
                start -= 1
        self._reached(start, model)
        for position in range(start, index):
            if self.parsed[position]:
                model = self._apply(position, model)
                self.evaluator.cache.put(self.keys[position + 1], model)
                if time.monotonic() - self._checkpoint > _CHECKPOINT_SECONDS:
                    self.evaluator.cache.write(self.keys[position + 1], model)
                    self._checkpoint = time.monotonic()
            self._reached(position + 1, model)
        return model

    def context(
        self, index: int, model: Model | None = None, entry: Entry | None = None, stored: bool = True
    ) -> RecordingContext:
        """The context for building the feature at `index`, or another `entry` in its place."""

        def earlier(name: str) -> RecordingContext:
            position = self.log.positions.get(name)
            if position is None or position >= index or self.entries[position].suppressed:
                state = "is suppressed" if position is not None and position < index else "is not earlier"
                cause = "does not exist" if position is None else state
                raise ModelloError("no_match", f"Feature {name} {cause}.", missing=name)
            return self.context(position)

        entry = entry or self.entries[index]
        parsed = self.evaluator.parser.parse(entry, self.parameters)
        model = model or self.model_at(index)
        return RecordingContext(entry, parsed.feature, parsed.key, model, self.log, self.parameters, earlier, stored)

    def attempt(self, index: int, entry: Entry) -> Model:
        """Pins and builds another entry in a feature's place, and keeps nothing."""
        entry = pinned(self.context(index, entry=entry, stored=False), None, lambda: None)
        return self._guarded(index, lambda: self.evaluator.reuse.built(self.context(index, entry=entry)))

    def _run(self, fresh: Fresh) -> None:
        fresh = self._resumed(fresh) if len(fresh) > 1 else fresh
        for index, entry in enumerate(self.entries):
            if entry.suppressed:
                self.parsed.append(None)
                self.keys.append(self.keys[-1])
                continue
            try:
                parsed = self._prepare(index, fresh)
            except ModelloError as error:
                self.model_at(index)  # an earlier failure comes first
                raise error.with_details(feature=entry.id) from None
            self.parsed.append(parsed)
            self.keys.append(self._key_after(index))
            if entry.id in fresh:
                self._settle(index)
        self.model_at(len(self.entries))

    def _prepare(self, index: int, fresh: Fresh) -> Parsed:
        entry = self.entries[index]
        if entry.id in self.evaluator.crashing:
            raise self.evaluator.crashing[entry.id]
        if entry.id in fresh:
            ctx = self.context(index, stored=False)
            previous = partial(self._previous, entry)
            settled = self._guarded(index, lambda: pinned(ctx, fresh[entry.id], previous))
            if settled.digest != entry.digest:
                entry = self.entries[index] = settled
        return self.evaluator.parser.parse(entry, self.parameters)

    def _previous(self, entry: Entry) -> RecordingContext | None:
        """The context of the version that an edit replaces, if that one was built."""
        index = self._current.positions.get(entry.id) if self._current else None
        if self._current is None or index is None or self._current.features[index].command != entry.command:
            return None
        before = self.evaluator.build(self._current)
        try:
            return before.context(index) if index <= before.built else None
        except ModelloError:
            return None

    def _key_after(self, index: int) -> str:
        parsed, choices = self.parsed[index], self.entries[index].choices
        assert parsed
        return digest(f"{self.keys[index]}{parsed.key}{choices and digest(choices)}".encode())

    def _settle(self, index: int) -> None:
        """Builds a fresh feature, and writes down what it chose."""
        entry, model = self.entries[index], self.model_at(index + 1)
        self.reports[entry.id] = model.report
        if model.choices != entry.choices:
            self.entries[index] = replace(entry, choices=model.choices)
            self.keys[-1] = self._key_after(index)
            self.evaluator.cache.put(self.keys[-1], model)
        if self._progress_key and time.monotonic() - self._progress_saved > _CHECKPOINT_SECONDS:
            settled = [entry.to_json() for entry in self.entries[: index + 1]]
            self.evaluator.cache.write(self.keys[-1], model)
            progress = Model(report={"entries": settled, "reports": self.reports})
            self.evaluator.cache.write(self._progress_key, progress, replace=True)
            self._progress_saved = time.monotonic()

    def _resumed(self, fresh: Fresh) -> Fresh:
        """Takes over what an earlier worker finished of this same build. Returns the features still to pin."""
        written = {name: None if fields is None else sorted(fields) for name, fields in fresh.items()}
        current = self._current and self._current.digest
        self._progress_key = digest([self.evaluator.version, self.log.digest, current, written])
        if (progress := self.evaluator.cache.get(self._progress_key)) is None:
            return fresh
        settled = [Entry(**entry) for entry in progress.report["entries"]]
        self.entries[: len(settled)], self.reports = settled, dict(progress.report["reports"])
        return {name: fields for name, fields in fresh.items() if name not in self.reports}

    def _reached(self, index: int, model: Model) -> None:
        if index > self._latest[0]:
            self._latest = index, model

    def _apply(self, index: int, model: Model) -> Model:
        return self._guarded(index, lambda: self.evaluator.reuse.built(self.context(index, model)))

    def _guarded(self, index: int, work: Callable[[], T]) -> T:
        entry = self.entries[index]
        self.evaluator.progress(entry, index, len(self.entries))
        try:
            return work()
        except ModelloError as error:
            raise error.with_details(feature=entry.id) from None
        except Exception as error:
            raise unexpected(error, f"build {entry.command}").with_details(feature=entry.id) from None
