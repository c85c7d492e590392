"""Call a student's code and write down what happened, as plain data. No answers are known here."""

import dis
import linecache
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from dataclasses import dataclass
from inspect import isfunction
from typing import Any, TypedDict

import numpy as np

from course_lib.homework.probes.json_data import NotData, to_json_data
from course_lib.homework.probes.watch import Halt, Namespace, Watch

Case = dict[str, Any]  # arguments by name, in order
UNFINISHED = "raised NotImplementedError. Delete that line once your answer is written."
REPLAYED = 20  # draws that are made twice, to see that the generator alone decides them


class Outcome(TypedDict, total=False):
    """What happened on one case. An empty outcome means that there was nothing to call."""

    value: Any  # for random code, a list with one result per draw
    modified: list[str]  # the arguments that it changed
    problem: str  # why there is no value
    detail: str  # what follows the problem, and differs from student to student
    error: str  # the class of the exception behind the problem
    frame: bool  # the value came as a data frame, which has columns even when it holds a vector


def is_starter(function: object) -> bool:
    """Whether it is a function that does nothing but raise NotImplementedError."""
    code = getattr(function, "__code__", None)
    if code is None or code.co_names != ("NotImplementedError",):
        return False
    steps = list(dis.get_instructions(code))
    if any(re.match("STORE|RETURN|.*JUMP", step.opname) for step in steps):
        return False
    # Python compiles nothing that follows a raise, so an answer below it shows only in the text.
    end = max(step.positions.end_lineno or 0 for step in steps if step.positions)
    lines = linecache.getlines(code.co_filename)
    if not code.co_firstlineno < end <= len(lines):
        return True
    below = next((line for line in lines[end:] if line.partition("#")[0].strip()), "")
    return _indent(below) <= _indent(lines[code.co_firstlineno - 1])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


@dataclass(frozen=True)
class Read:
    """A probe that reads the variable `name`."""

    name: str

    def __call__(self, namespace: Namespace) -> list[Outcome]:
        answer = namespace.get(self.name)
        if answer is ... or answer is None:
            return [{}]
        try:
            return [{"value": to_json_data(answer), "modified": []}]
        except NotData as error:
            return [{"problem": f"{self.name} holds {error}."}]


@dataclass(frozen=True)
class Calls:
    """A probe that calls the function `name` on each case, up to the first that yields no value.

    With `draws`, it is called that often on each, with a seeded generator as its last argument.
    """

    name: str
    cases: Sequence[Case]
    off_limits: str | tuple[str, ...] = ""
    call: Callable[..., Any] | None = None
    draws: int = 0
    seed: int = 0
    methods: Sequence[str] = ()  # those to be written, if the answer is a class

    def __call__(self, namespace: Namespace) -> list[Outcome]:
        answer = namespace.get(self.name)
        parts = [getattr(answer, method, None) for method in self.methods] or [answer]
        if self.name not in namespace or all(map(is_starter, parts)):
            return [{}]
        if not callable(answer):
            return [{"problem": f"{self.name} is not a function. Did a later cell reuse the name?"}]
        return self.outcomes_of(answer, Watch(namespace, self.off_limits))

    def outcomes_of(
        self, function: Callable[..., Any], watch: Watch | None = None
    ) -> list[Outcome]:
        outcomes = []
        for place in range(len(self.cases)):
            outcomes.append(self.outcome_at(place, function, watch))
            if "value" not in outcomes[-1]:
                break
        return outcomes

    def outcome_at(
        self, place: int, function: Callable[..., Any], watch: Watch | None = None
    ) -> Outcome:
        case = self.cases[place]
        arguments = deepcopy(case)
        watching: Callable[[], AbstractContextManager[None]] = watch or nullcontext

        frame = False

        def result(*generator: np.random.Generator) -> Any:
            nonlocal frame
            given = (*arguments.values(), *generator)
            with watching():
                value = self.call(function, *given) if self.call else function(*given)
                frame = hasattr(value, "columns")
                return to_json_data(
                    value
                )  # still watched, since a generator function runs only now

        def sample(draws: int) -> list[Any]:
            generator = np.random.default_rng([self.seed, place])
            return [result(generator) for _ in range(draws)]

        try:
            with np.errstate(all="ignore"):
                value = sample(self.draws) if self.draws else result()
                modified = [key for key in case if not _same(case[key], arguments[key])]
                replayed = 0 if modified else min(self.draws, REPLAYED)
                if replayed and repr(sample(replayed)) != repr(value[:replayed]):
                    return {
                        "problem": "your results differ when the generator is the same. Draw from "
                        "the one you are given, and not from np.random or a new one."
                    }
        except NotImplementedError as error:
            if not (watch and (isfunction(function) or self.methods)):
                return {}
            return _failure(UNFINISHED, "", error, watch)
        except NotData as error:
            return {"problem": f"the check expected numbers, but found {error}."}
        except Halt as error:
            return _failure(str(error)[:500], "", error, watch)
        except (Exception, SystemExit) as error:
            return _failure(f"raised {type(error).__name__}", f": {error}"[:500], error, watch)
        return {"value": value, "modified": modified, "frame": frame}


def _failure(cause: str, detail: str, error: BaseException, watch: Watch | None) -> Outcome:
    line = watch.own_line(error) if watch else ""
    return {"problem": f"your code {cause}", "detail": detail + line, "error": type(error).__name__}


def _same(before: Any, after: Any) -> bool:
    if isinstance(before, np.ndarray):
        return (before.shape, before.tobytes()) == (after.shape, after.tobytes())
    if isinstance(before, dict):
        return _same(list(before.items()), list(after.items()))
    if isinstance(before, list | tuple):
        return len(before) == len(after) and all(map(_same, before, after))
    if isinstance(before, int | float | str | set):
        return before is after or bool(np.all(before == after))
    return True
