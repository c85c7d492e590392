"""Give each student a copy of a sheet with numbers of their own."""

import json
import re
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course_lib.classroom import submission
from course_lib.classroom.handout import blank_sheet
from course_lib.classroom.outline import sections
from course_lib.classroom.paper import Paper
from course_lib.classroom.rebuild import METADATA
from course_lib.classroom.workspace import Copied, file_name, write_whole
from course_lib.homework.exercise import Number
from course_lib.homework.form import kinds_of

SETUP = re.compile(r"""\bSheet\(\s*(["']).+?\1\s*,\s*globals\(\)\s*,?\s*\)""")
NOTICE = (
    "**This is variant `{code}`, and its numbers are your own.** The checks here see only whether "
    "{what} has the right form; it is marked when you hand this file in. Unless an exercise says "
    "otherwise, give a number to at least three decimal places and three significant figures. "
    "Leave the call of `Sheet` below as it is."
)


def assign(paper: Paper, students: Sequence[str], folder: Path, seed: int = 0) -> Copied:
    """Write a notebook for each student. One that is there already is left alone."""
    personal_copy(paper, "", "trial")  # a fault in the sheet shows before anything is written
    copied = Copied()
    for student in students:
        code = sha256(json.dumps([seed, paper.name, student]).encode()).hexdigest()[:10]
        path = folder / f"{file_name(paper.name)}_{file_name(student)}_{code}.ipynb"
        if path.exists() or path.is_symlink():
            copied.kept.append(path)
        else:
            notebook = personal_copy(paper, student, code)
            write_whole(path, (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode())
            copied.added.append(path)
    return copied


def personal_copy(paper: Paper, student: str, code: str) -> NotebookNode:
    """The master without its solutions and outputs, reworded for the variant `code`."""
    blank = blank_sheet(paper, code)
    for section in sections(blank):
        if re.search(r"\*\*(Solution|Marking guide)\.\*\*", section.text):
            raise ValueError(f'Exercise {section.number} has a solution not tagged "solution".')
    for cell in blank.cells:
        cell.metadata = {}
        cell.pop("id", None)
    notebook: NotebookNode = nbformat.from_dict(
        {"cells": blank.cells, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 4}
    )

    name = f"{paper.name}.py" if paper.private else paper.name
    private = f", private={kinds_of(paper.exercises)!r}" if paper.private else ""
    call = f"Sheet({name!r}, globals(), student={student!r}, variant={code!r}{private})"
    setups = [c for c in notebook.cells if c.cell_type == "code" and SETUP.search(c.source)]
    if not setups:
        raise ValueError(f'The master needs a cell with sheet = Sheet("{name}", globals()).')
    for cell in setups:
        cell.source = SETUP.sub(lambda _: call, cell.source)
    notice = NOTICE.format(code=code, what="an answer" if paper.private else "a numeric answer")
    announcement = nbformat.from_dict({"cell_type": "markdown", "metadata": {}, "source": notice})
    notebook.cells.insert(notebook.cells.index(setups[0]), announcement)
    return notebook


def issued(paper: Paper, folder: Path) -> dict[str, str]:
    """The student of each variant that `assign` wrote to `folder`."""
    students = {}
    for path in sorted(folder.glob(f"{file_name(paper.name)}_*.ipynb")):
        try:
            copy = submission.parse(path.read_bytes())
        except ValueError as cause:
            raise ValueError(f"{path} is not an assigned copy: {cause}.") from None
        for setup in copy.setups():
            if setup.variant and setup.is_of(paper.name):
                _refuse_other_numbers(paper, setup.variant, copy, path)
                students[setup.variant] = setup.student
    if not students:
        raise ValueError(f"{folder} holds no assigned copy of sheet {paper.name}.")
    return students


def _refuse_other_numbers(paper: Paper, code: str, copy: submission.Submission, path: Path) -> None:
    """Editing an exercise can change what a variant draws, and right answers would then fail."""
    today = "\n".join(cell.source for cell in personal_copy(paper, "", code).cells)
    handed_out = "\n".join(cell.source for cell in copy.cells)
    for name, exercise in paper.variant(code).items():
        for piece in exercise.wording(exercise.setting) if isinstance(exercise, Number) else ():
            whole = re.compile(re.escape(piece) + r"(?!\.?\d)" * piece[-1:].isdigit())
            if whole.search(today) and not whole.search(handed_out):
                raise ValueError(
                    f"The exercise {name} has changed since {path} was assigned: it would now say "
                    f"{piece!r}. Grade with the sheet, and the version of the course, that you "
                    "assigned."
                )
