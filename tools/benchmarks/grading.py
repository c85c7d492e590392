"""`course grade` in its sandbox, on zips of 100 and of 1,000 copies of sheet 01. Takes ten minutes.

Each copy has its stored outputs, a written answer, and some of the tested wrong answers.
"""

import csv
import json
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil

from course_lib.classroom.authoring.master import load
from tests.homework.answers import answers_to, cell_of


def submissions(count):
    master, rng = load("01").notebook, random.Random(0)
    for student in range(count):
        slips = [
            cell_of(answers.signature, rng.choice(list(answers.wrong_bodies()))[0])
            for answers in answers_to("01").ANSWERS
            if rng.random() < 0.3
        ]
        cells = [*master.cells, *map(nbformat.v4.new_code_cell, slips)]
        yield f"student_{student + 1}_7_01.ipynb", json.dumps(master | {"cells": cells})


def measured(count):
    with tempfile.TemporaryDirectory() as scratch:
        export, marks = Path(scratch) / "export.zip", Path(scratch) / "grades.csv"
        with zipfile.ZipFile(export, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in submissions(count):
                archive.writestr(name, content)
        command = [Path(sys.executable).with_name("course"), "grade", "01", export, "--out", marks]
        start, own, overall = time.perf_counter(), 0, 0
        grader = psutil.Popen([*command, "--jobs", "2"], stdout=subprocess.DEVNULL)
        while grader.poll() is None:
            with suppress(psutil.NoSuchProcess):
                sizes = [p.memory_info().rss for p in [grader, *grader.children(recursive=True)]]
                own, overall = max(own, sizes[0]), max(overall, sum(sizes))
            time.sleep(0.2)
        seconds = time.perf_counter() - start
        with marks.open(encoding="utf-8") as file:
            assert [row["status"] for row in csv.DictReader(file)] == ["graded"] * count
    return [f"{count:,}", f"{seconds:.0f}", f"{own / 1e6:.0f}", f"{overall / 1e6:.0f}"]


def table():
    yield ["Submissions", "Seconds", "Peak memory of the grader, MB", "With its sandboxes, MB"]
    yield from map(measured, (100, 1000))
