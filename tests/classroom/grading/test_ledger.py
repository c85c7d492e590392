"""Marks across several runs of `course grade`: none is lost, and none goes to another student."""

import csv
import random
import re

import pytest

from course_lib.classroom.execution.status import GRADED
from course_lib.classroom.grading import batch
from course_lib.classroom.grading.marking import Result
from course_lib.homework.judges.verdict import Verdict
from tests.classroom.assigning.test_assign import assigned
from tests.classroom.grading.test_uploads import zipped
from tests.classroom.submissions import course, notebook, page, saved

SETUP = 'from course_lib.homework import Sheet\nsheet = Sheet("quiz.py", globals())'
TWICE = "def applied(f, x):\n    return f(f(x))"
WORTH = {
    0: notebook(SETUP),
    2: notebook(SETUP, "square = 961"),
    3: notebook(SETUP, TWICE),
    5: notebook(SETUP, "square = 961", TWICE),
}


@pytest.fixture
def run(tmp_path, quiz):
    """Grade these files as one zip, and return the table's rows."""

    def run(files, *options, name="submissions.zip", code=0):
        export, table = saved(tmp_path, {name: zipped(files)}) / name, tmp_path / "grades.csv"
        result = course("grade", quiz, export, "--out", table, "--no-sandbox", *options)
        assert result.exit_code == code, result.output
        with table.open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    return run


@pytest.fixture
def summary(tmp_path):
    return lambda: page(tmp_path / "submissions.zip", "summary.html")


def scores(rows):
    return sorted((row["student"], int(row["score"])) for row in rows if row["score"])


def missing(summary):
    section = summary.partition("Assigned, but not found")[2].partition("</table>")[0]
    return re.findall("<td>(.*?)</td>", section)


def test_a_later_export_adds_to_the_table_and_a_resubmission_counts_once(run, summary, tmp_path):
    run({"ann_1_11_s.ipynb": WORTH[5], "bo_2_12_s.ipynb": WORTH[2]})
    rows = run({"ann_LATE_1_13_s-1.ipynb": WORTH[3], "cy_3_14_s.ipynb": WORTH[0]})
    assert scores(rows) == [("ann", 3), ("bo", 2), ("cy", 0)]
    assert rows[0]["status"].startswith("replaced") and "scored 5" in rows[0]["status"]
    assert "(scored 5)" in rows[1]["notes"]
    assert "3 of 3 students" in summary() and "The mean is 1.7" in summary()
    report = tmp_path / "grades_report"
    assert {report / row["feedback"] for row in rows} == {*report.glob("feedback/**/*.html")}
    assert len([*report.glob("feedback/*.html")]) == 3
    assert scores(run({"ann_1_11_s.ipynb": WORTH[5]})) == scores(rows)


def test_a_resubmission_under_the_same_name_counts_unless_it_has_no_score(run):
    file = "Ann Lee_1_assignsubmission_file/s.ipynb"
    run({file: WORTH[2]}, name="first.zip")
    assert scores(run({file: WORTH[3]})) == [("Ann Lee", 3)]
    assert scores(run({file: WORTH[2]}, name="first.zip")) == [("Ann Lee", 3)]
    rows = run({file: b"{damaged"})
    assert len(rows) == 3 and scores(rows) == [("Ann Lee", 3)] and "unreadable" in rows[0]["notes"]
    run({file: WORTH[5]})
    assert scores(run({file: WORTH[3]})) == [("Ann Lee", 3)]


@pytest.mark.parametrize("source", ["{}/sheet.ipynb", "{}", "{}.zip"])
def test_students_who_are_graded_one_by_one_stay_apart(tmp_path, quiz, source):
    table, work = tmp_path / "grades.csv", {"sheet.ipynb": WORTH[2]}
    for name in ("ann", "bo"):
        saved(saved(tmp_path, {f"{name}.zip": zipped(work)}) / name, work)
        course("grade", quiz, tmp_path / source.format(name), "--out", table, "--no-sandbox")
    assert scores(csv.DictReader(table.read_text("utf-8").splitlines())) == [("ann", 2), ("bo", 2)]


def test_the_best_of_two_attachments_counts(run):
    files = {"ann_1_11_mine.ipynb": WORTH[5], "ann_1_12_quiz.ipynb": WORTH[0], "bo_2_3_a.pdf": b""}
    assert scores(run(files)) == [("ann", 5)]


def test_an_old_export_in_another_folder_does_not_undo_a_resubmission(run):
    file = "Ann_1_assignsubmission_file/s.ipynb"
    run({file: WORTH[2]}, name="first.zip")
    run({file: WORTH[3]}, name="second.zip")
    rows = run({f"first/{file}": WORTH[2]})
    assert len(rows) == 2 and scores(rows) == [("Ann", 3)]


def test_an_interrupted_regrade_with_other_limits_keeps_every_score(run, monkeypatch):
    files = {f"s{points}.ipynb": content for points, content in WORTH.items()}
    before = scores(run(files))

    def interrupted(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(batch, "tqdm", interrupted)
        rows = run(files, "--seconds", 9, "--jobs", 1, code=130)
    assert scores(rows) == before and "from an earlier run" in rows[-1]["notes"]
    rows = run(files, "--seconds", 9)
    assert scores(rows) == before and not any(row["notes"] for row in rows)


def test_a_score_from_before_the_checks_changed_is_flagged(run, quiz):
    run({"ann.ipynb": WORTH[5]})
    checks = quiz.with_suffix(".py")
    checks.write_text(checks.read_text().replace("x + 0.5", "x + 0.25"))
    ann, bo = run({"bo.ipynb": WORTH[5]})
    assert "checks changed" in ann["notes"] and ann["score"] == "5" and not bo["notes"]


@pytest.fixture
def copies(tmp_path, quiz):
    names = ["Name,ID", "Ada Lovelace,101", "Alan Turing,102", "Grace Hopper,103"]
    files = assigned(tmp_path, names, sheet=quiz).values()
    return [x.replace(b"raise NotImplementedError", b"return function(function(x))") for x in files]


@pytest.mark.parametrize(
    ("alan", "grace"),
    [
        ("turingalan_102_1_s.ipynb", "hoppergrace_103_2_scan.pdf"),
        ("Alan Turing_7_assignsubmission_file/s.ipynb", "Grace Hopper_8_assignsubmission_file/a"),
        ("aturing/s.ipynb", "Grace/scan.pdf"),
        ("Turing, Alan.ipynb", "Hopper_homework1.pdf"),
    ],
)
def test_a_classmates_copy_earns_nothing_and_the_right_student_is_missing(
    run, copies, summary, tmp_path, alan, grace
):
    rows = run({alan: copies[0], grace: b"%PDF"}, "--assigned", tmp_path / "out")
    (row,) = [row for row in rows if row["file"] == alan]
    assert row["status"].startswith("wrong variant: it is the copy of Ada") and not row["score"]
    assert "Ada Lovelace" in row["notes"] and "turing" in row["student"].lower()
    assert missing(summary()) == ["Ada Lovelace (101)"]


@pytest.mark.parametrize(
    ("folders", "expected"),
    [
        (("ada", "alan"), [("Ada Lovelace (101)", 3)]),
        (("s1", "s2"), [("s1", 3), ("s2", 3)]),
    ],
)
def test_two_folders_with_one_copy_are_two_students(run, copies, tmp_path, folders, expected):
    rows = run({f"{x}/s.ipynb": copies[0] for x in folders}, "--assigned", tmp_path / "out")
    assert scores(rows) == expected and rows[0]["student"] != rows[1]["student"]
    assert all("same variant" in row["notes"] for row in rows)


def test_a_classmates_copy_that_comes_alone_does_not_replace_its_owners(run, copies, tmp_path):
    option, file = ("--assigned", tmp_path / "out"), "quiz_Ada_Lovelace_101_e301708be5.ipynb"
    run({file: copies[0], "grace.ipynb": copies[2]}, *option)
    rows = run({file: copies[0].replace(b"return f", b"f")}, *option, name="alan.zip")
    assert scores(rows) == [("Ada Lovelace (101)", 3), ("Grace Hopper (103)", 3)]
    assert "copy of Ada" in rows[-1]["status"]


def test_a_file_sent_by_email_joins_its_students_account(run, copies, summary, tmp_path):
    option = "--assigned", tmp_path / "out"
    run({"lovelaceada_101_1_s.ipynb": copies[0], "nickname_7_2_s.ipynb": copies[1]}, *option)
    better = copies[0].replace(b"square = ...", b"square = 1")
    rows = run({"Ada Lovelace.ipynb": better}, *option, name="late.zip")
    assert scores(rows) == [("Ada Lovelace (101)", 3), ("nickname", 3)]
    assert "Make sure" in rows[-1]["notes"] and missing(summary()) == ["Grace Hopper (103)"]


def test_after_any_series_of_exports_each_students_latest_file_counts(run, monkeypatch):
    def mark(content, *_):
        right = {"square": content[0] & 1, "applied": content[0] & 2}
        verdicts = {k: Verdict("Correct" if yes else "Not yet") for k, yes in right.items()}
        return Result(GRADED, verdicts=verdicts)

    monkeypatch.setattr(batch, "mark", mark)
    monkeypatch.setattr(batch, "_runner", lambda *_: batch.Runner({}))
    rng, latest = random.Random(0), {}
    for week in range(25):
        export = {f"S{n}": rng.randrange(4) for n in rng.sample(range(8), rng.randint(1, 4))}
        latest |= {name: 2 * (bits & 1) + 3 * (bits >> 1) for name, bits in export.items()}
        files = {
            f"{name}_{name[1]}_assignsubmission_file/{rng.choice('ab')}.ipynb": bytes([bits, week])
            for name, bits in export.items()
        }
        assert scores(run(files, name=rng.choice(["a.zip", "b.zip"]))) == sorted(latest.items())


MOODLE = "Ann_1_assignsubmission_file/s.ipynb"


@pytest.mark.parametrize(
    "names",
    [
        [f"ann_101_{n}_s.ipynb" for n in (9001, 9005, 9009)],
        [f"S_ann_attempt_2026-10-0{day}-12-00-00_s.ipynb" for day in (1, 2, 3)],
        [MOODLE] * 3,
    ],
)
def test_a_file_that_is_handed_in_again_after_a_mistake_counts_again(run, names):
    for week, (name, points) in enumerate(zip(names, (5, 0, 5), strict=True)):
        ((_, score),) = scores(run({name: WORTH[points]}, name=f"{week}.zip"))
        assert score == points


def test_a_renamed_old_export_does_not_undo_a_resubmission(run, grade, tmp_path):
    run({MOODLE: WORTH[2]}, name="first.zip")
    run({MOODLE: WORTH[3]}, name="second.zip")
    (tmp_path / "first.zip").rename(tmp_path / "moved.zip")
    assert scores(grade("moved.zip")) == [("Ann", 3)]


def test_a_file_that_is_added_beside_better_work_does_not_replace_it(run):
    run({MOODLE: WORTH[5]})
    assert scores(run({MOODLE: WORTH[5], MOODLE.replace("s.", "x."): WORTH[0]})) == [("Ann", 5)]


@pytest.fixture
def grade(tmp_path, quiz):
    """Grade what is on disk at that path, and return the table's rows."""

    def grade(path, *options):
        table = tmp_path / "grades.csv"
        result = course("grade", quiz, tmp_path / path, "--out", table, "--no-sandbox", *options)
        assert result.exit_code == 0, result.output
        return list(csv.DictReader(table.read_text("utf-8").splitlines()))

    return grade


@pytest.mark.parametrize("folder", ["ann", "ann_1_assignsubmission_file"])
def test_a_part_of_a_folder_can_be_graded_before_or_after_the_whole(grade, tmp_path, folder):
    work = {"quiz.ipynb": notebook(SETUP, "from mine import square"), "mine.py": b"square = 961"}
    saved(tmp_path / "all" / folder, work)
    saved(
        tmp_path / "all" / folder.replace("ann", "bo").replace("1", "2"), {"quiz.ipynb": WORTH[3]}
    )
    assert scores(grade(f"all/{folder}")) == [("ann", 2)]
    for seconds, part in enumerate(["", folder, f"{folder}/quiz.ipynb"], start=20):
        rows = grade(f"all/{part}", "--seconds", seconds)
        assert len(rows) == 2 and scores(rows) == [("ann", 2), ("bo", 3)]


def test_files_that_a_browser_numbered_stay_apart_with_a_note(run):
    rows = run({"quiz.ipynb": WORTH[5], "quiz (1).ipynb": WORTH[2], "quiz (2).ipynb": WORTH[3]})
    assert [score for _, score in scores(rows)] == [5, 2, 3] and "whose" in rows[0]["notes"]


def test_a_late_folder_with_a_classmates_copy_does_not_replace_its_owners(run, copies, tmp_path):
    option, file = ("--assigned", tmp_path / "out"), "quiz_Ada_Lovelace_101_e301708be5.ipynb"
    run({f"ada/{file}": copies[0], "alan/q.ipynb": copies[1]}, *option)
    rows = run({f"gh417/{file}": copies[0].replace(b"return f", b"f")}, *option, name="late.zip")
    assert ("Ada Lovelace (101)", 3) in scores(rows) and "Make sure" in rows[-1]["notes"]


def test_another_private_sheet_with_the_same_file_name_is_refused(run, quiz, tmp_path):
    run({"ann.ipynb": WORTH[5]})
    before = (tmp_path / "grades.csv").read_bytes()
    checks = quiz.with_suffix(".py").read_bytes().replace(b"x + 0.5", b"x + 0.25")
    other = saved(tmp_path / "week2", {"quiz.ipynb": quiz.read_bytes(), "quiz.py": checks})
    options = "--out", tmp_path / "grades.csv", "--no-sandbox"
    result = course("grade", other / "quiz.ipynb", tmp_path / "submissions.zip", *options)
    assert result.exit_code == 1 and "Choose another --out" in result.output
    assert (tmp_path / "grades.csv").read_bytes() == before


def test_a_lost_result_is_named_and_made_again(run, grade, tmp_path):
    run({"ann.ipynb": WORTH[5]}, name="first.zip")
    next(tmp_path.glob(f"grades_report/.saved/{'?' * 64}.json")).unlink()
    assert "Grade its file again" in run({"bo.ipynb": WORTH[2]})[0]["status"]
    assert scores(grade("first.zip")) == [("ann", 5), ("bo", 2)]


def test_another_tables_report_is_no_submission(grade, quiz, tmp_path):
    inbox = saved(tmp_path / "inbox", {"ann.ipynb": WORTH[5], "bo.ipynb": WORTH[2]})
    course("grade", quiz, inbox, "--out", inbox / "first.csv", "--no-sandbox")
    assert (inbox / "first.csv").exists() and len(grade("inbox")) == 2


def test_saving_an_old_notebook_or_a_note_beside_it_is_no_resubmission(grade, tmp_path):
    grade(saved(tmp_path / "first", {MOODLE: WORTH[2]}))
    grade(saved(tmp_path / "late", {MOODLE: WORTH[3]}))
    resaved = WORTH[2].replace(b'"metadata": {}', b'"metadata": {"trusted": true}')
    saved(tmp_path / "first", {MOODLE: resaved, MOODLE.replace("s.ipynb", "note.txt"): b"Good"})
    assert scores(grade("first")) == [("Ann", 3)]


def test_a_repair_outlives_a_new_export_and_a_named_notebook_counts(run, grade, tmp_path):
    grade(saved(tmp_path / "first", {MOODLE: WORTH[2]}))
    grade(saved(tmp_path / "first", {MOODLE: WORTH[5]}))
    assert scores(run({MOODLE: WORTH[2]})) == [("Ann", 5)]
    assert scores(run({MOODLE: WORTH[3]})) == [("Ann", 3)]
    assert scores(grade(f"first/{MOODLE}")) == [("Ann", 5)]


def test_a_file_that_is_moved_to_its_own_folder_takes_its_score_along(grade, tmp_path):
    files = {"ann/quiz.ipynb": WORTH[2], "ann/quiz_v2.ipynb": WORTH[5], "bo/quiz.ipynb": WORTH[0]}
    inbox = saved(tmp_path / "inbox", files)
    grade(inbox)
    (inbox / "cy").mkdir()
    (inbox / "ann/quiz_v2.ipynb").rename(inbox / "cy/quiz.ipynb")
    assert scores(grade(inbox)) == [("ann", 2), ("bo", 0), ("cy", 5)]


@pytest.mark.parametrize("path", ["late/{}.ipynb", "{}/hw1/quiz.ipynb", "{}/quiz.ipynb"])
def test_late_students_who_come_one_at_a_time_stay_apart(run, path):
    run({"ann/quiz.ipynb": WORTH[5], "bo/quiz.ipynb": WORTH[5]})
    run({path.format("cy"): WORTH[2]}, name="cy.zip")
    rows = run({path.format("di"): WORTH[3]}, name="di.zip")
    assert scores(rows) == [("ann", 5), ("bo", 5), ("cy", 2), ("di", 3)]


@pytest.mark.parametrize(
    ("first", "late", "student"),
    [
        (
            ["anon_aB3xZ_9_s", "anon_qWeRt_8_s"],
            ["ann_101_9_s", "ann_101_12_s", "bo_102_8_s"],
            "ann",
        ),
        (["ann_101_9_s", "bo_102_8_s"], ["ann_LATE_101_12_s", "by email"], "ann"),
        (["ann/homework/quiz", "bo/quiz"], ["ann/quiz", "bo/quiz"], "ann"),
        (
            [f"S_{user}_attempt_2026-10-01-12-00-00_s" for user in ("ann_lee", "bo")],
            ["S_ann_lee_attempt_2026-10-02-12-00-00_s"],
            "ann_lee",
        ),
    ],
)
def test_a_student_is_known_again_in_an_export_of_another_shape(run, first, late, student):
    run({f"{name}.ipynb": WORTH[2] for name in first})
    work = {name: 2 if "_9_" in name or "ann" not in name else 5 for name in late}
    rows = run({f"{name}.ipynb": WORTH[points] for name, points in work.items()}, name="late.zip")
    assert [x for x in scores(rows) if x[0] != "by email"] == [(student, 5), ("bo", 2)]


def test_a_class_in_a_zip_within_the_folder_is_not_taken_for_one_student(grade, tmp_path):
    export = zipped({f"{name}/quiz.ipynb": WORTH[2] for name in ("ann", "bo", "cy")})
    (row,) = grade(saved(tmp_path / "exports", {"week.zip": export}))
    assert "grade it alone" in row["status"]
    assert scores(grade("exports/week.zip")) == [("ann", 2), ("bo", 2), ("cy", 2)]


def test_a_file_that_is_named_after_its_student_gets_no_note(run, copies, tmp_path):
    (row,) = run({"Ada Lovelace.ipynb": copies[0]}, "--assigned", tmp_path / "out")
    assert (row["student"], row["notes"]) == ("Ada Lovelace (101)", "")
