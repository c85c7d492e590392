"""A sheet's own instructions, followed to the letter with mouse and keys in real JupyterLab."""

import re
import time

import pytest
from playwright.sync_api import expect

from course_lib.classroom import notebooks, submission
from course_lib.classroom.authoring import master
from course_lib.classroom.outline import sections
from tests.browser import jupyterlab_session as session
from tests.classroom.submissions import course

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)

SHEET = "exercises/05_mini_batches.ipynb"
ENDLESS = (
    "def {}(*_):\n    while True:\n        try: print('again'); display(1)\n        except: pass"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("following") / "course"


@pytest.fixture(scope="module")
def page(folder, require):
    require(session.CHROMIUM, "needs chromium on PATH")
    command = (session.COURSE, "lab", folder)
    with session.server(folder.parent, command) as address, session.browser(address) as page:
        page.set_default_timeout(30_000)
        yield page


def cell(panel, text):
    return panel.locator(".jp-Cell", has_text=text).last


def retype(page, panel, old, new):
    """Replace the text of a code cell, and run it."""
    cell(panel, old).locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(new)
    page.keyboard.press("Shift+Enter")


def check(page, panel, name):
    checking = cell(panel, f'sheet.check("{name}")')
    checking.locator(".cm-content").click()
    page.keyboard.press("Shift+Enter")
    return checking.locator(".jp-OutputArea")


def save(page):
    with page.expect_response(
        lambda response: response.request.method == "PUT" and "/contents/" in response.url
    ):
        page.keyboard.press("Control+s")


def choose(page, menu, item):
    page.locator(".lm-MenuBar-itemLabel").get_by_text(menu, exact=True).click()
    page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()


def test_a_sheet_works_as_it_says_from_its_first_cell_to_its_score(page, folder):
    panel = session.open_notebook(page, SHEET)
    expect(cell(panel, "globals()").locator(".jp-InputPrompt")).to_have_text("[ ]:")
    cell(panel, "globals()").click()
    page.keyboard.press("Shift+Enter")
    expect(check(page, panel, "smallest_batch")).to_contain_text("Not attempted")
    retype(page, panel, "smallest_batch = ...", "smallest_batch = (358")
    expect(check(page, panel, "smallest_batch")).to_contain_text("raised SyntaxError")
    retype(page, panel, "smallest_batch = (358", "smallest_batch = 358")
    expect(check(page, panel, "smallest_batch")).to_contain_text("Correct")

    retype(page, panel, "first_to_diverge = ...", "first_to_diverge = 33,4\nslip")
    retype(page, panel, "def signal_and_noise(", ENDLESS.format("signal_and_noise"))
    flooded = check(page, panel, "signal_and_noise")
    expect(flooded).to_contain_text("Does a loop never end?")
    assert flooded.inner_text().count("\n") < 40

    prompt = cell(panel, "Your answer to exercise 9").locator("em", has_text="Click here")
    prompt.click()
    page.keyboard.press("Enter")
    panel.locator(".cm-line", has_text="Click here").locator("visible=true").click(click_count=3)
    page.keyboard.type("Let x be $x^2$.")
    page.keyboard.press("Shift+Enter")
    expect(cell(panel, "Let x be").locator("mjx-container")).to_have_count(1)
    retype(page, panel, "def local_sgd(", "for smallest_batch in (1, 2):\n    pass")

    save(page)
    choose(page, "Kernel", "Restart Kernel and Run All Cells…")
    page.locator(".jp-Dialog button.jp-mod-accept").click()
    score = cell(panel, "sheet.score()").locator(".jp-OutputArea")
    expect(score).to_contain_text("Score: 1 of 20")
    for words in ("Still to do: ", "Still to write: exercise 10.", "To hand in"):
        expect(score).to_contain_text(words)
    expect(panel.locator(".jp-OutputArea", has_text=re.compile(r"\wError"))).to_have_count(1)

    save(page)
    assert "Score: 1 of 20" in course("check", folder / SHEET).output
    work = submission.of(notebooks.read(folder / SHEET))
    assert work.written(sections(master.load("05").notebook)) == {9: "Let x be $x^2$.", 10: ""}


def test_an_answer_that_is_changed_and_checked_again_leaves_the_score(page):
    panel = session.open_notebook(page, "exercises/01_gradient_descent.ipynb")
    cell(panel, "globals()").click()
    page.keyboard.press("Shift+Enter")
    for old, new, verdict, points in [("...", "-8", "Correct", 1), ("-8", "8", "Not yet", 0)]:
        retype(page, panel, f"slope = {old}", f"slope = {new}")
        expect(check(page, panel, "slope")).to_contain_text(verdict)
        retype(page, panel, "sheet.score()", "sheet.score()")
        expect(cell(panel, "sheet.score()")).to_contain_text(f"Score: {points} of 19")


def test_interrupt_ends_a_slow_loop_with_a_bare_except_and_stops_run_all(page, folder):
    panel = session.open_notebook(page, "exercises/03_armijo_line_search.ipynb")
    slow = (
        "def delivered_share(*_):\n    import time\n    while True:\n"
        "        try: open('looping', 'w').close(); time.sleep(1)\n        except: pass"
    )
    retype(page, panel, "def delivered_share(", slow)
    choose(page, "Run", "Run All Cells")
    deadline = time.monotonic() + 60
    while not (folder / "exercises" / "looping").exists():
        assert time.monotonic() < deadline, "the check never called the function"
        page.wait_for_timeout(100)
    session.command(page, "notebook:interrupt-kernel")
    expect(cell(panel, 'check("delivered_share")')).to_contain_text("KeyboardInterrupt")
    expect(cell(panel, "sheet.score()").locator(".jp-InputPrompt")).to_have_text("[ ]:")


def test_a_sheet_leads_to_its_lesson_and_to_solutions_with_another_title_and_tab(page):
    for link, title, tab in [
        ("Lesson 02", re.compile("^02 · Step sizes"), "02_step_sizes"),
        ("Solutions", "Solutions to sheet 02", "02_solutions"),
    ]:
        panel = session.open_notebook(page, "exercises/02_step_sizes.ipynb")
        panel.get_by_role("link", name=link).click()
        front = page.locator(".jp-Notebook h1", has_text=title)
        expect(front).to_have_count(1)
        expect(page.locator(".lm-DockPanel-tabBar .lm-mod-current")).to_contain_text(tab)
