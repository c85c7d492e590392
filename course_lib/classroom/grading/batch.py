"""Grade a class. Each result is saved as it arrives, and later runs add to what is there."""

import os
import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from tqdm import tqdm

from course_lib.classroom import notebooks
from course_lib.classroom.authoring.master import Master
from course_lib.classroom.execution import sandbox
from course_lib.classroom.execution.runner import (
    GIGABYTES,
    INTERRUPTED,
    SECONDS_PER_STEP,
    Runner,
    Unfinished,
)
from course_lib.classroom.files import write_whole
from course_lib.classroom.grading import standing, uploads
from course_lib.classroom.grading.accounts import is_notebook
from course_lib.classroom.grading.ledger import Entry, Ledger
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


def grade(master: Master, source: Path, table: Path, options: Options) -> Counter[str]:
    """Write `table` and the folder of pages beside it, and count the submissions by status."""
    if table.suffix.lower() != ".csv":
        raise ValueError(f"The table is CSV, so --out must end in .csv, and {table} does not.")
    folder = report_folder(table)
    saved = folder / ".saved"
    private = [Path(str(master.module.__file__))] if master.private else []
    command = sandbox.python_command([source, folder, *private]) if options.sandboxed else []

    ledger = Ledger.load(saved) or migrated(saved, table) or Ledger(saved, master.name)
    ledger.guard(table, master.name)

    def ours(path: Path) -> bool:
        return path.resolve() == table.resolve() or folder.resolve() in path.resolve().parents

    with uploads.opened(source, ours, ledger.accounts()) as export:
        seeds = [PRACTICE_SEED, _secret_seed(saved) if options.seed is None else options.seed]
        runner = _runner(master, seeds, command, options)
        fingerprint = _fingerprint(master, seeds, options)
        checks = sha256(Path(str(master.module.__file__)).read_bytes()).hexdigest()

        def finish(upload: uploads.Upload) -> Entry:
            try:
                content, fault = upload.read(), INTERRUPTED if runner.interrupted.is_set() else ""
                files = export.beside(upload) if is_notebook(upload.file) else {}
                digest = _digest(content, files)
            except Exception as cause:  # zipfile raises many kinds
                content, files, digest, fault = b"", {}, "", f"unreadable: {cause}"
            name = sha256(ascii([fingerprint, upload.file, digest]).encode()).hexdigest()
            if not ledger.has_score(name):
                try:
                    result = Result(fault) if fault else mark(content, files, master, runner, seeds)
                except Exception as cause:
                    result = Result(f"not graded: {cause!r:.300}")
                ledger.store(name, result)
            where = str(source.resolve())
            entry = Entry(upload.file, export.accounts[upload.file], digest, name, where)
            return replace(entry, checks=checks, assigned=options.issued is not None)

        with ThreadPoolExecutor(options.jobs) as pool:
            futures = [pool.submit(finish, upload) for upload in export.uploads]
            try:
                for _ in tqdm(as_completed(futures), "Grading", len(futures), unit="file"):
                    pass
            finally:
                runner.interrupted.set()
                pool.shutdown()  # the rest run no code, but still find results of an earlier run
                ledger.issued |= options.issued or {}
                ledger.record(future.result() for future in futures)
                ledger.save()
                rows = standing.rows_of(ledger, master, checks)
                Report(master, ledger, rows, export.passed_over).write(table, folder)
    return Counter(row.status.partition(":")[0] for row in rows)


def _digest(notebook: bytes, files: Mapping[str, bytes]) -> str:
    parts = {name: sha256(content).hexdigest() for name, content in {"": notebook, **files}.items()}
    return sha256(ascii(sorted(parts.items())).encode()).hexdigest()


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
    packed = [packed_probes(master.module, seed) for seed in seeds]
    probes = {name: [parcel[name] for parcel in packed] for name in master.exercises}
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


def _fingerprint(master: Master, seeds: Sequence[int], options: Options) -> str:
    """Of all that a result depends on, apart from the submission."""
    modules = [Path(str(master.module.__file__)), *sorted(PACKAGE.rglob("*.py"))]
    settings = [seeds, options.sandboxed, options.seconds, options.gigabytes, master.notebook.cells]
    return sha256(b"".join([ascii(settings).encode(), *map(Path.read_bytes, modules)])).hexdigest()
