import pytest

from course_lib.classroom import notebooks
from course_lib.classroom.material import MATERIAL, course_notebooks

LESSONS = [path for path in course_notebooks() if path.parent.name == "notebooks"]


@pytest.mark.slow
@pytest.mark.parametrize("path", LESSONS, ids=str)
def test_a_reader_can_go_back_and_run_any_cell_after_the_later_ones(path):
    cells = notebooks.code_of(notebooks.read(MATERIAL / path))
    again = [cell for cell in reversed(cells) if not cell.endswith("_lab()")]
    notebook = notebooks.from_code(cells + again)
    notebooks.execute(notebook, MATERIAL / path.parent, allow_errors=True)
    errors = [o.evalue for cell in notebook.cells for o in cell.outputs if o.output_type == "error"]
    assert errors == []
