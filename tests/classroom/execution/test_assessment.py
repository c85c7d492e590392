"""The grade is what the student saw, and `course check` agrees with it."""

import re

import pytest

from course_lib.classroom.assigning.assign import personal_copy
from course_lib.classroom.authoring import master
from course_lib.classroom.authoring.handout import unsolved
from tests.classroom.grading.test_uploads import zipped
from tests.classroom.submissions import SETUP, course, graded, notebook, page, saved

SHEET = master.load("01")
BLANK = [(cell.cell_type, cell.source) for cell in unsolved(SHEET.notebook)]
HUBER = """def huber_gradient(beta, X, y, delta):
    return np.clip(X @ beta - y, -delta, delta) @ X / len(y)"""
STUB = "def huber_gradient(beta, X, y, delta):\n    raise NotImplementedError"
BUG_HUNT = next(exercise for exercise in SHEET.exercises.values() if getattr(exercise, "given", 0))
(BUGGY,) = [source for _, source in BLANK if source.startswith(f"def {BUG_HUNT.name}(")]
MENDED = [c.source for c in SHEET.notebook.cells if c.source.startswith(f"def {BUG_HUNT.name}(")][1]
SLOPE, CHECK = "slope = ...", 'sheet.check("slope")'


def sheet_with(starter, *cells, end=(), blank=BLANK):
    place = blank.index(("code", starter))
    return [*blank[:place], *cells, *blank[place + 1 :], *end]


KEPT = {  # a notebook, and its points
    "a loop reuses the name": (sheet_with(SLOPE, "slope = -8", end=["for slope in (1, 2): 0"]), 1),
    "and there is no check": ([SETUP, "slope = -8", "for slope in (1, 2): 0"], 1),
    "the name is set again": (sheet_with(SLOPE, "slope = -8", end=["slope = 3", CHECK]), 1),
    "in the cell of the check": ([SETUP, f"slope = -8\n{CHECK}\nslope = 3"], 1),
    "only the score saw it": ([SETUP, "slope = -8", "sheet.score()", "slope = 3"], 1),
    "above the starter": (sheet_with(SLOPE, "slope = -8", SLOPE), 1),
    "below the check": (sheet_with(SLOPE, "slope = 8", end=["slope = -8"]), 1),
    "a starter with a comment": (sheet_with(STUB, HUBER, f"# to do\n{STUB}  # later"), 3),
    "a bug hunt's starter": (sheet_with(BUGGY, MENDED, f"# old\n{BUGGY}"), BUG_HUNT.points),
    "its module is lost": (sheet_with(STUB, HUBER, end=["np = None"]), 3),
    "its helper comes later": ([SETUP, HUBER.replace("np.clip", "cut"), "cut = np.clip"], 3),
    "its setting is mended": (
        [SETUP, "c = [0]", f"{HUBER} * c[0]", "sheet.score()", "c[0] = 1"],
        3,
    ),
    "single precision": (sheet_with(STUB, HUBER.replace("X @ b", "np.float32(X) @ b")), 3),
    "a loop checks it": ([SETUP, f"for slope in (-8, 8): display({CHECK})"], 1),
    "set where a run is shown": (
        [SETUP, "break_even = 251", 'if sheet.answered("break_even"): k = 8', "slope = -k"],
        2,
    ),
    "pylab": ([SETUP, "%pylab inline", "slope = -sqrt(64)"], 1),
    "the last output": ([SETUP, "2 - 10", "slope = _"], 1),
    "its file comes later": (
        [
            SETUP,
            HUBER.replace("return np.", "from mine import clip\n    return "),
            "%%writefile mine.py\nfrom numpy import clip",
        ],
        3,
    ),
    "a wrong answer was checked": (sheet_with(SLOPE, "slope = -8", "slope = 8"), 0),
    "untouched": (BLANK, 0),
    "a reminder": (sheet_with(STUB, f"{STUB}  # ask on Monday\n# to do"), 0),
}
UNFINISHED = {  # the exercise, its cells, and words of the feedback
    "syntax": ("slope", ["slope = -8)"], "raised SyntaxError"),
    "error": ("slope", ["slope = np.sqr(64)"], "raised AttributeError"),
    "error after a wrong answer": ("slope", ["slope = 8", "slope = 1 / 0"], "ZeroDivisionError"),
    "text cell": ("slope", [("markdown", "slope = -8")], "not run"),
    "comment": ("slope", [f"{SLOPE}\n# slope = -8"], "not run"),
    "raw cell": ("huber_gradient", [("raw", HUBER)], "not run"),
    "commented body": ("huber_gradient", [f"{STUB}\n    # return X @ beta"], "not run"),
    "misspelt": ("slope", ["slpoe = -8"], "You defined slpoe"),
    "beside the dots": ("slope", [f"{SLOPE}  # -8"], "not run"),
    "below the raise": ("huber_gradient", [f"{STUB}\n    return X"], "Delete that line"),
    "never reached": ("slope", ["if False:\n    slope = -8"], "gave no new answer"),
    "skipped magic": ("slope", ["%%timeit\nslope = -8"], "gave no new answer"),
    "indentation": ("huber_gradient", [HUBER.replace("    ", "")], "IndentationError"),
    "starter's line": ("huber_gradient", [STUB.replace(":", ":\n    r = X")], "Delete that line"),
    "endless": ("huber_gradient", [STUB.replace("raise", "while 1:")], "never end"),
}


@pytest.fixture(scope="module")
def inbox(tmp_path_factory):
    starters = {"slope": SLOPE, "huber_gradient": STUB}
    books = {name: cells for name, (cells, _) in KEPT.items()}
    books |= {k: sheet_with(starters[name], *cells) for k, (name, cells, _) in UNFINISHED.items()}
    files = {f"{name}.ipynb": notebook(*cells) for name, cells in books.items()}
    return saved(tmp_path_factory.mktemp("marking") / "inbox", files)


@pytest.fixture(scope="module")
def rows(inbox):
    return graded(inbox, "--no-sandbox")


@pytest.mark.parametrize("case", KEPT)
def test_both_commands_give_the_points_that_the_student_saw(inbox, rows, case):
    row, points = rows[f"{case}.ipynb"], KEPT[case][1]
    assert (row["score"], row["notes"]) == (str(points), "")
    assert f"Score: {points} of 19" in course("check", inbox / row["file"]).output


@pytest.mark.parametrize("case", UNFINISHED)
def test_a_visible_attempt_is_never_called_not_attempted(inbox, rows, case):
    row, (name, _, words) = rows[f"{case}.ipynb"], UNFINISHED[case]
    assert re.findall(r"An attempt at (\w+)", row["notes"]) == [name]
    (notice,) = re.findall("<b>Not yet: .*?</div>", page(inbox, row["feedback"]), re.DOTALL)
    assert words in notice


def test_a_module_in_the_students_own_zip_is_imported(tmp_path):
    files = {
        "work/sheet.ipynb": notebook(SETUP, "from helpers import huber_gradient"),
        "work/helpers.py": f"import numpy as np\n{HUBER}".encode(),
    }
    checked = course("check", saved(tmp_path, files) / "work/sheet.ipynb").output
    assert "Score: 3 of 19" in checked and "in one zip" in checked and ".ipynb file" not in checked
    inbox = saved(tmp_path / "inbox", {"ann_1_2_work.zip": zipped(files)})
    assert [row["score"] for row in graded(inbox, "--no-sandbox").values()] == ["3"]


def test_an_assigned_number_survives_a_scratch_cell_and_cannot_be_found_by_trying(tmp_path):
    blank = [(cell.cell_type, cell.source) for cell in personal_copy(SHEET, "Ann", "abc").cells]
    right = SHEET.variant("abc")["slope"].right
    guesses = [f"slope = {right + step}\n{CHECK}\nsheet.score()" for step in range(-3, 4)]
    books = {
        "a_1_1_s": sheet_with(SLOPE, f"slope = {right}", end=["slope = 0.5"], blank=blank),
        "b_2_2_s": sheet_with(SLOPE, *guesses, blank=blank),
    }
    inbox = saved(tmp_path / "inbox", {f"{k}.ipynb": notebook(*v) for k, v in books.items()})
    kept, guessed = graded(inbox, "--no-sandbox").values()
    assert (kept["score"], guessed["score"]) == ("1", "0") and "different numbers" in kept["notes"]
