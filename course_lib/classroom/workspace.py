"""Where the lessons are, and a student's own copy of them."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex

import platformdirs

PACKAGE = Path(__file__).resolve().parent.parent
IN_CHECKOUT = not (PACKAGE / "material").is_dir()  # the wheel carries the lessons in `material`
MATERIAL = PACKAGE.parent if IN_CHECKOUT else PACKAGE / "material"
FIRST_LESSON = "notebooks/00_start_here.ipynb"
PATTERNS = [
    "notebooks/[0-9][0-9]_*.ipynb",
    "exercises/[0-9][0-9]_*.ipynb",
    "exercises/solutions/[0-9][0-9]_*.ipynb",
]


def default_folder() -> Path:
    return MATERIAL if IN_CHECKOUT else platformdirs.user_documents_path() / "descent-course"


def course_notebooks() -> list[Path]:
    """Every lesson, sheet and solution, relative to `MATERIAL`."""
    found = (path for pattern in PATTERNS for path in sorted(MATERIAL.glob(pattern)))
    return [path.relative_to(MATERIAL) for path in found]


def sheet_name(master: Path) -> str:
    """The file name of a master's sheet. The two differ, so that their tabs in JupyterLab do."""
    return master.name.replace("_solutions_", "_", 1)


def file_name(text: str) -> str:
    """Letters, digits and underscores of `text`, few enough for any file system."""
    return re.sub(r"\W+", "_", text).strip("_")[:40]


def write_whole(path: Path, content: bytes) -> None:
    """Write so that an interruption leaves the old file or the new one, never half of one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # A file from a temporary folder would keep, on Windows, that folder's private permissions.
    draft = path.with_name(f".{token_hex(8)}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@dataclass(frozen=True)
class Copied:
    added: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)  # there already, and unlike the course's


def copy_course(folder: Path) -> Copied:
    """Add the notebooks that `folder` lacks. Whatever is there already is left alone."""
    copied = Copied()
    for name in course_notebooks():
        target, content = folder / name, (MATERIAL / name).read_bytes()
        if not (target.exists() or target.is_symlink()):
            write_whole(target, content)
            copied.added.append(name)
        elif not target.is_file() or target.read_bytes() != content:
            copied.kept.append(name)
    return copied
