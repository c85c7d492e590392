"""Mark one submission: whose copy it is, its verdicts and its written answers."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from course_lib.classroom import submission
from course_lib.classroom.authoring.handout import blank_sheet
from course_lib.classroom.authoring.master import Master
from course_lib.classroom.execution.assessment import assess
from course_lib.classroom.execution.runner import Runner
from course_lib.classroom.execution.status import GRADED, Status, Unfinished
from course_lib.classroom.outline import sections
from course_lib.homework.judges.verdict import Verdict


@dataclass(frozen=True)
class Result:
    """Only a result whose status is `GRADED` has a score."""

    status: Status
    student: str = ""  # whom the notebook says that it was assigned to
    variant: str = ""
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)  # by the number of the exercise
    notes: list[str] = field(default_factory=list)  # for the lecturer
    holds_solutions: bool = False

    def points(self, master: Master) -> dict[str, int]:
        return {
            name: exercise.points * (self.verdicts[name].status == "Correct")
            for name, exercise in master.exercises.items()
            if name in self.verdicts
        }

    def as_json(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def from_json(cls, content: bytes) -> Self:
        fields = json.loads(content)
        return cls.of(fields | {"status": Status(*fields["status"])})

    @classmethod
    def of(cls, fields: dict[str, Any]) -> Self:
        fields["verdicts"] = {name: Verdict(*x) for name, x in fields["verdicts"].items()}
        return cls(**fields)


def mark(
    content: bytes, files: Mapping[str, bytes], master: Master, runner: Runner, seeds: Sequence[int]
) -> Result:
    """`files` were handed in beside the notebook."""
    try:
        work = submission.parse(content)
    except ValueError as cause:
        return Result(Status("unreadable", f"{cause}"))
    setups = work.setups()
    ours = [setup for setup in setups if setup.is_of(master.name)]
    if setups and not ours:
        return Result(Status("wrong sheet", f"it is sheet {setups[0].sheet}"), setups[0].student)
    if not ours and 2 * sum(map(work.defines, master.exercises)) < len(master.exercises):
        return Result(
            Status("wrong sheet", f"it neither calls Sheet nor holds most of sheet {master.name}")
        )

    setup = ours[0] if ours else submission.Setup(master.name)
    variant = setup.variant or work.announced_variant()
    try:
        blank = submission.of(blank_sheet(master, variant))
        found = assess(work, blank, master.variant(variant), runner, seeds, files, bool(variant))
        result = Result(GRADED, **found._asdict())
    except Unfinished as cause:
        result = Result(cause.status)
    except Exception as cause:  # a fault in a judge, or results that the notebook forged
        result = Result(Status("not graded", f"a check failed with {cause!r:.300}"))
    return replace(
        result,
        student=setup.student,
        variant=variant,
        written={str(n): text for n, text in work.written(sections(master.notebook)).items()},
        holds_solutions=work.holds_solutions(),
    )
