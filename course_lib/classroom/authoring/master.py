"""The lecturer's side of a sheet: its checks and its master."""

from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from nbformat import NotebookNode

from course_lib.classroom import notebooks, submission
from course_lib.classroom.material import MATERIAL
from course_lib.classroom.outline import sections
from course_lib.homework.catalogue import exercises_in, is_private, module_of
from course_lib.homework.exercise import Exercise, Number
from course_lib.homework.written import MARKER


@dataclass(frozen=True)
class Master:
    name: str  # "03", or the stem of a private sheet's files
    private: bool
    module: ModuleType
    notebook: NotebookNode
    exercises: dict[str, Exercise]

    def variant(self, code: str) -> dict[str, Exercise]:
        """The exercises with the numbers that `code` selects. An empty one changes none."""
        return {
            name: exercise.variant(code) if code and isinstance(exercise, Number) else exercise
            for name, exercise in self.exercises.items()
        }


def load(sheet: str) -> Master:
    """`sheet` is a number, a private sheet's notebook or module, or a copy of a master."""
    if not is_private(sheet):
        module, name = module_of(sheet), sheet.zfill(2)
        paths = sorted((MATERIAL / "exercises" / "solutions").glob(f"{name}_*.ipynb"))
        if len(paths) != 1:
            raise ValueError(f"Sheet {name} should have one master, but has {len(paths)}.")
        return _master(name, False, module, paths[0])
    path = Path(sheet).with_suffix(".ipynb")
    if not path.is_file():
        raise ValueError(f"{path} is missing. A private sheet is a notebook and a module.")
    setups = submission.of(notebooks.read(path)).setups()
    if not setups:
        raise ValueError(f'No cell of {path} calls Sheet("{path.stem}.py", globals()).')
    named = setups[0].sheet
    if not is_private(named):
        return _master(named.zfill(2), False, module_of(named), path)
    return _master(Path(named).stem, True, module_of(path.parent / named), path)


def _master(name: str, private: bool, module: ModuleType, path: Path) -> Master:
    notebook, exercises = notebooks.read(path), exercises_in(module)
    checked = {name for section in sections(notebook) for name in section.checks}
    if missing := [name for name in exercises if name not in checked]:
        raise ValueError(
            f'{path} needs sheet.check("{missing[0]}"), under a heading such as '
            '"### 1. Title (2 points, 10 minutes)".'
        )
    written = {str(section.number) for section in sections(notebook) if section.written}
    for cell in notebook.cells:
        if unheaded := set(MARKER.findall(cell.source)) - written:
            raise ValueError(
                f"{path} asks for a written answer to exercise {min(unheaded)}, which needs a "
                f'heading such as "### {min(unheaded)}. Title (written, 3 points, 15 minutes)".'
            )
    return Master(name, private, module, notebook, exercises)
