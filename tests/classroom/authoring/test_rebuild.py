import nbformat
import pytest

from course_lib.classroom import material, notebooks
from course_lib.classroom.authoring.rebuild import rebuild
from course_lib.classroom.student import personal_copy

SHEET = "01_gradient_descent.ipynb"
MASTER = "exercises/solutions/01_solutions_gradient_descent.ipynb"


@pytest.mark.slow
@pytest.mark.parametrize("name", [material.FIRST_LESSON, MASTER])
def test_a_second_rebuild_changes_no_byte(tmp_path, name):
    personal_copy.copy_course(tmp_path)
    first = {path: path.read_bytes() for path in rebuild(tmp_path / name)}
    assert {path: path.read_bytes() for path in rebuild(tmp_path / name)} == first


def test_a_sheet_with_a_students_work_in_it_is_never_regenerated(tmp_path):
    personal_copy.copy_course(tmp_path)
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
