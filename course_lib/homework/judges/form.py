"""The checks of an assigned sheet, which see only whether an answer has the right form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from course_lib.homework.exercise import Exercise, Number
from course_lib.homework.judges.number import form_of
from course_lib.homework.judges.verdict import Verdict
from course_lib.homework.probes.calls import Outcome, Read, is_starter
from course_lib.homework.probes.watch import Namespace

LATER = "Whether it is right is decided when you hand the sheet in."


@dataclass(frozen=True)
class Form:
    name: str
    kind: str  # "number" or "function"
    points: int = 0  # to be earned on handing in; a private sheet does not tell them

    def task(self, seed: int) -> "Read | Defined":
        return Read(self.name) if self.kind == "number" else Defined(self.name)

    def probe(self, namespace: Namespace, seed: int) -> list[Outcome]:
        return self.task(seed)(namespace)

    def judge(self, outcomes: Sequence[Outcome], seed: int) -> Verdict:
        if self.kind == "function" and not outcomes[0]:
            return Verdict("Not attempted", f"Write {self.name}, and run its cell.")
        found = form_of(self.name, outcomes)
        if isinstance(found, Verdict):
            return found
        return Verdict("Recorded", f"{self.name} is a {self.kind}. {LATER}")


@dataclass(frozen=True)
class Defined:
    """A probe that sees whether the function `name` is there, and is no longer the starter."""

    name: str

    def __call__(self, namespace: Namespace) -> list[Outcome]:
        function = namespace.get(self.name)
        return [{"value": True} if callable(function) and not is_starter(function) else {}]


Check = Exercise | Form


def kinds_of(exercises: Mapping[str, Exercise]) -> dict[str, str]:
    return {
        name: "number" if isinstance(exercise, Number) else "function"
        for name, exercise in exercises.items()
    }


def forms(kinds: Mapping[str, str]) -> dict[str, Check]:
    """The checks of a private sheet, whose module its students do not have."""
    return {name: Form(name, kind) for name, kind in kinds.items()}


def without_numbers(exercises: Mapping[str, Exercise]) -> dict[str, Check]:
    """The checks of one of the course's sheets, once its numbers are a student's own."""
    return {
        name: Form(name, "number", exercise.points) if isinstance(exercise, Number) else exercise
        for name, exercise in exercises.items()
    }
