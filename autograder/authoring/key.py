"""The answer key: the solved notebook and the catalogue, kept by a build for later commands."""

from dataclasses import dataclass

from autograder.authoring.entries import Entry
from autograder.authoring.solved import Solved
from autograder.model.task import Variant


@dataclass(frozen=True, slots=True)
class Key:
    solved: Solved | None
    entries: tuple[Entry, ...] = ()

    def variants(self) -> list[Variant]:
        if self.solved is None:
            return []
        return [
            Variant(e.question, e.name, self.solved.work({e.question: e.code}), e.hint)
            for e in self.entries
        ]
