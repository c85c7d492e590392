"""The manual's instruction for Colab, followed in a kernel that has Colab's versions."""

import json
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

pytestmark = pytest.mark.slow

LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"
MOVE_A_SLIDER = """
from course_lib.labs.gradient_descent import digits_lab
lab = digits_lab()
before = lab.image.value
slider = next(iter(lab.controls.values()))
slider.index = (slider.index + 1) % len(slider.options)
assert lab.image.value != before
"""


@pytest.fixture(scope="module")
def pinned(environment):
    environment.install("--requirement", Path(__file__).with_name("colab.txt"))
    return environment.versions()


@pytest.fixture
def upload(environment, pinned, project, tmp_path, monkeypatch):
    """Run a notebook with the manual's cell put first, and return its outputs."""
    manual = (project / "docs/lecturers/publishing.md").read_text("utf-8")
    (instruction,) = re.findall(r"```text\n(.*?)```", manual.split("## Colab")[1], re.DOTALL)
    spec = tmp_path / "kernels" / "colab" / "kernel.json"
    spec.parent.mkdir(parents=True)
    argv = [str(environment.python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec.write_text(json.dumps({"argv": argv, "display_name": "Colab", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))

    def run(name, last_cell=""):
        notebook = nbformat.read(project / name, as_version=4)
        first_cell = instruction.replace("REPOSITORY_URL", project.as_uri())
        first, last = map(nbformat.v4.new_code_cell, (first_cell, last_cell))
        notebook.cells = [first, *notebook.cells, last]
        place = {"metadata": {"path": str(tmp_path)}}
        NotebookClient(notebook, kernel_name="colab", timeout=300, resources=place).execute()
        after = environment.versions()
        assert after.pop("descent-course") and after == pinned
        return [output for cell in notebook.cells[1:] for output in cell.get("outputs", [])]

    return run


def test_a_lesson_runs_with_live_labs_and_no_warning(upload):
    outputs = upload("notebooks/09_beyond_pac.ipynb", MOVE_A_SLIDER)
    assert sum(LIVE_WIDGET in output.get("data", {}) for output in outputs) >= 2
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []


def test_a_solved_sheet_earns_every_point(upload):
    outputs = upload("exercises/solutions/01_solutions_gradient_descent.ipynb")
    assert "Score: 19 of 19" in json.dumps(outputs)
