"""Mark one notebook, for `course check` and `course grade` alike. All judging happens here."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

from course_lib.classroom import submission
from course_lib.classroom.attempts import Attempts
from course_lib.classroom.definitions import starters_in
from course_lib.classroom.handout import blank_sheet
from course_lib.classroom.outline import sections
from course_lib.classroom.paper import Paper
from course_lib.classroom.runner import Runner, Unfinished
from course_lib.classroom.submission import Submission
from course_lib.homework.exercise import Number
from course_lib.homework.form import Check
from course_lib.homework.verdict import Verdict

GRADED = "graded"
LONGEST_MESSAGE = 3000
CIRCUMSTANCE = "A limit, a syntax error or a missing package or file may have cost it points."


@dataclass(frozen=True)
class Result:
    """Only a result whose status is `GRADED` has a score."""

    status: str
    student: str = ""  # whom the notebook says that it was assigned to
    variant: str = ""
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)  # by the number of the exercise
    notes: list[str] = field(default_factory=list)  # for the lecturer
    holds_solutions: bool = False

    def points(self, paper: Paper) -> dict[str, int]:
        return {
            name: exercise.points * (self.verdicts[name].status == "Correct")
            for name, exercise in paper.exercises.items()
            if name in self.verdicts
        }

    def as_json(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def from_json(cls, content: bytes) -> Self:
        fields = json.loads(content)
        return cls(**fields | {"verdicts": {k: Verdict(*v) for k, v in fields["verdicts"].items()}})


def mark(
    content: bytes, files: Mapping[str, bytes], paper: Paper, runner: Runner, seeds: Sequence[int]
) -> Result:
    """`files` were handed in beside the notebook."""
    try:
        work = submission.parse(content)
    except ValueError as cause:
        return Result(f"unreadable: {cause}")
    setups = work.setups()
    ours = [setup for setup in setups if setup.is_of(paper.name)]
    if setups and not ours:
        return Result(f"wrong sheet: it is sheet {setups[0].sheet}", setups[0].student)
    if not ours and 2 * sum(map(work.defines, paper.exercises)) < len(paper.exercises):
        return Result(f"wrong sheet: it neither calls Sheet nor holds most of sheet {paper.name}")

    setup = ours[0] if ours else submission.Setup(paper.name)
    variant = setup.variant or work.announced_variant()
    try:
        blank = submission.of(blank_sheet(paper, variant))
        result = assess(work, blank, paper.variant(variant), runner, seeds, files, bool(variant))
    except Unfinished as cause:
        result = Result(str(cause))
    except Exception as cause:  # a fault in a judge, or results that the notebook forged
        result = Result(f"not graded: a check failed with {cause!r:.300}")
    return replace(
        result,
        student=setup.student,
        variant=variant,
        written={str(n): text for n, text in work.written(sections(paper.master)).items()},
        holds_solutions=work.holds_solutions(),
    )


def assess(
    work: Submission,
    blank: Submission,
    checks: Mapping[str, Check],
    runner: Runner,
    seeds: Sequence[int],
    beside: Path | Mapping[str, bytes],
    assigned: bool,
) -> Result:
    """Run `work`, which began as `blank`, in a folder or beside some files, and judge it."""
    starters = starters_in(blank.code, checks)
    findings = runner.run(work.code, beside, starters)
    attempts = Attempts(work, blank, starters, dict(reversed(findings.faults_by_cell())))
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
    if findings.met_circumstance() and not all(v.is_accepted for v in verdicts.values()):
        notes.append(CIRCUMSTANCE)
    return Result(GRADED, verdicts=verdicts, errors=findings.cell_errors(), notes=notes)


def _brief(verdict: Verdict) -> Verdict:
    status, message, diagnosis = verdict
    return Verdict(status, message[:LONGEST_MESSAGE], diagnosis[:LONGEST_MESSAGE])
