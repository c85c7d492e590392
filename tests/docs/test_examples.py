"""The manual's examples, run exactly as they are printed."""

import csv
import re
import shlex
import sys
from contextlib import redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path

import nbformat
import pytest

from course_lib.classroom.material import MATERIAL
from tests.installing import run

# Every library page but data.md, whose example needs the downloads, with something that it prints.
PRINTED = {
    "descent": "converged",
    "sgd": "(2, 20, 784)",
    "pac": "68791",
    "stopping": "Model(stopped by fifty_right",
    "simulation": "] [",
}


def blocks(page, language="python"):
    text = (MATERIAL / "docs" / f"{page}.md").read_text("utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def shown_by(cell):
    """What a notebook shows for this cell: the value of its last line."""
    *body, last = cell.splitlines()
    names = {}
    exec("\n".join(body), names)
    return eval(last, names)


@cache
def printed_by(page):
    with redirect_stdout(StringIO()) as output:
        exec("\n".join(blocks(f"library/{page}")), {})
    return output.getvalue()


COMMENTS = [
    (page, comment)
    for page in PRINTED
    for block in blocks(f"library/{page}")
    for comment in re.findall(r"^print\(.*  # (.*)", block, re.MULTILINE)
]


@pytest.mark.parametrize("page", PRINTED)
def test_the_librarys_examples_run(page):
    assert PRINTED[page] in printed_by(page)


@pytest.mark.parametrize(("page", "comment"), COMMENTS)
def test_an_example_prints_what_its_comment_says(page, comment):
    assert comment in printed_by(page).splitlines()


def test_no_library_page_is_left_out():
    assert {page.stem for page in MATERIAL.glob("docs/library/*.md")} == {*PRINTED, "data"}


def test_the_first_try_at_homework_is_told_its_mistake():
    (cell,) = blocks("students/homework")
    reply = repr(shown_by(cell))
    assert "Not yet" in reply and "unit" in reply


def test_the_lab_moves_and_its_goal_can_be_met():
    (cell,) = blocks("contributing/contributing")
    lab = shown_by(cell)
    before = lab.image.value
    assert (lab.reading.caption, lab.reading.solved) == ("Loss 1.00", False)
    lab.controls["beta"].label = "0"
    assert (lab.reading.caption, lab.reading.solved) == ("Loss 0.00", True)
    assert lab.image.value != before


def test_the_private_sheet_is_checked_assigned_and_graded(tmp_path):
    page = "lecturers/private_sheets"
    contents = blocks(page) + blocks(page, "text")
    for name, content in zip(["quiz.py", "make_quiz.py", "class.csv"], contents, strict=True):
        (tmp_path / name).write_text(content, "utf-8")

    def typed(command):
        program, *arguments = shlex.split(command)
        return run(Path(sys.executable).with_name(program), *arguments, cwd=tmp_path)

    def scores():
        with (tmp_path / "trial.csv").open(encoding="utf-8-sig", newline="") as table:
            rows = [row for row in csv.DictReader(table) if row["status"] == "graded"]
        return sorted(float(row["score"]) for row in rows)

    (script,) = blocks(page, "sh")
    make, check, assign, grade = script.splitlines()
    typed(make)
    assert "Score: 3 of 3" in typed(check)
    typed(assign)
    typed(grade)
    assert scores() == [0, 0]

    # One student answers, from what their own copy says.
    (path,) = (tmp_path / "handouts").glob("*Ada*.ipynb")
    copy = nbformat.read(path, as_version=4)
    (curvature,) = re.findall(r"curvature (\d+)", "".join(cell.source for cell in copy.cells))
    assert curvature != "4"
    for cell in copy.cells:
        cell.source = cell.source.replace("limit = ...", f"limit = 2 / {curvature}").replace(
            "raise NotImplementedError", "return beta - gradient * size"
        )
    nbformat.write(copy, path)
    typed(grade)
    assert scores() == [0, 3]
