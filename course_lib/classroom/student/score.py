"""Score a student's own sheet by running it again from the top, as grading does."""

from contextlib import suppress
from pathlib import Path

from course_lib.classroom import submission
from course_lib.classroom.authoring import master
from course_lib.classroom.authoring.handout import blank_sheet
from course_lib.classroom.execution.assessment import assess
from course_lib.classroom.execution.runner import SECONDS_PER_STEP, Runner
from course_lib.classroom.execution.status import Unfinished
from course_lib.classroom.notebooks import LARGEST_NOTEBOOK
from course_lib.classroom.outline import has_tag
from course_lib.classroom.submission import Submission
from course_lib.homework import names, written
from course_lib.homework.catalogue import is_private, module_of
from course_lib.homework.packing import packed, packed_probes
from course_lib.homework.sheet import PRACTICE_SEED, Sheet
from course_lib.homework.tally import tally


def report(path: Path, seconds_per_cell: int = SECONDS_PER_STEP) -> str:
    """The score by exercise, then what is wrong. The file is only read."""
    try:
        with path.open("rb") as file:
            work = submission.parse(file.read(LARGEST_NOTEBOOK + 1))
    except ValueError as cause:
        raise ValueError(f"{path} is not a Jupyter notebook (.ipynb): {cause}.") from None
    if not (setups := work.setups()):
        raise ValueError(f'{path} is not a homework sheet: no cell calls Sheet("01", globals()).')
    name, _, variant, private = setups[0]
    sheet = path.parent / name if is_private(name) else name
    variant = variant or work.announced_variant()
    checks = Sheet(sheet, {}, variant=variant, private=private).exercises
    if private:
        probes = packed(checks, PRACTICE_SEED)
    else:
        probes = packed_probes(module_of(sheet), PRACTICE_SEED)

    runner = Runner({name: [probe] for name, probe in probes.items()}, seconds=seconds_per_cell)
    blank = Submission([]) if private else _blank(str(sheet), variant)
    try:
        result = assess(work, blank, checks, runner, [PRACTICE_SEED], path.parent, bool(variant))
    except Unfinished as cause:
        raise ValueError(f"{path} has no score ({cause}).") from None
    unwritten = written.blank(cell.source for cell in work.cells)
    score = tally(checks, result.verdicts, unwritten, names.own_modules(work.code, path.parent))
    faults = [f"{k}: {v.message}" for k, v in result.verdicts.items() if v.status == "Not yet"]
    return "\n\n".join([repr(score), *faults, *result.errors])


def _blank(sheet: str, variant: str) -> Submission:
    """The sheet as it was handed out, if its master is here."""
    with suppress(ValueError):
        found = master.load(sheet)
        if any(has_tag(cell, "solution") for cell in found.notebook.cells):
            return submission.of(blank_sheet(found, variant))
    return Submission([])
