"""For authors: run a notebook again, store it in one fixed form, and derive a master's sheet."""

from hashlib import sha256
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course_lib.classroom import notebooks
from course_lib.classroom.authoring import slides
from course_lib.classroom.authoring.handout import unsolved
from course_lib.classroom.files import write_whole
from course_lib.classroom.material import sheet_name

LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def rebuild(path: Path) -> list[Path]:
    """Rebuild one lesson or master, and return the files written."""
    notebook = notebooks.read(path)
    if "generated" in notebook.metadata:
        raise ValueError(f"{path} is generated. Rebuild its master in solutions/ instead.")
    master = path.resolve()
    sheet = master.parent.parent / sheet_name(master) if master.parent.name == "solutions" else None
    if sheet and sheet.exists() and not is_untouched(notebooks.read(sheet)):
        raise ValueError(f"{sheet} has been edited. Move it away first, so no work is lost.")
    notebooks.execute(notebook, path.parent, allow_errors=True)
    for place, cell in enumerate(notebook.cells, start=1):
        for output in cell.get("outputs", []):
            if output.output_type == "error":
                raise ValueError(
                    f"{path} was not rebuilt. Cell {place} raised {output.ename}: {output.evalue}"
                )
    built = {path: notebook} | ({sheet: student_copy(notebook, master.name)} if sheet else {})
    for target, content in built.items():
        write_whole(target, (nbformat.writes(normalised(content)) + "\n").encode())
    return list(built)


def student_copy(master: NotebookNode, file_name: str) -> NotebookNode:
    """The published sheet. It is stored unrun, so that nobody takes its first cell for done."""
    links = rf"[\1](\2) · [Solutions](solutions/{file_name})"
    sheet: NotebookNode = nbformat.from_dict({**master, "cells": unsolved(master, links)})
    sheet.metadata.generated = _fingerprint(sheet)
    return sheet


def is_untouched(sheet: NotebookNode) -> bool:
    return bool(sheet.metadata.get("generated") == _fingerprint(sheet))


def _fingerprint(sheet: NotebookNode) -> str:
    return sha256("\0".join(cell.source for cell in sheet.cells).encode()).hexdigest()


def normalised(notebook: NotebookNode) -> NotebookNode:
    """Drop what differs from run to run, and the live widgets, which die with their kernel."""
    kept = {key: value for key, value in notebook.metadata.items() if key == "generated"}
    is_slide_show = any("slideshow" in cell.metadata for cell in notebook.cells)
    look = slides.METADATA if is_slide_show else {}
    notebook.metadata = nbformat.from_dict(METADATA | look | kept)
    for cell in notebook.cells:
        cell.metadata = {
            key: value
            for key, value in cell.metadata.items()
            if key in ("tags", "slideshow") and value
        }
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(LIVE_WIDGET, None)
    return notebook
