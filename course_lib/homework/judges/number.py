"""Exercises whose answer is one number, and their variants."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from types import SimpleNamespace
from typing import Any, Self

from course_lib.homework.judges.compare import EXACTLY, entries, written
from course_lib.homework.judges.verdict import Verdict, not_yet
from course_lib.homework.probes.calls import Outcome, Read
from course_lib.homework.probes.watch import Namespace

MOST_DRAWS = 1000  # in search of a variant
Mistakes = Mapping[float, str]


def form_of(name: str, outcomes: Sequence[Outcome]) -> Verdict | float:
    """The number that a probe read, or why it read none."""
    (outcome,) = outcomes
    if not outcome:
        return Verdict("Not attempted", f"Set {name} to a number, and run that cell.")
    found = entries(outcome.get("value"))
    if len(found) != 1 or not isinstance(found[0], int | float):
        return not_yet("", f"{name} must be one number, like 1.5: no quotes, no comma.")
    return found[0]


def holds_number(namespace: Namespace, name: str) -> bool:
    found = form_of(name, Read(name)(namespace))
    return not isinstance(found, Verdict) and math.isfinite(found)


@dataclass(frozen=True)
class Number:
    """The answer is a number stored under `name`. `mistakes` explains the usual wrong ones.

    `parameters` lists the values that each may take, the published one first. `answer`, `mistakes`
    and `wording` (the pieces of the statement that show them) are then functions of one setting.
    """

    name: str
    points: int
    answer: float | Callable[[Any], float]
    mistakes: Mistakes | Callable[[Any], Mistakes]
    tolerance: float | None = None
    relative: float | None = None
    parameters: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    wording: Callable[[Any], Sequence[str]] = lambda setting: ()

    @property
    def setting(self) -> SimpleNamespace:
        return SimpleNamespace(**{name: values[0] for name, values in self.parameters.items()})

    @property
    def right(self) -> float:
        return self.answer(self.setting) if callable(self.answer) else self.answer

    @property
    def wrong(self) -> Mistakes:
        return self.mistakes(self.setting) if callable(self.mistakes) else self.mistakes

    def margin(self, target: float) -> float:
        """How far from `target` a value may be, and still be taken for it."""
        if self.tolerance is not None:
            return self.tolerance
        if self.relative is not None:
            return self.relative * abs(target)
        if isinstance(target, Integral) or target == 0:
            return EXACTLY
        return min(1e-3, 5e-3 * abs(target))  # three decimals, and three significant figures

    def is_telling(self) -> bool:
        """Whether the answer exists, and no known mistake arrives at it."""
        right = self.right
        return math.isfinite(right) and all(
            abs(wrong - right) > 2 * self.margin(right) for wrong in self.wrong
        )

    def variant(self, code: str) -> Self:
        """The exercise with a setting chosen by `code`. The published answer is wrong for it."""
        if not self.parameters:
            return self
        # Unlike NumPy's generators, this one promises the same stream in every later version.
        uniform = random.Random(f"{code} {self.name}").random
        for _ in range(MOST_DRAWS):
            chosen = {
                name: [values[int(uniform() * len(values))]]
                for name, values in self.parameters.items()
            }
            drawn = replace(self, parameters=chosen)
            if drawn.is_telling() and abs(drawn.right - self.right) > 2 * drawn.margin(drawn.right):
                return drawn
        raise ValueError(
            f"{self.name} has no variant: each setting tried gives the published answer, or one "
            "that a known mistake gives too. List more values in its parameters."
        )

    def task(self, seed: int) -> Read:
        return Read(self.name)

    def probe(self, namespace: Namespace, seed: int) -> list[Outcome]:
        return self.task(seed)(namespace)

    def judge(self, outcomes: Sequence[Outcome], seed: int) -> Verdict:
        value, right = form_of(self.name, outcomes), self.right
        if isinstance(value, Verdict):
            return value
        if abs(value - right) <= self.margin(right):
            return Verdict("Correct")
        answered = f"You answered {written(value)}"
        for wrong in sorted(self.wrong, key=lambda wrong: abs(value - wrong)):
            rounding = 0 if wrong % 1 == 0 else 1e-3 * abs(wrong)
            if abs(value - wrong) <= max(self.margin(wrong), rounding):
                return not_yet(f"{answered}. ", self.wrong[wrong])
        if 0 < right < 1 and abs(value / 100 - right) <= self.margin(right):
            return not_yet(f"{answered}. ", "That is a percentage. Give it as a share of 1.")
        if isinstance(right, Integral) and abs(value - right) < 1:
            return not_yet(
                f"{answered}. ",
                "Only the rounding is missing. The answer is a whole number: does the question "
                "need you to round up or down?",
            )
        if isinstance(right, Integral) and value % 1 > 0:
            return not_yet(f"{answered}. ", "The answer is a whole number. Try the next hint.")
        if not isinstance(right, Integral) and abs(value - right) <= 0.02 * abs(right):
            return not_yet(f"{answered}. ", "That is close. Keep more digits, at every stage.")
        return Verdict("Not yet", f"{answered}, which is not it. Try the next hint.")
