import nbformat
import pytest

from course_lib.classroom import notebooks, workspace
from course_lib.classroom.rebuild import rebuild

SHEET = "01_gradient_descent.ipynb"
MASTER = "exercises/solutions/01_solutions_gradient_descent.ipynb"


@pytest.mark.slow
@pytest.mark.parametrize("name", [workspace.FIRST_LESSON, MASTER])
def test_a_second_rebuild_changes_no_byte(tmp_path, name):
    workspace.copy_course(tmp_path)
    first = {path: path.read_bytes() for path in rebuild(tmp_path / name)}
    assert {path: path.read_bytes() for path in rebuild(tmp_path / name)} == first


def test_a_sheet_with_a_students_work_in_it_is_never_regenerated(tmp_path):
    workspace.copy_course(tmp_path)
    sheet = tmp_path / "exercises" / SHEET
    work = sheet.read_bytes().replace(b"slope = ...", b"slope = -8")
    sheet.write_bytes(work)
    with pytest.raises(ValueError, match="has been edited"):
        rebuild(tmp_path / MASTER)
    with pytest.raises(ValueError, match="is generated"):
        rebuild(sheet)
    assert sheet.read_bytes() == work


def test_a_lesson_that_raises_is_left_as_it_was(tmp_path):
    path = tmp_path / "lesson.ipynb"
    nbformat.write(notebooks.from_code(["1 / 0"]), path)
    before = path.read_bytes()
    with pytest.raises(ValueError, match="ZeroDivisionError"):
        rebuild(path)
    assert path.read_bytes() == before
