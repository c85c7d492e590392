"""Run and judge one notebook, for `course check` and `course grade` alike."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from course_lib.classroom.execution.attempts import Attempts
from course_lib.classroom.execution.definitions import starters_in
from course_lib.classroom.execution.runner import Runner
from course_lib.classroom.submission import Submission
from course_lib.homework.exercise import Number
from course_lib.homework.judges.form import Check
from course_lib.homework.judges.verdict import Verdict

LONGEST_MESSAGE = 3000
CIRCUMSTANCE = "A limit, a syntax error or a missing package or file may have cost it points."


class Assessment(NamedTuple):
    verdicts: dict[str, Verdict]
    errors: list[str]
    notes: list[str]  # for the lecturer


def assess(
    work: Submission,
    blank: Submission,
    checks: Mapping[str, Check],
    runner: Runner,
    seeds: Sequence[int],
    beside: Path | Mapping[str, bytes],
    assigned: bool,
) -> Assessment:
    """Run `work`, which began as `blank`, in a folder or beside some files, and judge it."""
    starters = starters_in(blank.code, checks)
    findings = runner.run(work.code, beside, starters)
    attempts = Attempts(work, blank, starters, checks, dict(reversed(findings.faults_by_cell())))
    verdicts, notes = {}, []
    for name, check in checks.items():
        unseen = assigned and isinstance(check, Number)
        verdict, changed, passed_practice = findings.judgement(check, seeds, unseen=unseen)
        if changed and unseen:
            notes.append(f"{name} held different numbers, and the right one was counted.")
        if passed_practice:
            notes.append(f"{name} passes the student's check, and fails on new inputs.")
        unfinished = attempts.unfinished(name, verdict)
        if unfinished or (not verdict.is_accepted and findings.was_cut_short(name)):
            notes.append(f"An attempt at {name} did not run or did not finish.")
        verdicts[name] = _brief(unfinished or verdict)
    if findings.met_circumstance([name for name in checks if not verdicts[name].is_accepted]):
        notes.append(CIRCUMSTANCE)
    return Assessment(verdicts, findings.cell_errors(), notes)


def _brief(verdict: Verdict) -> Verdict:
    status, message, diagnosis = verdict
    return Verdict(status, message[:LONGEST_MESSAGE], diagnosis[:LONGEST_MESSAGE])
