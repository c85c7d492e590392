"""The process that runs a notebook's code and probes it. It holds no answers, and is not trusted.

It reads a `Job` from its input, and writes one line of JSON before each step and one after. A step
is a top-level statement or a probe. An answer is probed where it is defined, where the notebook
checks it, and at the end. `runner` keeps the time.
"""

import ast
import asyncio
import inspect
import json
import os
import pickle
import re
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal, NamedTuple, NoReturn, TextIO

import cloudpickle  # type: ignore[import-untyped]
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import course_lib.homework.sheet
from course_lib.classroom.execution.definitions import defined_by, is_starter
from course_lib.homework.judges.number import holds_number

Occasion = Literal["definition", "check", "score", "end"]  # of a look at an answer

OUT_OF_MEMORY = 86  # an exit code
LONGEST_REPORT = 5_000_000  # bytes in one line
LARGEST_FILE = 100_000_000
MAGICS_THAT_DEFINE = {"time", "prun", "run"}
WRAPPER = re.compile(r"^%%(time|capture|prun)\b.*", re.MULTILINE)  # the cell runs without it
SPAWNING = {"os.fork", "os.forkpty", "os.posix_spawn", "os.system", "subprocess.Popen"}


@dataclass(frozen=True)
class Job:
    cells: Sequence[str]
    probes: Mapping[str, Sequence[bytes]]  # for each exercise, one for each seed
    starters: Collection[str]
    files: Mapping[str, bytes]  # to put in the working folder
    skipped: Collection[str]  # steps
    memory: int  # bytes
    seconds: int  # of processor time, in all
    confined: bool


class Statement(NamedTuple):
    code: Any
    answers: set[str]  # the exercises whose names it defines
    is_starter: bool


class Shell(InteractiveShell):
    """Passes over shell commands, and over magics such as %pip that define no answer."""

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name in MAGICS_THAT_DEFINE:
            return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> None:
        if magic_name == "writefile":
            self.magics_manager.magics["cell"][magic_name](line, cell)

    def system(self, cmd: str) -> None:
        pass

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> list[str]:
        return []


class IdleSheet:
    """Stands in for `Sheet`. It notes which answers a statement wants checked, and no more."""

    def __init__(self, worker: "Worker") -> None:
        self._worker = worker

    def check(self, name: str) -> None:
        self._worker.asked[name] = "check"

    def score(self) -> None:
        for name in self._worker.probes:
            self._worker.asked.setdefault(name, "score")

    def answered(self, name: str) -> bool:
        return holds_number(self._worker.shell.user_ns, name)

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *_, **__: None


class Worker:
    def __init__(self, job: Job, channel: TextIO) -> None:
        self.job, self.channel = job, channel
        self.probes = {name: [*map(pickle.loads, packed)] for name, packed in job.probes.items()}
        self.shell: Any = Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
        self.shell.user_ns.update(exit=sys.exit, quit=sys.exit)
        self.asked: dict[str, Occasion] = {}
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
        with self.shell.builtin_trap:
            for place, cell in enumerate(self.job.cells, start=1):
                self.run_cell(place, cell)
            for name in self.probes:
                self.look(name, "end", "end")
        self.send(done=True)

    def run_cell(self, place: int, cell: str) -> None:
        unchecked: set[str] = set()
        for index, statement in enumerate(self.step(f"{place}", partial(self.parsed, cell)) or []):
            if statement.is_starter and statement.answers <= self.defined:
                continue  # it would only undo an answer
            self.step(f"{place}.{index}", partial(self.execute, statement.code))
            self.defined |= statement.answers & self.shell.user_ns.keys()
            asked, self.asked = self.asked, {}
            unchecked = (unchecked | statement.answers) - {*asked}
            for name in filter(asked.__contains__, self.probes):
                self.look(name, asked[name], f"{place}.{index}")
        for name in sorted(unchecked):
            self.look(name, "definition", f"{place}")

    def parsed(self, cell: str) -> list[Statement]:
        source, compiler = self.shell.transform_cell(WRAPPER.sub("", cell)), self.shell.compile
        file = compiler.cache(source)  # so that feedback can quote a line
        with compiler.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            return [
                Statement(
                    compiler(ast.Module([node], []), file, "exec"),
                    answers := defined_by(node) & {*self.probes},
                    bool(answers) and is_starter(node, self.job.starters),
                )
                for node in compiler.ast_parse(source, "cell").body
            ]

    def execute(self, code: Any) -> None:
        if inspect.iscoroutine(result := eval(code, self.shell.user_ns)):
            asyncio.run(result)

    def look(self, name: str, occasion: Occasion, where: str) -> None:
        """Probe an answer, unless it has been probed as it now stands."""
        step = f"{name} at {where}"
        state = self.step(f"{step}, read", partial(fingerprint, self.shell.user_ns.get(name)))
        first = self.probed.setdefault((name, state), step) if state else step
        if first == step:
            self.step(step, partial(self.probe, name))
        self.send(look=[name, occasion, first])

    def probe(self, name: str) -> None:
        found = [probe(self.shell.user_ns) for probe in self.probes[name]]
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


def limit(job: Job) -> None:
    if sys.platform == "linux":
        import resource

        limits = {
            resource.RLIMIT_AS: job.memory,
            resource.RLIMIT_CPU: job.seconds,
            resource.RLIMIT_FSIZE: LARGEST_FILE,
            resource.RLIMIT_CORE: 0,
        }
        if job.confined:
            limits |= {resource.RLIMIT_NPROC: 8, resource.RLIMIT_NOFILE: 64}
        for kind, most in limits.items():
            hard = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (most if hard < 0 else min(most, hard),) * 2)
    if job.confined:
        sys.addaudithook(refuse_to_spawn)  # root is exempt from RLIMIT_NPROC


def refuse_to_spawn(event: str, _: Any) -> None:
    if event in SPAWNING:
        raise PermissionError("Graded code cannot start other programs.")


def main() -> NoReturn:
    job = pickle.load(sys.stdin.buffer)
    worker = Worker(job, os.fdopen(os.dup(1), "w"))
    for module in (course_lib.homework, course_lib.homework.sheet):
        vars(module)["Sheet"] = lambda *_, **__: IdleSheet(worker)
    for name, content in job.files.items():
        with suppress(OSError):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
    limit(job)
    sys.path.insert(0, "")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    worker.send(start="")
    worker.run()
    os._exit(0)  # without waiting for any thread that the notebook left running
