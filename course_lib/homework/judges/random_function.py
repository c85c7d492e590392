"""Exercises whose answer is a random function. It is judged by how often events happen.

Calls of a right answer are independent, however it uses the generator. So an event of chance p
happens Binomial(draws, p) times. A count is refused only in a tail of mass below RISK / (2K), where
K counts the events of all cases. By the union bound, a right answer fails with chance below RISK.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from course_lib import special
from course_lib.homework.judges.compare import agree, entries, has_nan, shape, written
from course_lib.homework.judges.function import MALFORMED, UNKNOWN, Code
from course_lib.homework.judges.verdict import Verdict, not_yet
from course_lib.homework.probes.calls import Calls, Outcome
from course_lib.homework.probes.json_data import to_json_data

RISK = 1e-7  # for one exercise, so that a sheet with several stays under one in a million
ALIKE = 2.3  # two samples of one law are rarely further apart than ALIKE · √(2 / draws)


class Event(NamedTuple):
    """Something that `happens` to a right result with this `chance`, or one in (least, most)."""

    text: str
    happens: Callable[[Any], Any]
    chance: float | tuple[float, float]

    @property
    def bounds(self) -> tuple[float, float]:
        least, most = self.chance if isinstance(self.chance, tuple) else (self.chance, self.chance)
        if not -1e-9 <= least <= most <= 1 + 1e-9:
            raise ValueError(f"The chance that {self.text} cannot be {self.chance}.")
        return min(max(least, 0), 1), min(max(most, 0), 1)

    def tail(self, count: int, draws: int) -> float:
        """The chance, at most, that a right answer's count is as far out on this side."""
        least, most = self.bounds
        return float(min(special.bdtr(count, draws, least), special.bdtrc(count - 1, draws, most)))


def equally_likely(results: Iterable[Any]) -> list[Event]:
    """The events of a function that returns one of `results`. Repeat one to give it more weight."""
    listed = [to_json_data(result) for result in results]
    distinct: list[Any] = []
    for result in listed:
        if not any(agree(result, other) for other in distinct):
            distinct.append(result)

    def being(result: Any) -> Event:
        share = sum(agree(other, result) for other in listed) / len(listed)
        return Event(f"the result is {written(result)}", lambda got: agree(got, result), share)

    possible = Event(
        f"the result is one of {written(distinct)}",
        lambda got: any(agree(got, result) for result in distinct),
        1,
    )
    return [possible, *map(being, distinct)]


class _Sample(NamedTuple):
    """What a known mistake returns on one case."""

    results: list[Any]
    shapes: set[tuple[int, ...]]
    columns: list[Any]


@dataclass(frozen=True, kw_only=True)
class Random(Code):
    """Like `Code`, for a function that takes a Generator after the arguments of a case.

    It is called `draws` times on each case, and `events(*arguments)` lists what is counted.
    """

    events: Callable[..., Sequence[Event]]
    draws: int = 500

    @cached_property
    def on_new_inputs(self) -> Self:
        """The student's own check has tested the chances. Few draws expose a memorised answer."""
        return replace(super().on_new_inputs, draws=max(self.draws // 4, min(self.draws, 100)))

    def task(self, seed: int) -> Calls:
        return replace(super().task(seed), draws=self.draws)

    def _wrong_result(self, task: Calls, outcomes: Sequence[Outcome], place: int) -> Verdict | None:
        if modified := self._modified(outcomes[place], ""):
            return modified  # later draws saw other inputs, so their counts mean nothing
        results = outcomes[place]["value"]
        if len(results) != self.draws:
            raise ValueError(f"{self.name} has {len(results)} results, and not {self.draws}.")
        complaint = self._complaint(task, place, results)
        if not complaint:
            return None
        if all(result is None for result in results):
            return not_yet("", "your function returned None. Does every way out of it `return`?")
        known = self._known_mistake(task, outcomes, place)
        if not known and all(result == results[0] for result in results):
            known = "Every call returned the same result. Use the generator, and do not seed it."
        (right,) = self._right(replace(task, draws=1), place)
        has_flaw = any(self._flaw(result, right, task.cases[place]) for result in results[:20])
        diagnosis = known or ("" if has_flaw else self._symptom(results[0], right) or UNKNOWN)
        return Verdict("Not yet", f"{complaint}\n{diagnosis}".strip(), diagnosis)

    def _complaint(self, task: Calls, place: int, results: list[Any]) -> str:
        """Why `results` cannot be those of a right answer, if they cannot."""
        case = task.cases[place]
        if self.flaw:
            (right,) = self._right(replace(task, draws=1), place)
            for result in _distinct(results):
                if flaw := self._flaw(result, right, case):
                    return f"you returned {written(result)}.\n{flaw}"
        events = [self.events(*other.values()) for other in task.cases]
        limit = RISK / (2 * sum(map(len, events)))
        for event, happened in zip(events[place], _table(events[place], results), strict=True):
            count, (least, most) = int(happened.sum()), event.bounds
            if event.tail(count, self.draws) >= limit:
                continue
            if least == 1 or most == 0:
                culprit = written(results[int(np.argmax(happened != least))])
                how = "always" if least == 1 else "never"
                return f"you returned {culprit}. It should {how} be that {event.text}."
            share = f"{least:.1%}" if least == most else f"{least:.1%} to {most:.1%}"
            return (
                f"in {count} of {self.draws} calls ({count / self.draws:.1%}), {event.text}. "
                f"The chance of that should be {share}, and luck cannot explain the difference."
            )
        return ""

    def _known_mistake(self, task: Calls, outcomes: Sequence[Outcome], place: int) -> str:
        """The mistake that goes wrong at `place` too, with results that are spread like these.

        If there are several, the other cases decide.
        """

        @cache
        def ours(index: int) -> list[Any]:
            return _columns(self.events(*task.cases[index].values()), outcomes[index]["value"])

        def theirs(diagnosis: str, index: int) -> _Sample:
            key = task.seed, index, diagnosis
            return self._once(key, lambda: self._sample_of(diagnosis, task, index))

        def distance(diagnosis: str, index: int) -> float:
            sample = theirs(diagnosis, index)
            if sample.shapes.isdisjoint(map(shape, outcomes[index]["value"][:20])):
                return 1
            return _distance(ours(index), sample.columns)

        suspects = {}
        for diagnosis in self.mistakes:
            gap = distance(diagnosis, place)
            alike = gap < min(ALIKE * (2 / self.draws) ** 0.5, 1)
            if alike and self._complaint(task, place, theirs(diagnosis, place).results):
                suspects[diagnosis] = gap
        for index, outcome in enumerate(outcomes):
            if len(suspects) > 1 and index != place and "value" in outcome:
                for diagnosis in suspects:
                    suspects[diagnosis] += distance(diagnosis, index)
        return min(suspects, key=suspects.__getitem__, default="")

    def _sample_of(self, diagnosis: str, task: Calls, place: int) -> _Sample:
        results = task.outcome_at(place, self.mistakes[diagnosis]).get("value") or []
        columns = _columns(self.events(*task.cases[place].values()), results) if results else []
        return _Sample(results, {*map(shape, results[:20])}, columns)


def _distinct(results: list[Any]) -> list[Any]:
    return list({repr(result): result for result in results}.values())


def _table(events: Sequence[Event], results: list[Any]) -> list[Any]:
    """For each event, whether it happened to each result. None happens to a malformed result."""

    def happens(event: Event, result: Any) -> bool:
        try:
            return bool(event.happens(result))
        except MALFORMED:
            return False

    rows, keys = {}, [*map(repr, results)]
    with np.errstate(all="ignore"):
        for key, result in dict(zip(keys, results, strict=True)).items():
            sound = not has_nan(result)
            rows[key] = [sound and happens(event, result) for event in events]
    return list(np.array([rows[key] for key in keys], dtype=float).T)


def _columns(events: Sequence[Event], results: list[Any]) -> list[Any]:
    """Samples to compare: of each event, of the size of a result, and of its first entries."""
    numbers = [[x for x in entries(result) if isinstance(x, int | float)] for result in results]
    firsts = np.array([[len(row), *(row + [0] * 8)[:8]] for row in numbers], dtype=float)
    with np.errstate(all="ignore"):  # single precision hides differences of rounding
        return [*_table(events, results), *firsts.T.round(9).astype(np.float32)]


def _distance(ours: list[Any], theirs: list[Any]) -> float:
    """The largest gap between the distribution functions of two matching samples."""

    def gap(first: Any, second: Any) -> float:
        both = np.concatenate([first, second])
        below = [np.searchsorted(np.sort(sample), both, "right") for sample in (first, second)]
        return float(abs(below[0] - below[1]).max() / len(first))

    return max(map(gap, ours, theirs))
