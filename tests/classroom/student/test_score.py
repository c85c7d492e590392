import nbformat
import pytest
from typer.testing import CliRunner

from course_lib.classroom import notebooks
from course_lib.classroom.material import MATERIAL
from course_lib.classroom.student.score import report
from course_lib.cli import app

SETUP = 'from course_lib.homework import Sheet\nsheet = Sheet("01", globals())'


def saved(folder, *cells):
    nbformat.write(notebooks.from_code(cells), folder / "mine.ipynb")
    return folder / "mine.ipynb"


def test_a_renamed_stripped_windows_file_scores_in_full_and_is_unchanged(tmp_path):
    notebook = notebooks.read(MATERIAL / "exercises/solutions/01_solutions_gradient_descent.ipynb")
    notebook.metadata = {}
    for cell in notebook.cells:
        cell.metadata = {}
    path = tmp_path / "devoir n°1 (2).ipynb"
    path.write_text(nbformat.writes(notebook), encoding="utf-8-sig", newline="\r\n")
    before = path.read_bytes()
    result = CliRunner().invoke(app, ["check", str(path)])
    assert result.exit_code == 0 and "Score: 19 of 19" in result.output
    assert path.read_bytes() == before


def test_broken_cells_cost_only_their_own_exercises(tmp_path):
    cells = [
        "def huber_gradient(:",
        "while True: pass",
        "input()",
        "slope = -8",
        "break_even = 252",
    ]
    text = report(saved(tmp_path, SETUP, *cells), seconds_per_cell=3)
    assert "Score: 1 of 19" in text and "rounded up" in text
    assert "cell 2 raised SyntaxError" in text and "cell 3 was stopped after 3 s" in text


def test_a_dead_kernel_is_an_error_and_not_a_zero(tmp_path):
    with pytest.raises(ValueError, match="Python died"):
        report(saved(tmp_path, SETUP, "import os; os._exit(1)"))


@pytest.mark.parametrize(
    "content", [b"", b"print(1)", b"[]", b"{}", b'{"nbformat": 4}', b"\xff\xfe"]
)
def test_a_file_that_is_no_notebook_is_named(tmp_path, content):
    (tmp_path / "bad.ipynb").write_bytes(content)
    result = CliRunner().invoke(app, ["check", str(tmp_path / "bad.ipynb")])
    assert result.exit_code == 1 and "bad.ipynb is not a Jupyter notebook" in result.output


def test_a_lesson_is_not_a_sheet():
    with pytest.raises(ValueError, match="not a homework sheet"):
        report(MATERIAL / "notebooks/01_gradient_descent.ipynb")
