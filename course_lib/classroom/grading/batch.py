"""Grade a class. Each result is saved as it arrives, and later runs add to what is there."""

import os
import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from tqdm import tqdm

from course_lib.classroom import notebooks, submission
from course_lib.classroom.authoring.master import Master
from course_lib.classroom.execution import sandbox
from course_lib.classroom.execution.runner import (
    GIGABYTES,
    SECONDS_PER_STEP,
    Runner,
)
from course_lib.classroom.execution.status import INTERRUPTED, Status, Unfinished
from course_lib.classroom.files import write_whole
from course_lib.classroom.grading import arrivals, standing, uploads
from course_lib.classroom.grading.accounts import is_notebook
from course_lib.classroom.grading.ledger import Entry, Ledger, Origin
from course_lib.classroom.grading.marking import Result, mark
from course_lib.classroom.grading.migration import migrated
from course_lib.classroom.grading.reports import Report
from course_lib.classroom.material import PACKAGE
from course_lib.homework.exercise import Code
from course_lib.homework.packing import packed_probes
from course_lib.homework.sheet import PRACTICE_SEED


@dataclass(frozen=True)
class Options:
    sandboxed: bool = True
    seconds: float = SECONDS_PER_STEP
    gigabytes: float = GIGABYTES
    jobs: int = min(os.cpu_count() or 1, 4)
    seed: int | None = None  # of the hidden inputs; otherwise a secret, drawn once for a report
    issued: Mapping[str, str] | None = None  # the student of each variant that was handed out


def report_folder(table: Path) -> Path:
    return table.with_name(f"{table.stem}_report")


def _is_output(path: Path, table: Path) -> bool:
    """Whether grading wrote it, for `table` or for another one."""
    reports = [*path.parents, *([report_folder(path)] if path.suffix.lower() == ".csv" else [])]
    return path == table or any(
        report.name.endswith("_report") and (report / ".saved").is_dir() for report in reports
    )


def grade(master: Master, source: Path, table: Path, options: Options) -> Counter[str]:
    """Write `table` and the folder of pages beside it, and count the submissions by status."""
    if table.suffix.lower() != ".csv":
        raise ValueError(f"The table is CSV, so --out must end in .csv, and {table} does not.")
    folder = report_folder(table)
    saved = folder / ".saved"
    private = [Path(str(master.module.__file__))] if master.private else []
    ledger = Ledger.load(saved) or migrated(saved, table) or Ledger(saved, master.name)
    ledger.guard_sheet(master.name, _origin(master))
    ledger.guard_table(table)
    root = arrivals.enclosing(ledger, source.resolve())
    command = sandbox.python_command([root, folder, *private]) if options.sandboxed else []

    def ours(path: Path) -> bool:
        return path.resolve() in private or _is_output(path.resolve(), table.resolve())

    whole = source if root == source.resolve() else root
    with uploads.opened(whole, ours, ledger.accounts(), master.name) as export:
        arrivals.adopt(ledger, root, export.accounts)
        wanted = (
            export.uploads if whole is source else export.under(source.resolve().relative_to(root))
        )
        seeds = [PRACTICE_SEED, _secret_seed(saved) if options.seed is None else options.seed]
        runner = _runner(master, seeds, command, options)
        batch = _Batch(master, export, str(root), ledger, runner, seeds, options)
        with ThreadPoolExecutor(options.jobs) as pool:
            futures = [pool.submit(batch.finish, upload) for upload in wanted]
            try:
                for _ in tqdm(as_completed(futures), "Grading", len(futures), unit="file"):
                    pass
            finally:
                runner.interrupted.set()
                pool.shutdown()  # the rest run no code, but still find results of an earlier run
                ledger.issued |= options.issued or {}
                entries = [future.result() for future in futures]
                arrivals.follow_moves(ledger, entries, export.accounts)
                arrivals.record(ledger, entries, chosen=source.suffix.lower() == ".ipynb")
                ledger.save()
                rows = standing.rows_of(ledger, master, _checks(master))
                Report(master, ledger, rows, export.passed_over).write(table, folder)
    return Counter(row.status.kind for row in rows)


@dataclass(frozen=True)
class _Batch:
    master: Master
    export: uploads.Export
    source: str
    ledger: Ledger
    runner: Runner
    seeds: Sequence[int]
    options: Options

    def finish(self, upload: uploads.Upload) -> Entry:
        """Save a result for `upload`, unless it has a score from just such a run."""
        try:
            content = upload.read()
            files = self.export.beside(upload) if is_notebook(upload.file) else {}
        except Exception as cause:  # zipfile raises many kinds
            entry = self._entry(upload, "", "")
            self.ledger.store(entry.result, Result(Status("unreadable", str(cause))))
            return entry
        entry = self._entry(upload, _work_digest(content, files), _digest(content, files))
        if not self.ledger.has_score(entry.result):
            self.ledger.store(entry.result, self._marked(content, files))
        return entry

    def _marked(self, content: bytes, files: Mapping[str, bytes]) -> Result:
        if self.runner.interrupted.is_set():
            return Result(INTERRUPTED)
        try:
            return mark(content, files, self.master, self.runner, self.seeds)
        except Exception as cause:
            return Result(Status("not graded", f"{cause!r:.300}"))

    def _entry(self, upload: uploads.Upload, digest: str, exact: str) -> Entry:
        name = sha256(ascii([self._fingerprint, upload.file, exact]).encode()).hexdigest()
        account, assigned = self.export.accounts[upload.file], self.options.issued is not None
        entry = Entry(upload.file, account, digest, name, self.source, times=[upload.time])
        return replace(entry, checks=self.checks, assigned=assigned)

    @cached_property
    def checks(self) -> str:
        return _checks(self.master)

    @cached_property
    def _fingerprint(self) -> str:
        """Of all that a result depends on, apart from the submission."""
        limits = self.options.sandboxed, self.options.seconds, self.options.gigabytes
        settings = ascii([self.checks, self.seeds, limits, self.master.notebook.cells]).encode()
        code = map(Path.read_bytes, sorted(PACKAGE.rglob("*.py")))
        return sha256(b"".join([settings, *code])).hexdigest()


def _checks(master: Master) -> str:
    return sha256(Path(str(master.module.__file__)).read_bytes()).hexdigest()


def _origin(master: Master) -> Origin | None:
    title = master.notebook.cells[0].source.partition("\n")[0].strip("# ")
    return Origin(str(master.module.__file__), title, _checks(master)) if master.private else None


def _digest(notebook: bytes, files: Mapping[str, bytes]) -> str:
    parts = {name: sha256(content).hexdigest() for name, content in {"": notebook, **files}.items()}
    return sha256(ascii(sorted(parts.items())).encode()).hexdigest()


def _work_digest(notebook: bytes, files: Mapping[str, bytes]) -> str:
    """Of the cells and modules alone. To open, run and save a notebook is no new submission."""
    with suppress(ValueError):
        cells = submission.parse(notebook).cells
        notebook = ascii([cell for cell in cells if cell.source.strip()]).encode()
    return _digest(notebook, {name: x for name, x in files.items() if name.endswith(".py")})


def _secret_seed(saved: Path) -> int:
    if not (saved / "seed").exists():
        write_whole(saved / "seed", str(1 + secrets.randbits(62)).encode())
    return int((saved / "seed").read_text())


def _runner(
    master: Master, seeds: Sequence[int], command: Sequence[str], options: Options
) -> Runner:
    """One that is known to work, so that a fault of the sheet or the machine costs nobody marks."""
    for exercise in [found for found in master.exercises.values() if isinstance(found, Code)]:
        for seed in seeds:
            verdict = exercise.judge(exercise.task(seed).outcomes_of(exercise.reference), seed)
            if verdict.status != "Correct":
                raise ValueError(f"The reference of {exercise.name} fails. {verdict.message}")
    packed = [packed_probes(master.module, seed, new=seed != seeds[0]) for seed in seeds]
    probes = {name: [by_name[name] for by_name in packed] for name in master.exercises}
    runner = Runner(probes, command, options.seconds, options.gigabytes)
    patient = replace(runner, seconds=max(options.seconds, SECONDS_PER_STEP))
    try:
        trial = patient.run(notebooks.code_of(master.notebook))
    except Unfinished as cause:
        raise ValueError(f"Even the sheet's master fails to run ({cause}).") from None
    verdicts = {name: trial.judgement(x, seeds).verdict for name, x in master.exercises.items()}
    faults = [f"{name}: {v.message}" for name, v in verdicts.items() if v.status == "Not yet"]
    if faults := [*trial.cell_errors(), *faults]:
        raise ValueError(
            "Even the sheet's master fails when it is run as a submission, in an empty folder. "
            + faults[0]
        )
    return runner
