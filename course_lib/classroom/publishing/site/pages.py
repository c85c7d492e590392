"""The sources of the site's pages."""

import pkgutil
import re
import shutil
from importlib import import_module
from itertools import groupby
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course_lib.classroom import notebooks
from course_lib.classroom.authoring.handout import retitled
from course_lib.classroom.material import MATERIAL, PACKAGE, course_notebooks, sheet_name

MATHEMATICS = ["losses", "optimize", "pac", "stopping", "data"]
CHAPTERS = {
    "Lessons": "notebooks/*",
    "Sheets": "exercises/*",
    "For students": "docs/students/*",
    "For lecturers": "docs/lecturers/*",
    "The library": "docs/library/*",
    "Library reference": "reference/*",
    "For contributors": "docs/contributing/*",
}


def write(folder: Path) -> None:
    shutil.copytree(MATERIAL / "docs", folder / "docs")
    for name in ("notebooks", "exercises", "reference"):
        (folder / name).mkdir()
    for path in course_notebooks():
        if path.parent.name == "notebooks":
            nbformat.write(_linked(notebooks.read(MATERIAL / path)), folder / path)
        elif path.parent.name == "solutions":
            sheet = _linked(with_folded_solutions(notebooks.read(MATERIAL / path)))
            nbformat.write(sheet, folder / "exercises" / sheet_name(path))
    for package in MATHEMATICS:
        (folder / "reference" / f"{package}.rst").write_text(_reference(package), "utf-8")

    shutil.copy(MATERIAL / "LICENSE", folder)
    shutil.copy(PACKAGE / "data" / "LICENSE.md", folder / "digits_licence.txt")
    front = (MATERIAL / "README.md").read_text("utf-8")
    front = front.replace("course_lib/data/LICENSE.md", "digits_licence.txt")
    contents = [
        f"```{{toctree}}\n:caption: {caption}\n:glob:\n:hidden:\n\n{pattern}\n```"
        for caption, pattern in CHAPTERS.items()
    ]
    (folder / "README.md").write_text("\n\n".join([front, *contents]), "utf-8")


def with_folded_solutions(master: NotebookNode) -> NotebookNode:
    """Each solution behind a click. Checks need a kernel, and are left out."""

    def tagged(cell: NotebookNode, tag: str) -> bool:
        return tag in cell.metadata.get("tags", [])

    cells = []
    for is_solution, run in groupby(master.cells, lambda cell: tagged(cell, "solution")):
        if is_solution:
            parts = [
                f"```python\n{cell.source}\n```" if cell.cell_type == "code" else cell.source
                for cell in run
            ]
            folded = ['<details class="solution"><summary>Solution</summary>', *parts, "</details>"]
            cells.append(nbformat.v4.new_markdown_cell("\n\n".join(folded)))
        else:
            live = ("sheet.check(", "sheet.score(", "**Your answer to")
            cells += [c for c in run if not (c.source.startswith(live) or tagged(c, "reveal"))]
    cells[0].source = retitled(cells[0].source, r"[\1](\2)")
    master.cells = cells
    return master


def _linked(notebook: NotebookNode) -> NotebookNode:
    """On the site, a sheet and its solutions are one page."""
    for cell in notebook.cells:
        cell.source = re.sub(r"solutions/(\d\d)_solutions_", r"\1_", cell.source)
    return notebook


def _reference(package: str) -> str:
    name = f"course_lib.{package}"
    parts = [f"{package}\n{'=' * len(package)}\n\n.. automodule:: {name}\n   :no-members:\n"]
    for _, module, _ in pkgutil.iter_modules(import_module(name).__path__):
        parts.append(f"{module}\n{'-' * len(module)}\n\n.. automodule:: {name}.{module}\n")
    return "\n".join(parts)
