"""The course as someone gets it who never sees the checkout."""

import json
import subprocess
import sys
import zipfile
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from course_lib.classroom import material
from tests.browser import jupyterlab_session as session
from tests.installing import run

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def wheel(project):
    run("uv", "build", "--wheel", cwd=project)
    return next((project / "dist").glob("*.whl"))


def test_the_wheel_holds_the_course_and_no_litter(wheel):
    names = [name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name]
    lessons = {f"material/{path.as_posix()}" for path in material.course_notebooks()}
    stored = {"data/LICENSE.md", "data/mnist_sample.npz", "labs/shared/full_size.json"}
    stored |= {"classroom/publishing/site/course.css", "classroom/student/unrecorded.txt"}
    templates = (material.PACKAGE / "classroom/grading/templates").iterdir()
    stored |= {template.relative_to(material.PACKAGE).as_posix() for template in templates}
    pages = [page for page in (material.MATERIAL / "docs").rglob("*") if page.is_file()]
    manual = {f"material/{page.relative_to(material.MATERIAL).as_posix()}" for page in pages}
    expected = lessons | stored | manual | {"material/README.md", "material/LICENSE"} | {"py.typed"}
    assert {name for name in names if not name.endswith(".py")} == {
        f"course_lib/{n}" for n in expected
    }


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_course_opens_a_personal_copy_and_keeps_edits(
    project, wheel, tmp_path, source
):
    environment, home = tmp_path / "environment", tmp_path / "hôme dir"
    requirement = wheel if source == "wheel" else f"descent-course[site] @ git+{project.as_uri()}"
    run("uv", "venv", "--python", sys.executable, environment)
    run("uv", "pip", "install", "--python", environment, requirement, cwd=tmp_path)
    course = environment / session.COURSE.parent.name / "course"
    assert "FAIL" not in run(course, "doctor", cwd=tmp_path)
    site = subprocess.run([course, "site", "--out", tmp_path / "book"], capture_output=True)
    if source == "git":
        assert (site.returncode, site.stderr) == (0, b"")
    else:
        assert site.returncode == 1 and b"[site]" in site.stderr

    def served_lesson():
        with session.server(tmp_path, (course, "lab"), HOME=str(home)) as address:
            url = urlsplit(address)
            connection = HTTPConnection("127.0.0.1", url.port)
            connection.request("GET", f"/api/contents/{material.FIRST_LESSON}?{url.query}")
            return json.load(connection.getresponse())["content"]["cells"][0]["source"]

    assert "Start here" in served_lesson()
    lesson = home / "Documents" / "descent-course" / material.FIRST_LESSON
    lesson.write_bytes(lesson.read_bytes().replace(b"Start here", b"My own notes"))
    assert "My own notes" in served_lesson()
