"""Notebooks as students hand them in, and `course grade` as a lecturer runs it."""

import csv
import json
from functools import cache

from typer.testing import CliRunner

from course_lib.classroom.authoring import master
from course_lib.cli import app

SETUP = 'import numpy as np\nfrom course_lib.homework import Sheet\nsheet = Sheet("01", globals())'


def course(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def notebook(*cells):
    """From sources of code, or pairs of a kind and a source."""
    pairs = [("code", cell) if isinstance(cell, str) else cell for cell in cells]
    listed = [{"cell_type": kind, "metadata": {}, "source": source} for kind, source in pairs]
    return json.dumps(
        {"cells": listed, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    ).encode()


@cache
def solved(number="01"):
    return tuple((cell.cell_type, cell.source) for cell in master.load(number).notebook.cells)


def saved(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def rows_of(table):
    with table.open(encoding="utf-8", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def graded(source, *options, sheet="01"):
    """The table's rows by file. The table is put beside `source`."""
    result = course("grade", sheet, source, "--out", source.parent / "grades.csv", *options)
    assert result.exit_code == 0, result.output
    return rows_of(source.parent / "grades.csv")


def page(source, name):
    return (source.parent / "grades_report" / name).read_text("utf-8")
