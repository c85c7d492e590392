"""The cells that a live notebook has run, so that a check can point at an unfinished answer."""

import linecache
import traceback
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from course_lib.homework import kernel
from course_lib.homework.judges.verdict import Verdict, not_yet
from course_lib.homework.names import definition
from course_lib.homework.probes.watch import Namespace


class Execution(NamedTuple):
    source: str
    finished: str  # the lines above the one that raised, or all of them
    error: str


@dataclass
class CellHistory:
    """Keeps the latest execution of each cell, and takes over its error so that *Run All* reaches
    the score. Errors are shown as usual, and an interrupt still stops it.
    """

    namespace: Namespace
    executions: dict[str, Execution] = field(default_factory=dict)

    @classmethod
    def of(cls, namespace: Namespace) -> "CellHistory":
        """The kernel's listener, which outlives a second run of the sheet's first cell."""
        if not (shell := kernel.shell_of(namespace)):
            return cls(namespace)
        for listener in shell.events.callbacks["post_run_cell"]:
            if isinstance(listener, cls):
                return listener
        shell.events.register("post_run_cell", new := cls(namespace))
        shell.events.register("pre_run_cell", kernel.limit_printing)
        return new

    def __call__(self, result: Any) -> None:
        if not result:
            return
        source, error = result.info.raw_cell, result.error_before_exec or result.error_in_exec
        cell = kernel.running_cell(self.namespace) or source
        self.executions.pop(cell, None)
        self.executions[cell] = (
            self._failed(source, error) if error else Execution(source, source, "")
        )
        if not isinstance(error, KeyboardInterrupt):
            result.error_before_exec = result.error_in_exec = None

    def _failed(self, source: str, error: BaseException) -> Execution:
        above = (
            linecache.getlines(frame.f_code.co_filename)[: line - 1]
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals is self.namespace
        )
        return Execution(source, "".join(next(above, [])), type(error).__name__)

    @property
    def sources(self) -> list[str]:
        return [execution.source for execution in self.executions.values()]

    def unfinished(self, name: str, verdict: Verdict) -> Verdict | None:
        """What to say in place of `verdict`, if the latest attempt at `name` raised."""
        defines = definition(name).search
        attempts = [run for run in self.executions.values() if defines(run.source)]
        if not attempts or not attempts[-1].error:
            return None
        cause = f"Your attempt did not finish: the cell with {name} raised {attempts[-1].error}. "
        remedy = "Read the error under that cell, fix it, and run the cell again."
        if not any(defines(run.finished) for run in attempts):
            return not_yet(cause, remedy)  # any verdict is on a version that no cell holds now
        is_blank = verdict.status == "Not attempted" and not defines(attempts[-1].finished)
        return not_yet(cause, remedy) if is_blank else None
