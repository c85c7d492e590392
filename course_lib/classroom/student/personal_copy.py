"""A student's own copy of the course."""

from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from course_lib.classroom.files import write_whole
from course_lib.classroom.material import IN_CHECKOUT, MATERIAL, course_notebooks


def default_folder() -> Path:
    return MATERIAL if IN_CHECKOUT else platformdirs.user_documents_path() / "descent-course"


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
