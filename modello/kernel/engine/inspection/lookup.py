"""Resolves the references in a read tool's arguments."""

from modello.kernel.base.errors import Json
from modello.kernel.document.references import Selector, Target
from modello.kernel.engine.inspection.summary import problems
from modello.kernel.engine.regeneration.evaluator import Build
from modello.kernel.engine.regeneration.resolver import Resolver


class Lookup(Resolver):
    def __init__(self, build: Build, before: str | None = None) -> None:
        super().__init__(build.model_before(before))
        self.build = build
        self.problems = {} if before else problems(build)

    def target(self, raw: str | Json, argument: str) -> Target:
        """A name as it is, or a selector with its expressions evaluated."""
        return raw.strip() if isinstance(raw, str) else self.build.validated(Selector, raw, argument)
