"""What users stored with release 0.2.0. Its own commands made every file in the zip."""

import html
import json
import re
import zipfile
from pathlib import Path

import pytest

from course_lib.classroom import submission
from course_lib.classroom.authoring import master
from course_lib.classroom.outline import sections
from course_lib.homework.catalogue import bundled
from tests.classroom.submissions import course, rows_of, saved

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


def text_of(page):
    body = page.read_text("utf-8").partition("</style>")[2]
    return html.unescape(re.sub("<[^>]*>", " ", body)).split()


def marks(table, columns=KEPT):
    return {file: [row[column] for column in columns] for file, row in rows_of(table).items()}


@pytest.mark.parametrize("number", bundled()[:13], ids="sheet{}".format)
def test_an_answered_sheet_keeps_its_score_and_its_written_answers(term, number):
    (path,) = term.glob(f"answered/{number}_*.ipynb")
    score = json.loads((term / "answered/scores.json").read_text())[number]
    assert f"Score: {score} of {score} " in course("check", path).output
    written = submission.parse(path.read_bytes()).written(sections(master.load(number).notebook))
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


def test_a_table_opens_whole_when_a_late_export_is_added_to_it(term):
    before, report = rows_of(term / "grades.csv"), term / "grades_report"
    pages = {row["feedback"]: text_of(report / row["feedback"]) for row in before.values()}
    late = {"hoppergrace_LATE_103_9004_s.ipynb": next(term.glob("handouts/*Grace*")).read_bytes()}
    (term / "submissions.zip").unlink()
    grade("03", saved(term / "late", late), "--assigned", "handouts")
    after = rows_of(term / "grades.csv")
    assert [row["score"] for row in after.values()] == ["", "0", "16", "11"]
    for file in list(before)[1:]:
        assert after[file] == before[file]
        assert text_of(report / after[file]["feedback"]) == pages[after[file]["feedback"]]
    written = (report / "written.html").read_text("utf-8")
    assert "Since $\\eta &lt; 1$, Ada answers 7." in written and "Alan answers 8." in written
    assert "3 of 3 students have a score" in (report / "summary.html").read_text("utf-8")


def test_saved_results_that_differ_only_in_their_writing_go_to_the_right_students(term):
    before = marks(term / "quiz_grades.csv")
    grade("quiz.ipynb", saved(term / "late", {"di.pdf": b""}), "--out", "quiz_grades.csv")
    assert before.items() < marks(term / "quiz_grades.csv").items()
    for name in ("Bo", "Cy"):
        page = rows_of(term / "quiz_grades.csv")[f"{name.lower()}.ipynb"]["feedback"]
        text = (term / "quiz_grades_report" / page).read_text("utf-8")
        assert f"{name} answers." in text and "perimeter" in text


@pytest.mark.parametrize("removed", ["grades_report/feedback", "grades_report/written.html"])
def test_scores_are_carried_over_even_if_pages_were_moved_away(term, removed):
    before = marks(term / "grades.csv")
    (term / removed).rename(term / "elsewhere")
    grade("03", saved(term / "late", {"di.pdf": b""}))
    assert before.items() < marks(term / "grades.csv").items()


def test_an_edited_table_is_kept_and_so_are_its_pages(term):
    table, late = term / "grades.csv", saved(term / "late", {"di.pdf": b""})
    table.write_bytes(mine := table.read_bytes() + b"my marks")
    pages = {path: path.read_bytes() for path in term.glob("grades_report/feedback/*")}
    assert "Rename it" in course("grade", "03", late, "--no-sandbox").output
    assert table.rename("mine.csv").read_bytes() == mine
    grade("03", late)
    assert pages == {path: path.read_bytes() for path in pages}
    assert "Alan answers 8." in (term / "grades_report/written_earlier.html").read_text("utf-8")


def test_a_stored_score_is_kept_beside_a_resubmission_of_the_same_name(term):
    blank = next(term.glob("quiz_handouts/*Ada*")).read_bytes()
    for source in (saved(term / "late", {"ada.ipynb": blank}), "quiz_inbox"):
        grade("quiz.ipynb", source, "--out", "quiz_grades.csv")
        counted, replaced = (term / "quiz_grades.csv").read_text("utf-8").splitlines()[1:3]
        assert ",graded,0," in counted and "would have scored 5" in replaced


def test_a_worse_file_in_an_old_ones_place_leaves_the_old_mark_in_view(term):
    file, row = max(rows_of(term / "quiz_grades.csv").items(), key=lambda x: x[1]["score"])
    saved(term / "quiz_inbox", {file: next(term.glob("quiz_handouts/*.ipynb")).read_bytes()})
    grade("quiz.ipynb", "quiz_inbox", "--out", "quiz_grades.csv")
    assert f"would have scored {row['score']}" in (term / "quiz_grades.csv").read_text("utf-8")


def test_a_written_answer_below_the_score_goes_to_the_exercise_that_it_names(term):
    cells = submission.parse(next(term.glob("answered/01_*.ipynb")).read_bytes()).cells
    work = submission.Submission([*cells, submission.Cell("markdown", "Exercise 5: and more.")])
    written = work.written(sections(master.load("01").notebook))
    assert written == {5: "My answer to 5.\n\nExercise 5: and more.", 10: "My answer to 10."}
