"""The lessons in real JupyterLab, with no network beyond loopback."""

import re
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from course_lib.classroom import material, notebooks
from tests.browser import jupyterlab_session as session

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def address(tmp_path_factory, require):
    require(session.CHROMIUM, "needs chromium on PATH")
    scratch = tmp_path_factory.mktemp("jupyterlab")
    with session.server(scratch, (session.COURSE, "lab", scratch / "course")) as address:
        yield address


@pytest.fixture(scope="module")
def page(address):
    with session.browser(address) as page:
        yield page


def test_it_opens_on_lesson_00_where_a_question_answers_a_click(page):
    expect(page.locator(".jp-Notebook h1")).to_contain_text("Start here")
    reply = page.get_by_text("A gradient keeps them apart").locator("visible=true")
    expect(reply).to_have_count(0)
    page.locator("summary", has_text="(a) 11").click()
    expect(reply).to_have_count(1)


def test_it_wants_a_token_and_listens_only_on_loopback(address):
    port = urlsplit(address).port
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("GET", "/api/contents")
    assert connection.getresponse().status == 403
    servers = psutil.Process().children(recursive=True)
    sockets = [s for process in servers for s in process.net_connections() if s.status == "LISTEN"]
    assert {s.laddr.ip for s in sockets if s.laddr.port == port} in (
        {"127.0.0.1"},
        {"127.0.0.1", "::1"},
    )


@pytest.mark.parametrize("path", material.course_notebooks(), ids=str)
def test_it_reads_unrun_and_every_lab_moves_once_run(page, path):
    stored = [
        output.data
        for cell in notebooks.read(material.MATERIAL / path).cells
        for output in cell.get("outputs", [])
        if "image/png" in output.get("data", {})
    ]
    panel = session.open_notebook(page, path.as_posix())
    expect(panel.locator(".jp-OutputArea img[alt][src^='data:']")).to_have_count(len(stored))
    expect(panel.locator("mjx-container").first).to_be_attached(timeout=30_000)

    session.command(page, "notebook:run-all-cells")
    last = panel.locator(".jp-CodeCell .jp-InputPrompt").last
    expect(last).to_have_text(re.compile(r"\[\d+\]"), timeout=60_000)  # the kernel lived to the end
    cells = session.lab_cells(page, panel)
    expect(cells).to_have_count(
        sum("Goal:" in data["text/html"] for data in stored), timeout=30_000
    )
    for cell in cells.all():
        cell.scroll_into_view_if_needed()
        picture = cell.locator("img[title]")
        before = picture.screenshot()
        session.press(page, cell, "ArrowRight")
        assert picture.screenshot() != before

    faults = "mjx-merror, .jupyter-widgets-error-widget, [data-mime-type$='stderr']"
    expect(panel.locator(faults)).to_have_count(0)
    prose = "".join(panel.locator(".jp-RenderedMarkdown").all_text_contents())
    assert "$" not in prose.replace("as in $x^2$", "")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.evaluate("jupyterapp.shell.currentWidget.dispose()")
