"""The process that runs a notebook's code and probes it. It holds no answers, and is not trusted.

It reads a `Job` from its input, and writes one line of JSON before each step and one after. A step
is a top-level statement or a probe. An answer is probed where it is defined, where the notebook
checks it, and at the end. `runner` keeps the time.
"""

import json
import os
import pickle
import re
import sys
from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from types import CodeType, SimpleNamespace
from typing import Any, Literal, NamedTuple, NoReturn, TextIO

import cloudpickle  # type: ignore[import-untyped]

import course_lib.homework.sheet
from course_lib.classroom.execution.confinement import Limits, impose
from course_lib.classroom.execution.definitions import (
    called_by,
    defined_by,
    is_starter,
    only_reveals,
)
from course_lib.classroom.execution.interpreter import Interpreter
from course_lib.homework.judges.number import holds_number

Occasion = Literal["definition", "check", "score", "end"]  # of a look at an answer

OUT_OF_MEMORY = 86  # an exit code
LONGEST_REPORT = 5_000_000  # bytes in one line
# Calls that a grade does not depend on. Not even their arguments are evaluated, so no figure loads.
FOR_THE_EYE = {"sheet.show", "sheet.experiment"}
MOST_ASKED = 100  # checks within one statement
# An answer may then depend on a file, which its fingerprint does not show.
REACHES_OUT = re.compile(
    r"^\s*(from|import) +"
    r"(?!(numpy|scipy|matplotlib|IPython|course_lib|math|itertools|collections)\b)"
    r"|^\s*%|\b(open|load\w*|read_\w+)\(",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Job:
    cells: Sequence[str]
    probes: Mapping[str, Sequence[bytes]]  # for each exercise, one for each seed
    starters: Collection[str]
    files: Mapping[str, bytes]  # to put in the working folder
    skipped: Collection[str]  # steps
    limits: Limits


class Statement(NamedTuple):
    code: CodeType
    answers: set[str]  # the exercises whose names it defines
    is_starter: bool


class IdleSheet:
    """Stands in for `Sheet`. It notes which answers a statement wants checked, and no more."""

    def __init__(self, worker: "Worker") -> None:
        self._worker = worker

    def check(self, name: str) -> None:
        self._worker.ask(name, "check")

    def score(self) -> None:
        for name in self._worker.probes:
            self._worker.ask(name, "score")

    def answered(self, name: str) -> bool:
        return holds_number(self._worker.namespace, name)

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *_, **__: None


class Worker:
    def __init__(self, job: Job, channel: TextIO) -> None:
        self.job, self.channel = job, channel
        self.probes = {name: [*map(pickle.loads, packed)] for name, packed in job.probes.items()}
        self.interpreter = Interpreter()
        self.namespace = self.interpreter.namespace
        self.asked: deque[tuple[str, Occasion, Any]] = deque(maxlen=MOST_ASKED)
        self.self_contained = not any(map(REACHES_OUT.search, job.cells))
        self.defined: set[str] = set()
        self.probed: dict[tuple[str, bytes], str] = {}  # the step, by exercise and fingerprint

    def send(self, **message: Any) -> None:
        line = json.dumps(message)
        if len(line) > LONGEST_REPORT:
            line = json.dumps({"error": "returned too much to check."})
        print(line, file=self.channel, flush=True)

    def step(self, name: str, action: Callable[[], Any]) -> Any:
        """An error ends the step and no more, so that it costs only what depends on it."""
        if name in self.job.skipped:
            return None
        self.send(start=name)
        try:
            return action()
        except MemoryError:
            os._exit(OUT_OF_MEMORY)  # the hog may live on, so the runner starts afresh without it
        except BaseException as error:
            kind = type(error).__name__
            self.send(error=f"raised {kind}: {str(error)[:300]}", kind=kind)

    def run(self) -> None:
        for place, cell in enumerate(self.job.cells, start=1):
            self.run_cell(place, cell)
        for name in self.probes:
            self.look(name, "end", "end")
        self.send(done=True)

    def run_cell(self, place: int, cell: str) -> None:
        unchecked: set[str] = set()
        statements = self.step(f"{place}", partial(self.parsed, cell, place)) or []
        for index, statement in enumerate(statements):
            if statement.is_starter and statement.answers <= self.defined:
                continue  # it would only undo an answer
            self.step(f"{place}.{index}", partial(self.interpreter.execute, statement.code))
            self.defined |= statement.answers & self.namespace.keys()
            unchecked = (unchecked | statement.answers) - {name for name, *_ in self.asked}
            self.look_as_asked(f"{place}.{index}")
        for name in sorted(unchecked):
            self.look(name, "definition", f"{place}")

    def parsed(self, cell: str, place: int) -> list[Statement]:
        others = (x for x in self.job.cells if x is not cell) if ".answered(" in cell else ()
        elsewhere = {*self.probes, *re.findall(r"[^\W_]\w*", "\n".join(others))}
        return [
            Statement(
                code,
                answers := defined_by(node) & {*self.probes},
                bool(answers) and is_starter(node, self.job.starters),
            )
            for node, code in self.interpreter.statements(cell, place)
            if called_by(node) not in FOR_THE_EYE and not only_reveals(node, elsewhere)
        ]

    def ask(self, name: str, occasion: Occasion) -> None:
        if name in self.probes:
            self.asked.append((name, occasion, self.namespace.get(name)))

    def look_as_asked(self, where: str) -> None:
        """The statement that asked for a check may since have given the name another value."""
        asked, self.asked = self.asked, deque(maxlen=MOST_ASKED)
        for turn, (name, occasion, then) in enumerate(asked):
            now = self.namespace.get(name)
            if then is not now:
                self.namespace[name] = then
            self.look(name, occasion, f"{where}.{turn}")
            if then is not now:
                self.namespace[name] = now

    def look(self, name: str, occasion: Occasion, where: str) -> None:
        """Probe an answer, unless it has been probed as it now stands."""
        step = f"{name} at {where}"
        answer = self.namespace.get(name)
        reusable = self.self_contained or not callable(answer)
        state = self.step(f"{step}, read", partial(fingerprint, answer)) if reusable else None
        first = self.probed.setdefault((name, state), step) if state else step
        if first == step:
            self.step(step, partial(self.probe, name))
        self.send(look=[name, occasion, first])

    def probe(self, name: str) -> None:
        found = [probe(self.namespace) for probe in self.probes[name]]
        if any(outcomes[-1].get("error") == "MemoryError" for outcomes in found):
            raise MemoryError
        self.send(outcomes=found)


def fingerprint(answer: object) -> bytes | None:
    """Of a value, or of a function with the notebook's variables that it uses."""
    digest = sha256()
    try:
        cloudpickle.dump(answer, SimpleNamespace(write=digest.update))
    except Exception:
        return None
    return digest.digest()


def main() -> NoReturn:
    job = pickle.load(sys.stdin.buffer)
    worker = Worker(job, os.fdopen(os.dup(1), "w"))
    for module in (course_lib.homework, course_lib.homework.sheet):
        vars(module)["Sheet"] = lambda *_, **__: IdleSheet(worker)
    for name, content in job.files.items():
        with suppress(OSError):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
    impose(job.limits)
    sys.path.insert(0, "")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    worker.send(start="")
    worker.run()
    os._exit(0)  # without waiting for any thread that the notebook left running
