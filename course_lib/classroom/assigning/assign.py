"""Give each student a copy of a sheet with numbers of their own."""

import json
import re
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course_lib.classroom import submission
from course_lib.classroom.authoring.handout import blank_sheet
from course_lib.classroom.authoring.master import Master
from course_lib.classroom.authoring.rebuild import METADATA
from course_lib.classroom.files import file_name, write_whole
from course_lib.classroom.outline import sections
from course_lib.homework.exercise import Number
from course_lib.homework.judges.form import kinds_of

SETUP = re.compile(r"""\bSheet\(\s*(["']).+?\1\s*,\s*globals\(\)\s*,?\s*\)""")
NOTICE = (
    "**This is variant `{code}`, and its numbers are your own.** The checks here see only whether "
    "{what} has the right form; it is marked when you hand this file in. Unless an exercise says "
    "otherwise, give a number to at least three decimal places and three significant figures. "
    "Leave the call of `Sheet` below as it is."
)


def assign(master: Master, students: Sequence[str], folder: Path, seed: int = 0) -> list[Path]:
    """Write a notebook for each student. One that is there already is kept, and not listed."""
    personal_copy(master, "", "trial")  # a fault in the sheet shows before anything is written
    written = []
    for student in students:
        code = sha256(json.dumps([seed, master.name, student]).encode()).hexdigest()[:10]
        path = folder / f"{file_name(master.name)}_{file_name(student)}_{code}.ipynb"
        if not (path.exists() or path.is_symlink()):
            notebook = personal_copy(master, student, code)
            write_whole(path, (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode())
            written.append(path)
    return written


def personal_copy(master: Master, student: str, code: str) -> NotebookNode:
    """The master without its solutions and outputs, reworded for the variant `code`."""
    blank = blank_sheet(master, code)
    for section in sections(blank):
        if re.search(r"\*\*(Solution|Marking guide)\.\*\*", section.text):
            raise ValueError(f'Exercise {section.number} has a solution not tagged "solution".')
    for cell in blank.cells:
        cell.metadata = {}
        cell.pop("id", None)
    notebook: NotebookNode = nbformat.from_dict(
        {"cells": blank.cells, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 4}
    )

    name = f"{master.name}.py" if master.private else master.name
    private = f", private={kinds_of(master.exercises)!r}" if master.private else ""
    call = f"Sheet({name!r}, globals(), student={student!r}, variant={code!r}{private})"
    setups = [c for c in notebook.cells if c.cell_type == "code" and SETUP.search(c.source)]
    if not setups:
        raise ValueError(f'The master needs a cell with sheet = Sheet("{name}", globals()).')
    for cell in setups:
        cell.source = SETUP.sub(lambda _: call, cell.source)
    notice = NOTICE.format(code=code, what="an answer" if master.private else "a numeric answer")
    announcement = nbformat.from_dict({"cell_type": "markdown", "metadata": {}, "source": notice})
    notebook.cells.insert(notebook.cells.index(setups[0]), announcement)
    return notebook


def issued(master: Master, folder: Path) -> dict[str, str]:
    """The student of each variant that `assign` wrote to `folder`."""
    students = {}
    for path in sorted(folder.glob(f"{file_name(master.name)}_*.ipynb")):
        try:
            copy = submission.parse(path.read_bytes())
        except ValueError as cause:
            raise ValueError(f"{path} is not an assigned copy: {cause}.") from None
        for setup in copy.setups():
            if setup.variant and setup.is_of(master.name):
                _refuse_other_numbers(master, setup.variant, copy, path)
                students[setup.variant] = setup.student
    if not students:
        raise ValueError(f"{folder} holds no assigned copy of sheet {master.name}.")
    return students


def _refuse_other_numbers(
    master: Master, code: str, copy: submission.Submission, path: Path
) -> None:
    """Editing an exercise can change what a variant draws, and right answers would then fail."""
    today = "\n".join(cell.source for cell in personal_copy(master, "", code).cells)
    handed_out = "\n".join(cell.source for cell in copy.cells)
    for name, exercise in master.variant(code).items():
        for piece in exercise.wording(exercise.setting) if isinstance(exercise, Number) else ():
            whole = re.compile(re.escape(piece) + r"(?!\.?\d)" * piece[-1:].isdigit())
            if whole.search(today) and not whole.search(handed_out):
                raise ValueError(
                    f"The exercise {name} has changed since {path} was assigned: it would now say "
                    f"{piece!r}. Grade with the sheet, and the version of the course, that you "
                    "assigned."
                )
