"""A student's own copy of the course."""

import json
import os
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

import platformdirs

from course_lib.classroom.files import write_whole
from course_lib.classroom.material import IN_CHECKOUT, MATERIAL, course_notebooks

RECORD = ".course-copy.json"  # the digest of each notebook, as the course last offered it
SETTINGS = ["tags", "slideshow"]
# The digests of release 0.2.0's notebooks, whose copies have no record.
UNRECORDED = Path(__file__).with_name("unrecorded.txt").read_text("ascii").split()


def default_folder() -> Path:
    return MATERIAL if IN_CHECKOUT else platformdirs.user_documents_path() / "descent-course"


@dataclass(frozen=True)
class Copied:
    added: list[Path] = field(default_factory=list)
    updated: list[Path] = field(default_factory=list)  # from an earlier release, and never edited
    beside: list[Path] = field(default_factory=list)  # new versions of lessons that were edited


def copy_course(folder: Path) -> Copied:
    """Bring `folder` up to date. A notebook whose cells were edited is never replaced."""
    copied, record = Copied(), folder / RECORD
    if folder.resolve() == MATERIAL:
        return copied
    given: dict[str, str] = json.loads(record.read_bytes()) if record.exists() else {}
    for name in course_notebooks():
        target, content = folder / name, (MATERIAL / name).read_bytes()
        current, last = _digest(content), given.get(name.as_posix())
        given[name.as_posix()] = current
        if not os.path.lexists(target):
            write_whole(target, content)
            copied.added.append(name)
        elif (
            last == current
            or not target.is_file()
            or (theirs := _digest(target.read_bytes())) == current
        ):
            continue
        elif theirs == last or theirs in UNRECORDED:
            write_whole(target.resolve(), content)
            copied.updated.append(name)
        elif name.parent.name == "notebooks":  # an answered sheet keeps working as it is
            new = name.with_stem(f"{name.stem}_new_{current[:4]}")
            if not os.path.lexists(folder / new):
                write_whole(folder / new, content)
                copied.beside.append(new)
    write_whole(record, json.dumps(given, indent=1).encode())
    return copied


def _digest(content: bytes) -> str:
    """Of what a person edits in a notebook. Running it changes none of that."""
    try:
        edits = [
            (cell["cell_type"], "".join(cell["source"]), *map(cell["metadata"].get, SETTINGS))
            for cell in json.loads(content)["cells"]
            if cell["source"]  # running the last cell adds an empty one
        ]
    except (ValueError, LookupError, TypeError, AttributeError):
        return "unreadable"
    return sha256(json.dumps(edits, sort_keys=True).encode()).hexdigest()[:16]
