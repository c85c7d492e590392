"""Exercises whose answer is a function."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from course_lib.homework.judges.compare import (
    MOST_SHOWN,
    agree,
    entries,
    has_nan,
    has_overflow,
    shape,
    written,
)
from course_lib.homework.judges.verdict import Verdict, not_yet
from course_lib.homework.probes.calls import Calls, Case, Outcome
from course_lib.homework.probes.watch import Namespace

ROUNDING = 1e-3  # far above what single precision loses, and far below what a mistake does
UNKNOWN = "This matches no mistake that the check knows. Work through that input by hand."
MALFORMED = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError)
Found = TypeVar("Found")


@dataclass(frozen=True)
class Code:
    """The answer is a function called `name`, which must agree with `reference` on all `cases`.

    `mistakes` maps each diagnosis to a function that makes that mistake. `given` is the faulty
    code of a bug hunt, and `off_limits` a module that would do the student's job. Where several
    results are right, `flaw(result, *arguments)` says what is wrong with one, if anything.
    `call(function, *arguments)` replaces the plain call, to see more than the returned value.
    """

    name: str
    points: int
    reference: Callable[..., Any]
    cases: Callable[[np.random.Generator], list[Case]]
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    given: Callable[..., Any] | None = None
    off_limits: str | tuple[str, ...] = ""
    overflow_advice: str = (
        "Look for an exp of more than 709, a log of 0, a division by 0 or a mean of nothing."
    )
    flaw: Callable[..., str | None] | None = None
    call: Callable[..., Any] | None = None
    relative: float = 1e-6
    absolute: float = 1e-8
    methods: Sequence[str] = ()  # those that the student writes, if the answer is a class

    @cached_property
    def on_new_inputs(self) -> Self:
        """For inputs that a student could not try, where rounding must not cost the points."""
        absolute = max(self.absolute, ROUNDING / 10) if self.absolute else 0
        return replace(self, relative=max(self.relative, ROUNDING), absolute=absolute)

    def task(self, seed: int) -> Calls:
        """All that is needed to probe an answer, and no part of the answer itself."""
        cases = self.cases(np.random.default_rng(seed))
        return Calls(self.name, cases, self.off_limits, self.call, seed=seed, methods=self.methods)

    def probe(self, namespace: Namespace, seed: int) -> list[Outcome]:
        return self.task(seed)(namespace)

    def judge(self, outcomes: Sequence[Outcome], seed: int) -> Verdict:
        if not outcomes[0]:
            return Verdict("Not attempted", f"Write {self.name}, and run its cell.")
        task = self.task(seed)
        for place, case in enumerate(task.cases):
            if fault := self._fault(task, outcomes, place):
                if self.given and agree(_gist(outcomes), _gist(task.outcomes_of(self.given))):
                    return Verdict(
                        "Not attempted", f"{self.name} still behaves as the given code does."
                    )
                inputs = ", ".join(f"{key} = {written(value)}" for key, value in case.items())
                return fault._replace(message=f"For {inputs or 'no input'}:\n{fault.message}")
        return Verdict("Correct")

    def _fault(self, task: Calls, outcomes: Sequence[Outcome], place: int) -> Verdict | None:
        outcome = outcomes[place]
        if "value" not in outcome:
            problem = outcome.get("problem", "your code raised NotImplementedError.")
            return Verdict("Not yet", problem + outcome.get("detail", ""), problem)
        if fault := self._wrong_result(task, outcomes, place):
            return fault
        return self._modified(outcome, "your result is right, but ")

    def _modified(self, outcome: Outcome, preamble: str) -> Verdict | None:
        if not outcome["modified"]:
            return None
        return not_yet(
            preamble,
            f"you modified {' and '.join(outcome['modified'])}. Operators such as -= and /=, and "
            "shuffling or sorting in place, write into the caller's array; work on a copy.",
        )

    def _wrong_result(self, task: Calls, outcomes: Sequence[Outcome], place: int) -> Verdict | None:
        value, right = outcomes[place]["value"], self._right(task, place)
        if outcomes[place].get("frame") and len(shape(right)) == 1 and 1 in shape(value):
            value = entries(value)
        if self._agree(value, right):
            return None
        flaw = self._flaw(value, right, task.cases[place])
        if self.flaw and not flaw:
            return None
        if value is None:
            return not_yet("", "your function returned None. Does every way out of it `return`?")
        known = self._known_mistake(task, outcomes, place)
        if self.flaw:
            return not_yet(f"you returned {written(value)}.\n{known and flaw + ' '}", known or flaw)
        evidence = f"you returned {written(value)} where {written(right)} is right.\n"
        if max(shape(right), default=0) > MOST_SHOWN and shape(value) == shape(right):
            evidence += self._first_difference(value, right)
        return not_yet(evidence, known or self._symptom(value, right) or UNKNOWN)

    def _first_difference(self, value: Any, right: Any) -> str:
        for index, pair in enumerate(zip(entries(value), entries(right), strict=False)):
            if not self._agree(*pair):
                yours, ours = map(written, pair)
                return f"They first differ at entry {index}, counted from 0: {yours} for {ours}.\n"
        return ""

    @cached_property
    def _memory(self) -> dict[object, Any]:
        return {}

    def _once(self, key: object, compute: Callable[[], Found]) -> Found:
        """A class is judged on the same inputs, so what is not a student's is computed once."""
        if key not in self._memory:
            self._memory[key] = compute()
        found: Found = self._memory[key]
        return found

    def _outcome(self, task: Calls, place: int, function: Callable[..., Any]) -> Outcome:
        key = task.seed, task.draws, place, id(function)
        return self._once(key, lambda: task.outcome_at(place, function))

    def _right(self, task: Calls, place: int) -> Any:
        outcome = self._outcome(task, place, self.reference)
        if "value" not in outcome:
            cause = outcome.get("problem", "") + outcome.get("detail", "")
            raise ValueError(f"The reference of {self.name} fails: {cause}")
        return outcome["value"]

    def _agree(self, value: Any, right: Any) -> bool:
        return agree(value, right, self.relative, self.absolute)

    def _flaw(self, value: Any, right: Any, case: Case) -> str:
        if not self.flaw:
            return ""
        if has_nan(value):  # it would slip through most comparisons
            return self._symptom(value, right) or "Your result holds a nan."
        try:
            with np.errstate(all="ignore"):
                return self.flaw(value, *case.values()) or ""
        except MALFORMED:
            return f"That is not of the form asked for. One right result is {written(right)}."

    def _known_mistake(self, task: Calls, outcomes: Sequence[Outcome], place: int) -> str:
        """The mistake that explains the outcome at `place`, and best explains the others.

        One miss in five is allowed and overflows are left out, so that a second fault on an edge
        case does not hide the first.
        """
        values = {
            index: outcome["value"]
            for index, outcome in enumerate(outcomes)
            if "value" in outcome
            and (not has_overflow(outcome["value"]) or has_overflow(self._right(task, index)))
        }
        misses = {}
        for diagnosis, mistake in self.mistakes.items():
            theirs = {index: self._outcome(task, index, mistake) for index in values}
            matched = [i for i in values if self._agree(values[i], theirs[i].get("value", ...))]
            if place in matched and len(matched) >= 0.8 * len(values):
                misses[diagnosis] = len(values) - len(matched)
        return min(misses, key=misses.__getitem__, default="")

    def _symptom(self, value: Any, right: Any) -> str:
        if has_overflow(value) and not has_overflow(right):
            return f"An inf or a nan means overflow or an undefined result. {self.overflow_advice}"
        if str in map(type, entries(value)) and str not in map(type, entries(right)):
            return "The check expected numbers, but found text."
        if len(shape(value)) == len(shape(right)) == 1 and len(value) != len(right):
            return f"Yours has {len(value)} entries, where there should be {len(right)}."
        if shape(value) != shape(right):
            return f"Yours has shape {shape(value)}, and should have shape {shape(right)}."
        return ""


def _gist(outcomes: Sequence[Outcome]) -> list[Any]:
    """Outcomes without the text of their problems, which quotes the cell that the code is in."""
    return [[outcome.get("value"), outcome.get("modified")] for outcome in outcomes]
