"""Grading in bubblewrap. Its guards are tried on files and a listener that the tests make."""

import shutil
import socket

import pytest

from course_lib.classroom.assigning.assign import personal_copy
from course_lib.classroom.authoring import master
from course_lib.classroom.execution import sandbox
from course_lib.classroom.execution.runner import Runner
from course_lib.homework.catalogue import bundled
from course_lib.homework.exercise import Number
from tests.classroom.submissions import SETUP, graded, notebook, page, saved, solved

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("bubblewrap")]


@pytest.mark.parametrize("number", bundled(), ids="sheet{}".format)
def test_a_master_and_a_solved_variant_earn_everything_and_a_blank_nothing(tmp_path, number):
    sheet = master.load(number)
    blank = [(cell.cell_type, cell.source) for cell in personal_copy(sheet, "Ann", "abc").cells]
    numbers = [f"{k} = {v.right}" for k, v in sheet.variant("abc").items() if isinstance(v, Number)]
    files = {
        "blank.ipynb": notebook(*blank),
        "copied.ipynb": notebook(*blank, *solved(number)),
        "master.ipynb": notebook(*solved(number)),
        "variant.ipynb": notebook(*blank, *solved(number), *numbers),
    }
    rows = graded(saved(tmp_path / "inbox", files), sheet=number).values()
    total = sum(exercise.points for exercise in sheet.exercises.values())
    coding = total - sum(e.points for e in sheet.exercises.values() if isinstance(e, Number))
    assert [int(row["score"]) for row in rows] == [0, coding, total, total]
    assert not [row["notes"] for row in rows if "Code cell" in row["notes"]]


def test_a_private_sheet_is_graded_without_its_module(tmp_path, quiz):
    inbox = saved(tmp_path / "inbox", {"a.ipynb": quiz.read_bytes()})
    assert graded(inbox, sheet=quiz)["a.ipynb"]["score"] == "5"


HOG = "hog = []\nwhile True:\n    hog.append(np.empty(10**7))"
STUBBORN = "while True:\n    try:\n        while True: pass\n    except BaseException: pass"
TROUBLES = {  # a cell, the points that it costs, and what the feedback says
    "loop": ("slope = -8\n" + STUBBORN, 0, "stopped after 3 s"),
    "loop in C": ("def huber_gradient(*_):\n    sum(range(10**15))", 3, "stopped after 3 s"),
    "syntax": ("def f(:", 0, "SyntaxError"),
    "input": ("slope = 0\ninput()\nslope = -8", 0, "EOFError"),
    "exit": ("exit()", 0, "SystemExit"),
    "exit in an answer": ("def huber_gradient(*_):\n    quit()", 3, "SystemExit"),
    "flood": ("while True:\n    print('x' * 10**5)", 0, "stopped after 3 s"),
    "hog": (HOG, 0, "over 2 GB"),
    "hog in an answer": ("def huber_gradient(*_):\n    return np.empty(10**10)", 3, "over 2 GB"),
    "disk": ("open('big', 'wb').write(bytes(2 * 10**8))", 0, "OSError"),
}


def test_trouble_costs_only_the_exercises_that_it_affects(tmp_path):
    def with_trouble(cell, cost):
        return notebook(*(cell if cost and "def huber_g" in c[1] else c for c in solved()), cell)

    files = {f"{name}.ipynb": with_trouble(*trouble[:2]) for name, trouble in TROUBLES.items()}
    inbox = saved(tmp_path / "inbox", files)
    rows = graded(inbox, "--seconds", 3)
    for name, (_, cost, words) in TROUBLES.items():
        row = rows[f"{name}.ipynb"]
        assert row["score"] == str(19 - cost) and words in page(inbox, row["feedback"]), row


def test_forged_reports_earn_nothing(tmp_path):
    forger = """import gc, os
(worker,) = [x for x in gc.get_objects() if type(x).__name__ == "Worker"]
worker.send(start="slope at end")
worker.send(outcomes={}, score=19)
worker.send(look=["slope", "end", "slope at end"])
worker.send(done=True)
os._exit(0)"""
    claims = {"a.ipynb": '[[{"value": "Correct"}]] * 2', "b.ipynb": '"Correct"'}
    files = {name: notebook(SETUP, forger.format(claim)) for name, claim in claims.items()}
    assert {row["score"] for row in graded(saved(tmp_path / "inbox", files)).values()} <= {"0", ""}


def test_code_reaches_no_file_answer_variable_or_listener_outside(tmp_path, monkeypatch):
    package = tmp_path / "installed" / "course_lib"
    shutil.copytree(sandbox.PACKAGE, package)
    canaries = ["marks.csv", "installed/course_lib/homework/sheets/canary.py"]
    canaries += ["installed/course_lib/material/canary.ipynb", "installed/exercises/canary.ipynb"]
    saved(tmp_path, dict.fromkeys(canaries, b"secret"))
    monkeypatch.setattr(sandbox, "PACKAGE", package)
    monkeypatch.setenv("CANARY", "secret")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts = [
            *(f"open({str(tmp_path / name)!r}).read()" for name in canaries),
            f"open({str(package / 'planted.py')!r}, 'w').close()",
            "import os; os.environ['CANARY']",
            f"import socket; socket.create_connection({listener.getsockname()}, 2).close()",
            "import os; os.fork() or os._exit(0)",
        ]
        confined = Runner({}, sandbox.python_command())
        assert len(confined.run([*attempts, "open('own', 'w').close()"]).cell_errors()) == len(
            attempts
        )
        assert "FileNotFoundError" in confined.run(["open('own')"]).cell_errors()[0]
        assert not (package / "planted.py").exists()
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
        assert Runner({}).run(attempts).cell_errors() == []  # so it was the sandbox that refused
    with pytest.raises(ValueError, match="which students' code can read"):
        sandbox.python_command([package / "submissions"])
