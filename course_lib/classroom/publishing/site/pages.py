"""The sources of the site's pages."""

import pkgutil
import re
import shutil
from importlib import import_module
from itertools import groupby
from pathlib import Path
from types import ModuleType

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
        _contents(_as_in_the_readme(folder, pattern, front), f":caption: {caption}")
        for caption, pattern in CHAPTERS.items()
    ]
    (folder / "README.md").write_text("".join([front, *contents]), "utf-8")
    with (folder / "docs/lecturers/teaching.md").open("a", encoding="utf-8") as guide:
        guide.write(_contents(["plans/*"], ":glob:"))


def _as_in_the_readme(folder: Path, pattern: str, front: str) -> list[str]:
    """The pages that match, in the order of the README's tables, and otherwise by name."""
    paths = sorted(page.relative_to(folder) for page in folder.glob(pattern) if page.is_file())
    paths.sort(key=lambda path: front.rfind(f"({path.as_posix()})"))
    return [path.with_suffix("").as_posix() for path in paths]


def _contents(pages: list[str], option: str) -> str:
    """An entry in the sidebar for each page."""
    return "\n".join(["", "```{toctree}", option, ":hidden:", "", *pages, "```", ""])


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


def _reference(name: str) -> str:
    """The names in `__all__`, each under the public module that defines it."""
    package = import_module(f"course_lib.{name}")
    from_machinery = [key for key in package.__all__ if "._" in _home(package, key)]
    parts = [_section(package, from_machinery, underline="=")]
    for _, child, _ in pkgutil.iter_modules(package.__path__):
        if not child.startswith("_"):
            module = import_module(f"{package.__name__}.{child}")
            defined_here = [key for key in package.__all__ if _home(module, key) == module.__name__]
            parts.append(_section(module, getattr(module, "__all__", defined_here), underline="-"))
    return "\n".join(parts)


def _home(module: ModuleType, key: str) -> str:
    """The module that defines a name. A constant does not say, so it counts as this module's."""
    if key not in vars(module) or isinstance(vars(module)[key], ModuleType):
        return ""
    return getattr(vars(module)[key], "__module__", module.__name__)


def _section(module: ModuleType, members: list[str], underline: str) -> str:
    title = module.__name__.rpartition(".")[2]
    option = f":members: {', '.join(members)}" if members else ":no-members:"
    return f"{title}\n{underline * len(title)}\n\n.. automodule:: {module.__name__}\n   {option}\n"
