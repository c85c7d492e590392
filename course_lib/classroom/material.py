"""Where the lessons, sheets and manual are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
WHEEL_MATERIAL = "material"  # the folder of the package in which a wheel carries them
IN_CHECKOUT = not (PACKAGE / WHEEL_MATERIAL).is_dir()
MATERIAL = PACKAGE.parent if IN_CHECKOUT else PACKAGE / WHEEL_MATERIAL
FIRST_LESSON = "notebooks/00_start_here.ipynb"
PATTERNS = [
    "notebooks/[0-9][0-9]_*.ipynb",
    "exercises/[0-9][0-9]_*.ipynb",
    "exercises/solutions/[0-9][0-9]_*.ipynb",
]


def course_notebooks() -> list[Path]:
    """Every lesson, sheet and solution, relative to `MATERIAL`."""
    found = (path for pattern in PATTERNS for path in sorted(MATERIAL.glob(pattern)))
    return [path.relative_to(MATERIAL) for path in found]


def sheet_name(master: Path) -> str:
    """The file name of a master's sheet. The two differ, so that their tabs in JupyterLab do."""
    return master.name.replace("_solutions_", "_", 1)
