"""Turn a master into the sheet that a student gets."""

import re

import nbformat
from nbformat import NotebookNode

from course_lib.classroom.authoring.master import Master
from course_lib.classroom.outline import has_tag, reword, sections
from course_lib.homework.exercise import Number

NO_REVEAL = "# This run would show the answer, so an assigned sheet leaves it out."
UNRUN: dict[str, object] = {"outputs": [], "execution_count": None}
TITLE = re.compile(r"\A# Solutions to sheet\b")
LINKS = re.compile(r"^\[(Lesson \d+)\]\(\.\./(\S+)\) · \[The blank sheet\]\(\S+\)\n\n", re.M)


def unsolved(master: NotebookNode, links: str = "") -> list[NotebookNode]:
    """The master's cells without solutions or outputs. `links` replaces those under the title."""
    cells = []
    for cell in master.cells:
        if not has_tag(cell, "solution"):
            cells.append(nbformat.from_dict({**cell, **(UNRUN if "outputs" in cell else {})}))
    cells[0].source = retitled(cells[0].source, links)
    return cells


def retitled(front: str, links: str) -> str:
    """A master's first cell as a sheet's. In `links`, \\1 and \\2 are the lesson and its path."""
    return LINKS.sub(links and f"{links}\n\n", TITLE.sub("# Sheet", front))


def blank_sheet(master: Master, code: str) -> NotebookNode:
    """Unsolved, and reworded for the variant `code` if there is one."""
    notebook: NotebookNode = nbformat.from_dict({"cells": unsolved(master.notebook)})
    variants = master.variant(code)
    for section in sections(notebook) if code else ():
        for name in dict.fromkeys(section.checks):
            published, variant = master.exercises.get(name), variants.get(name)
            if isinstance(published, Number) and isinstance(variant, Number):
                reword(section, published, variant)
    for cell in notebook.cells:
        if code and has_tag(cell, "reveal"):  # only now, since a wording may refer to this cell
            cell.source = NO_REVEAL
    return notebook
