"""What users stored with release 0.2.0. Its own commands made every file in the zip."""

import json
import zipfile
from pathlib import Path

import pytest

from course_lib.classroom import paper, submission
from course_lib.classroom.outline import sections
from course_lib.homework.catalogue import bundled
from tests.classroom.submissions import course, rows_of

KEPT = ["student", "status", "score", "max_score", "student_id", "assigned_to", "variant"]


@pytest.fixture
def term(tmp_path, monkeypatch):
    with zipfile.ZipFile(Path(__file__).with_name("release_0_2_0.zip")) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def grade(*arguments):
    result = course("grade", *arguments, "--no-sandbox")
    assert result.exit_code == 0, result.output


def marks(table, columns=KEPT):
    return {file: [row[column] for column in columns] for file, row in rows_of(table).items()}


@pytest.mark.parametrize("number", bundled()[:13], ids="sheet{}".format)
def test_an_answered_sheet_keeps_its_score_and_its_written_answers(term, number):
    (path,) = term.glob(f"answered/{number}_*.ipynb")
    score = json.loads((term / "answered/scores.json").read_text())[number]
    assert f"Score: {score} of {score} " in course("check", path).output
    written = submission.parse(path.read_bytes()).written(sections(paper.load(number).master))
    assert len(written) >= 2 and written == {n: f"My answer to {n}." for n in written}


@pytest.mark.parametrize("out", ["grades.csv", "new.csv"])
def test_hand_ins_grade_as_they_did(term, out):
    before = marks(term / "grades.csv", [*KEPT, "longest_step", "wolfe_step", "feedback"])
    grade("03", "submissions.zip", "--assigned", "handouts", "--out", out)
    assert marks(term / out, [*KEPT, "longest_step", "wolfe_step", "feedback"]) == before


def test_a_private_sheet_grades_as_it_did(term):
    before = marks(term / "quiz_grades.csv")
    grade("quiz.ipynb", "quiz_inbox", "--out", "quiz_grades.csv")
    assert marks(term / "quiz_grades.csv") == before


@pytest.mark.parametrize(("sheet", "folder"), [("03", "handouts"), ("quiz.ipynb", "quiz_handouts")])
def test_assigning_again_finds_the_same_copies(term, sheet, folder):
    result = course("assign", sheet, "--students", "class.csv", "--out", folder)
    assert "Wrote 0 notebooks" in result.output and "kept the 3" in result.output
