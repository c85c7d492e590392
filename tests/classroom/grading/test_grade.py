"""`course grade`. These run without the sandbox, so anywhere; test_sandbox.py has the rest."""

import json
import os
import shutil

import pytest

from course_lib.classroom.execution import sandbox
from course_lib.classroom.grading import batch
from course_lib.classroom.grading.marking import mark
from course_lib.homework.catalogue import exercises_of
from tests.classroom.grading.test_uploads import zipped
from tests.classroom.submissions import (
    SETUP,
    course,
    graded,
    notebook,
    page,
    rows_of,
    saved,
    solved,
)

MAGICS = """%pip install numpy
!echo hello
%matplotlib inline
%load_ext autoreload
from google.colab import drive
import numpy as np
np.clip?"""


def as_colab_on_windows(cells):
    book = json.loads(notebook(*cells))
    book |= {"nbformat_minor": 0, "metadata": {"colab": {"provenance": []}}}
    for cell in book["cells"]:
        lines = cell["source"].replace("\n", "\r\n").splitlines(keepends=True)
        cell |= {"source": lines, "id": "same", "metadata": {"id": "x", "tags": ["solution"]}}
    return json.dumps(book, indent=1).replace("\n", "\r\n").encode("utf-8-sig")


def test_a_class_is_graded_from_a_zip(tmp_path):
    shown = exercises_of("01")["log_cosh_loss"]
    outcomes = shown.task(0).outcomes_of(shown.reference)
    table = {
        str(case["y"].tolist()): outcome["value"]
        for case, outcome in zip(shown.task(0).cases, outcomes, strict=True)
    }
    memoriser = f"def log_cosh_loss(beta, X, y):\n    return {table}.get(str(y.tolist()), 0)"
    timed = ["slope = 0\n%time slope = -8", "break_even = 0", "%%time\nbreak_even = 251"]
    starter = "slope = ..."
    forged = json.loads(notebook(SETUP, "sheet.score()"))
    forged["cells"][1]["outputs"] = [{"output_type": "stream", "text": "Score: 19 of 19"}]
    answer = ("markdown", "**Your answer to exercise 5:** <script>alert(1)</script>")
    files = {
        "Zoë Ng_1_assignsubmission_file_/devoir (2).ipynb": as_colab_on_windows(
            [
                MAGICS,
                *(c for c in solved() if c[1][:6] != "import"),
                *solved()[-9:],
                *timed,
                starter,
            ]
        ),
        "=<b>Al_2_assignsubmission_file_/a.ipynb": notebook(
            SETUP, "import my_helpers", "slope = 8", memoriser, answer
        ),
        "../../forged.ipynb": json.dumps(forged).encode(),
        "crash.ipynb": notebook(SETUP, answer, "import os; os._exit(3)"),
        "cut.ipynb": notebook(SETUP)[:-20],
        "essay.pdf": b"%PDF-1.7",
        "lesson.ipynb": notebook("import numpy"),
        "other.ipynb": notebook(SETUP.replace("01", "02")),
        "__MACOSX/._other.ipynb": b"",
    }
    export = saved(tmp_path / "a" / "b", {"export.zip": zipped(files)}) / "export.zip"
    rows = {name.lstrip("'"): row for name, row in graded(export, "--no-sandbox").items()}
    expected = ["19", "0", "0", "crashed: Python died at code cell 2", "unreadable: it is damaged"]
    expected += ["unreadable: it is another", "wrong sheet", "wrong sheet: it is sheet 02"]
    assert len(rows) == len(expected)
    for row, outcome in zip(map(rows.get, files), expected, strict=False):
        assert row["max_score"] == "19"
        if outcome.isdigit():
            assert (row["status"], row["score"]) == ("graded", outcome), row
        else:
            assert row["status"].startswith(outcome) and row["score"] == row["slope"] == ""
    zoe, al = map(rows.get, list(files)[:2])
    assert (zoe["student"], zoe["student_id"], zoe["softmax_gradient"]) == ("Zoë Ng", "1", "4")
    assert "may have cost it points" in al["notes"] and "may have cost" not in zoe["notes"]
    assert zoe["feedback"].startswith("feedback/Zoë_Ng_1_")
    assert al["student"] == "'=<b>Al"
    assert "Check the sign" in page(export, al["feedback"])
    assert "Check the sign" in page(export, "summary.html")
    assert page(export, "written.html").count("<blockquote>&lt;script&gt;alert(1)") == 2
    for name in (al["feedback"], "summary.html", "written.html"):
        assert "<script>" not in page(export, name) and "<b>Al" not in page(export, name)
    assert all(export.parent in path.parents for path in tmp_path.rglob("*") if path.is_file())


def test_an_interrupted_batch_keeps_its_work_and_a_lecturers_marks_are_safe(tmp_path, monkeypatch):
    inbox = saved(tmp_path / "inbox", {f"{n}.ipynb": notebook(SETUP, "slope = -8") for n in "ab"})
    table, marked = tmp_path / "grades.csv", []
    command = ("grade", "01", inbox, "--out", table, "--no-sandbox", "--jobs", 1)

    def interrupted(futures, *_, **__):
        yield next(futures)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(batch, "tqdm", interrupted)
        assert course(*command).exit_code == 130
    first, second = rows_of(table).values()
    assert first["score"] == "1" and second["score"] == "" and "interrupted" in second["status"]

    monkeypatch.setattr(batch, "mark", lambda *call: marked.append(call) or mark(*call))
    assert course(*command).exit_code == 0 and len(marked) == 1
    assert [row["score"] for row in rows_of(table).values()] == ["1", "1"]

    saved(inbox, {f"a{n}.ipynb": notebook(SETUP) for n in range(3)})  # late, and ahead of b
    monkeypatch.setattr(batch, "tqdm", interrupted)
    assert course(*command).exit_code == 130
    assert [row["score"] for row in rows_of(table).values()] == ["1", "", "", "", "1"]

    table.write_text(mine := table.read_text("utf-8") + "my own marks")
    assert "may hold your own marks" in course(*command).output and table.read_text() == mine


def test_another_sheet_does_not_replace_the_marks(tmp_path, quiz):
    inbox = saved(tmp_path / "inbox", {"ann.ipynb": b""})

    def run(sheet, out="grades.csv"):
        return course("grade", sheet, inbox, "--out", tmp_path / out, "--no-sandbox")

    assert run(quiz).exit_code == 0
    assert "marks of sheet quiz" in run("01").output
    assert "must end in .csv" in run(quiz, "grades.xlsx").output
    (tmp_path / "grades.csv").rename(tmp_path / "mine.csv")
    assert "marks of sheet quiz" in run("01").output
    assert "may hold your own marks" in run(quiz, "mine.csv").output


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for bubblewrap is a shell script")
@pytest.mark.parametrize(
    ("complaint", "setting", "blamed"),
    [
        ("loopback: Failed RTM_NEWADDR: Operation not permitted", b"0", True),
        ("setting up uid map: Permission denied", b"1\n", True),
        ("Unknown option --disable-userns", b"0\n", False),
    ],
)
def test_apparmor_is_named_with_its_remedy(tmp_path, monkeypatch, complaint, setting, blamed):
    script = f"#!/bin/sh\necho 'bwrap: {complaint}' >&2; exit 1".encode()
    saved(tmp_path, {"bwrap": script, "setting": setting})
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sandbox, "RESTRICTION", tmp_path / "setting")
    with pytest.raises(ValueError, match=complaint) as refusal:
        sandbox.python_command()
    remedy = ["AppArmor", f'profile bwrap "{tmp_path / "bwrap"}"', "userns,", "apparmor_parser"]
    assert all(words in str(refusal.value) for words in remedy) == blamed


@pytest.mark.parametrize("code", ["square = 961", "return f(f(x))"])
def test_a_sheet_that_needs_a_file_stops_the_batch_before_it_costs_marks(tmp_path, quiz, code):
    quiz.with_name("data.txt").write_text("")
    quiz.write_text(quiz.read_text().replace(code, f"open('data.txt').close(); {code}"))
    result = course("grade", quiz, quiz, "--out", tmp_path / "g.csv", "--no-sandbox")
    assert "master fails" in result.output and "data.txt" in result.output
    assert not (tmp_path / "g.csv").exists()


def test_without_a_sandbox_it_refuses_and_names_the_choices(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    inbox = saved(tmp_path / "inbox", {"a.ipynb": notebook(SETUP)})
    result = course("grade", "01", inbox, "--out", tmp_path / "grades.csv")
    assert result.exit_code == 1 and list(tmp_path.iterdir()) == [inbox]
    assert all(word in result.output for word in ("bubblewrap", "WSL", "container", "--no-sandbox"))


@pytest.mark.parametrize(
    ("sheet", "source", "words"),
    [("99", "", "'01'"), ("quiz.py", "", "is missing"), ("01", "a.zip", "nor a whole zip")],
)
def test_a_bad_command_is_explained(tmp_path, sheet, source, words):
    saved(tmp_path, {"a.zip": b"PK"})
    result = course("grade", sheet, tmp_path / source, "--out", tmp_path / "g.csv", "--no-sandbox")
    assert result.exit_code == 1 and words in result.output


def test_a_broken_reference_stops_the_batch_before_it_costs_marks(tmp_path, quiz):
    checks = quiz.with_suffix(".py")
    checks.write_text(checks.read_text().replace("function(function(x))", "1 / 0"))
    result = course("grade", quiz, quiz, "--out", tmp_path / "g.csv", "--no-sandbox")
    assert "reference of applied fails" in result.output and not (tmp_path / "g.csv").exists()
