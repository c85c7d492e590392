"""`course grade` in its sandbox, on classes of 60 for three sheets. Takes about two minutes.

Each copy has its stored outputs, and some of the tested wrong answers. Set COMPARE_WITH to another
installation's `course` command to time that in turns with this one. SHEETS and CLASS_SIZE choose
other classes.
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil

from course_lib.classroom.authoring.master import load
from course_lib.classroom.execution.definitions import defined_by, statements
from course_lib.classroom.outline import has_tag
from tests.homework.answers import answers_to, cell_of

SHEETS = os.environ.get("SHEETS", "01 05 11").split()
CLASS_SIZE = int(os.environ.get("CLASS_SIZE", 60))
TURNS = int(os.environ.get("TURNS", 2))  # of which the quickest counts
OURS, OTHER = Path(sys.executable).with_name("course"), os.environ.get("COMPARE_WITH")


def submissions(sheet):
    exercises = load(sheet).exercises
    master, answers, rng = load(sheet).notebook, answers_to(sheet), random.Random(0)
    for student in range(1, CLASS_SIZE + 1):
        slips = {
            tested.name: cell_of(tested.signature, rng.choice(list(tested.wrong_bodies()))[0])
            for tested in answers.ANSWERS
            if rng.random() < 0.3
        }
        cells = [master.cells[1] | {"source": "import math\n" + getattr(answers, "PRELUDE", "")}]
        for cell in master.cells:
            if not has_tag(cell, "solution"):
                cells.append(cell)
            elif cell.cell_type == "code":
                names = {name for node in statements(cell.source) for name in defined_by(node)}
                source = next((slips[name] for name in names if name in slips), cell.source)
                cells += [cell | {"source": source}] * bool(names & exercises.keys())
        cells.insert(2, cells.pop(0))
        yield f"student{'abcdefghij'[student % 10]}_{student}_7_s.ipynb", master | {"cells": cells}


def measured(course, sheet, export):
    """Seconds, the peak megabytes of the grader with its sandboxes, and the scores."""
    with tempfile.TemporaryDirectory() as scratch:
        marks = Path(scratch) / "grades.csv"
        command = [course, "grade", sheet, export, "--out", marks, "--jobs", "2", "--seed", "1"]
        start, peak = time.perf_counter(), 0
        grader = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while grader.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [grader, *grader.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
            time.sleep(0.2)
        seconds = time.perf_counter() - start
        with marks.open(encoding="utf-8") as file:
            scores = [int(row["score"]) for row in csv.DictReader(file)]
    assert len(scores) == CLASS_SIZE
    return seconds, peak / 1e6, scores


def table():
    compared = ["The other, seconds", "Ratio", "Scores that differ"] if OTHER else []
    yield ["Sheet", "Submissions", "Seconds", "Peak memory, MB", *compared]
    for sheet in SHEETS:
        with tempfile.TemporaryDirectory() as scratch:
            export = Path(scratch) / "export.zip"
            with zipfile.ZipFile(export, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, notebook in submissions(sheet):
                    archive.writestr(name, json.dumps(notebook))
            courses = [OURS, OTHER] if OTHER else [OURS]
            turns = [[measured(course, sheet, export) for course in courses] for _ in range(TURNS)]
        (seconds, memory, scores), *others = map(min, zip(*turns, strict=True))
        row = [sheet, f"{CLASS_SIZE:,}", f"{seconds:.1f}", f"{memory:.0f}"]
        for theirs, _, their_scores in others:
            differing = sum(a != b for a, b in zip(scores, their_scores, strict=True))
            row += [f"{theirs:.1f}", f"{theirs / seconds:.1f}", str(differing)]
        yield row
