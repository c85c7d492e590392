"""Run a notebook's code in a worker process, keep the time, and collect what its probes found.

When a step overruns or fills the memory, the worker is killed and started again without that step.
Unlike an interrupt, this cannot be caught, and it ends a loop in C as well.
"""

import json
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from time import monotonic, sleep
from typing import Any, BinaryIO

from course_lib.classroom.execution.confinement import Limits
from course_lib.classroom.execution.findings import STOPPED, Fault, Findings, Look
from course_lib.classroom.execution.status import INTERRUPTED, Status, Unfinished
from course_lib.classroom.execution.worker import LONGEST_REPORT, OUT_OF_MEMORY, Job

SECONDS_PER_STEP = 30
GIGABYTES = 2
PATIENCE = 3  # overruns, after which each step gets a tenth of the time
STEPS_PER_NOTEBOOK = 20  # a whole notebook may take as long as this many steps
SECONDS_TO_START = 120
POLL_SECONDS = 0.02
MOST_FAULTS = 2000
ENVIRONMENT = {
    "MPLBACKEND": "agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}
# Collecting garbage less often makes the imports quicker.
START = f"import gc; gc.set_threshold(50_000); from {Job.__module__} import main; main()"


@dataclass(frozen=True)
class Runner:
    probes: Mapping[str, Sequence[bytes]]
    sandbox: Sequence[str] = ()  # a command that stands for `python`
    seconds: float = SECONDS_PER_STEP
    gigabytes: float = GIGABYTES
    interrupted: Event = field(default_factory=Event)

    def run(
        self,
        cells: Sequence[str],
        beside: Path | Mapping[str, bytes] | None = None,
        starters: Collection[str] = (),
    ) -> Findings:
        """Run `cells` in the folder `beside`, or in a new one that holds those files."""
        folder, files = (beside, {}) if isinstance(beside, Path) else (None, beside or {})
        findings, allowed = Findings(), STEPS_PER_NOTEBOOK * self.seconds + SECONDS_TO_START
        deadline, memory = monotonic() + allowed, int(self.gigabytes * 2**30)
        limits = Limits(memory, int(allowed), bool(self.sandbox))
        while True:
            findings.looks.clear()
            skipped = {*findings.stopped, *findings.outcomes}
            job = Job(cells, self.probes, starters, files, skipped, limits)
            with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                if self._attempt(job, Path(scratch), folder, findings, deadline):
                    return findings

    def _attempt(
        self, job: Job, scratch: Path, folder: Path | None, findings: Findings, deadline: float
    ) -> bool:
        """Whether a new worker reached the end."""
        (scratch / "job").write_bytes(pickle.dumps(job))
        (scratch / "empty").mkdir()
        own = {**os.environ, **ENVIRONMENT, "IPYTHONDIR": str(scratch)}
        with (scratch / "job").open("rb") as source, (scratch / "log").open("ab") as sink:
            process = subprocess.Popen(
                [*(self.sandbox or [sys.executable]), "-P", "-c", START],
                stdin=source,
                stdout=sink,
                stderr=sink,
                cwd=folder or scratch / "empty",
                env={} if self.sandbox else own,
                start_new_session=True,
            )
        try:
            with (scratch / "log").open("rb") as log:
                return self._follow(process, log, findings, deadline)
        finally:
            process.kill()
            process.wait()

    def _follow(
        self, process: "subprocess.Popen[bytes]", log: BinaryIO, findings: Findings, deadline: float
    ) -> bool:
        seconds = self.seconds if len(findings.stopped) < PATIENCE else max(self.seconds / 10, 1)
        step, due = None, monotonic() + SECONDS_TO_START
        while True:
            sleep(POLL_SECONDS)
            code = process.poll()
            for message in _messages(log):
                if "start" in message:
                    step, due = str(message["start"])[:100], monotonic() + seconds
                elif "error" in message and len(findings.faults) < MOST_FAULTS:
                    kind, text = str(message.get("kind"))[:100], str(message["error"])[:400]
                    findings.faults[str(step)] = Fault(kind, text)
                elif "outcomes" in message:
                    findings.outcomes[str(step)] = message["outcomes"]
                elif "look" in message:
                    name, occasion, probe = message["look"]
                    findings.looks[name].append(Look(occasion, probe))
                elif "done" in message:
                    return True
            if self.interrupted.is_set():
                raise Unfinished(INTERRUPTED)
            if monotonic() > deadline:
                raise Unfinished(Status("timed out", f"still running at {_place(step or '')}"))
            if code is None and monotonic() < due:
                continue
            if step is None:
                log.seek(0)
                said = log.read(100_000).decode(errors="replace").strip().rpartition("\n")[2]
                raise Unfinished(Status("not graded", f"Python did not start: {said}"))
            if code not in (None, OUT_OF_MEMORY):
                cause = f"Python died at {_place(step)}, with exit code {code}"
                raise Unfinished(Status("crashed", cause))
            findings.faults[step] = Fault(
                STOPPED,
                f"was stopped after {seconds:g} s."
                if code is None
                else f"was stopped for needing over {self.gigabytes:g} GB of memory.",
            )
            return False


def _messages(log: BinaryIO) -> Iterator[dict[str, Any]]:
    """The whole lines of JSON that have been added to `log`."""
    longest = LONGEST_REPORT + 2
    while line := log.readline(longest):
        if not line.endswith(b"\n") and len(line) < longest:
            log.seek(-len(line), os.SEEK_CUR)
            return
        with suppress(ValueError, RecursionError):
            if isinstance(message := json.loads(line), dict):
                yield message


def _place(step: str) -> str:
    what = re.split("[. ]", step)[0]
    if what.isdigit():
        return f"code cell {what}"
    return f"the check of {what}" if what else "the start"
