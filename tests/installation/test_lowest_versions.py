"""Every command, on the lowest version of each dependency that pyproject.toml allows."""

import csv
import shutil
import subprocess
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.version import Version
from playwright.sync_api import expect

from tests.browser import jupyterlab_session as session
from tests.installing import run

pytestmark = pytest.mark.slow

LESSON = "notebooks/00_start_here.ipynb"
SOLVED = "exercises/solutions/01_solutions_gradient_descent.ipynb"


@pytest.fixture(scope="module")
def course(environment, project):
    listed = ["--requirement", project / "pyproject.toml", "--extra", "site"]
    environment.install("--resolution", "lowest-direct", *listed, project)
    return environment.python.with_name("course")


@pytest.fixture(scope="module")
def copy(course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("copy")
    run(course, "copy", folder, cwd=folder)
    return folder


def test_each_lower_bound_is_the_version_that_is_tested(course, environment, project):
    table = tomllib.loads((project / "pyproject.toml").read_text("utf-8"))["project"]
    installed = environment.versions()
    needed = map(Requirement, table["dependencies"] + table["optional-dependencies"]["site"])
    bounds = {r.name: Version(bound.version) for r in needed for bound in r.specifier}
    assert {name: Version(installed[name]) for name in bounds} == bounds


@pytest.mark.parametrize(
    "command", ["lab", "copy", "doctor", "data", "check", "assign", "grade", "site", "rebuild"]
)
def test_help(course, copy, command):
    assert command in run(course, "--help", cwd=copy)
    assert command in run(course, command, "--help", cwd=copy)


@pytest.mark.parametrize("arguments", [["check"], ["assign", "01"]])
def test_a_missing_argument_is_a_usage_error_and_no_crash(course, copy, arguments):
    done = subprocess.run([course, *arguments], cwd=copy, capture_output=True, text=True)
    assert done.returncode == 2 and "Traceback" not in done.stderr


def test_doctor(course, copy):
    run(course, "doctor", cwd=copy)


def test_check(course, copy):
    assert "Score: 19 of 19" in run(course, "check", SOLVED, cwd=copy)


def test_assign_and_grade(course, copy, tmp_path, require):
    require(shutil.which("bwrap"), "needs bubblewrap")
    (tmp_path / "class.txt").write_text("Ada Lovelace\nAlan Turing\n")
    run(course, "assign", "01", "--students", "class.txt", "--out", "sheets", cwd=tmp_path)
    blank, _ = (tmp_path / "sheets").glob("*.ipynb")
    (tmp_path / "work").mkdir()
    for notebook in (blank, copy / SOLVED):
        shutil.copy(notebook, tmp_path / "work")
    run(course, "grade", "01", "work", "--out", "grades.csv", cwd=tmp_path)
    with (tmp_path / "grades.csv").open(encoding="utf-8-sig", newline="") as table:
        assert sorted(float(row["score"]) for row in csv.DictReader(table)) == [0, 19]


def test_rebuild(course, copy, tmp_path):
    lesson = tmp_path / "lesson.ipynb"
    lesson.write_bytes((copy / LESSON).read_bytes().replace(b'"image/png"', b'"image/gif"'))
    run(course, "rebuild", lesson, cwd=tmp_path)
    assert b'"image/png"' in lesson.read_bytes()


def test_site(course, tmp_path):
    run(course, "site", "--out", "book", cwd=tmp_path)
    page = tmp_path / "book" / "notebooks" / "00_start_here.html"
    assert "Start here" in page.read_text("utf-8")


def test_lab_opens_a_lesson_whose_slider_moves_its_picture(course, copy, tmp_path, require):
    require(session.CHROMIUM, "needs chromium on PATH")
    with session.server(tmp_path, (course, "lab", copy)) as url, session.browser(url) as page:
        notebook = session.open_notebook(page, LESSON)
        session.command(page, "notebook:run-all-cells")
        lab = session.lab_cells(page, notebook).first
        expect(lab.locator(".jp-OutputArea img")).to_be_visible(timeout=60_000)
        session.press(page, lab, "ArrowRight")  # fails unless the picture changes
