"""A sheet's notebook, exercise by exercise."""

import re
from dataclasses import dataclass, field

from nbformat import NotebookNode

from course_lib.homework.exercise import Number

HEADING = re.compile(
    r"^### (\d+)\. (.+) \(([Ww]ritten, )?(\d+) points?(?:, (\d+) minutes?)?\)[ \t\r]*$", re.M
)


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


@dataclass(frozen=True)
class Section:
    """One exercise: the cells from its heading up to the next."""

    number: int
    title: str
    written: bool
    points: int
    minutes: int
    cells: list[NotebookNode] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n\n".join(cell.source for cell in self.cells)

    @property
    def guide(self) -> str:
        """The statement without its hints, and then the solution."""
        statement = HEADING.split(self.cells[0].source)[-1].partition("<details>")[0].strip()
        return "\n\n".join([statement, *(c.source for c in self.cells if has_tag(c, "solution"))])

    @property
    def checks(self) -> list[str]:
        return re.findall(r"""\.check\(["'](\w+)["']\)""", self.text)


def sections(notebook: NotebookNode) -> list[Section]:
    found: list[Section] = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and (heading := HEADING.search(cell.source)):
            number, title, written, points, minutes = heading.groups()
            found.append(Section(int(number), title, bool(written), int(points), int(minutes or 0)))
        if found:
            found[-1].cells.append(cell)
    return found


def reword(section: Section, published: Number, variant: Number) -> None:
    """Put the variant's numbers in place of the published ones, in the section's own cells."""
    changes: dict[str, str] = {}
    pieces = (exercise.wording(exercise.setting) for exercise in (published, variant))
    for old, new in zip(*pieces, strict=True):
        if old not in section.text:
            raise ValueError(f"The wording of {published.name} has {old!r}; its statement has not.")
        if changes.setdefault(old, new) != new:
            raise ValueError(f"The wording of {published.name} has {old!r} for two things.")
    if changes:
        pattern = "|".join(map(re.escape, sorted(changes, key=len, reverse=True)))
        for cell in section.cells:
            cell.source = re.sub(pattern, lambda found: changes[found[0]], cell.source)
