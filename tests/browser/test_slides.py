"""Every lesson as a slide show at 1280 × 720, with JupyterLab's default settings for notebooks."""

import os
import re

import pytest
from playwright.sync_api import expect

from course_lib.classroom import material, notebooks
from tests.browser import jupyterlab_session as session

pytestmark = pytest.mark.slow

LESSONS = [path for path in material.course_notebooks() if path.parent.name == "notebooks"]
ROOM_FOR_GOAL_MET = 60  # pixels

# Open every reply to a question, as a poll would, and measure what is on the screen.
MEASURE = """() => {
    const cells = [...document.querySelectorAll('.jp-Deck .jp-deck-mod-visible')];
    const within = selector => cells.flatMap(cell => [...cell.querySelectorAll(selector)]);
    within('div[style] > details').forEach(reply => reply.open = true);
    const boxes = cells.map(cell => cell.getBoundingClientRect());
    const words = within('.jp-RenderedMarkdown :is(p, td, summary), .cm-line, pre');
    const wide = within('.jp-RenderedMarkdown, .cm-scroller, .jp-OutputArea-output');
    return {
        top: Math.min(...boxes.map(box => box.top)),
        bottom: Math.max(...boxes.map(box => box.bottom)),
        too_wide: wide.some(part => part.scrollWidth > part.clientWidth + 2),
        smallest: Math.min(...words.map(part => parseFloat(getComputedStyle(part).fontSize))),
        has_lab: within('.noUi-handle').length > 0,
        active: jupyterapp.shell.currentWidget.content.activeCellIndex,
    };
}"""


@pytest.fixture(scope="module")
def page(tmp_path_factory, require):
    require(session.CHROMIUM, "needs chromium on PATH")
    scratch = tmp_path_factory.mktemp("slides")
    server = session.server(scratch, (session.COURSE, "lab", scratch / "course"), windowed=True)
    with server as address, session.browser(address, height=720) as page:
        yield page


@pytest.mark.parametrize("path", LESSONS, ids=str)
def test_every_slide_fits_is_legible_and_has_its_lab_live(page, path):
    cells = notebooks.read(material.MATERIAL / path).cells
    kinds = {index: cell.metadata.slideshow.slide_type for index, cell in enumerate(cells)}
    shown = [index for index, kind in kinds.items() if kind != "skip"]
    panel = session.open_notebook(page, path.as_posix())
    session.command(page, "notebook:run-all-cells")
    page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 0")
    session.command(page, "deck:start")

    faults, labs = {}, 0
    for index, following in zip(shown, [*shown[1:], None], strict=True):
        cell = panel.locator(".jp-Cell").nth(index)
        page.wait_for_function(
            "cell => cell.matches('.jp-deck-mod-visible.jp-mod-active')", arg=cell.element_handle()
        )
        if "_lab(" in cells[index].source:
            cell.locator(".noUi-handle").first.wait_for()
            session.press(page, cell, "ArrowRight")
            labs += 1
        if following is None or kinds[following] == "slide":
            page.wait_for_timeout(60)
            slide = page.evaluate(MEASURE)
            spare = ROOM_FOR_GOAL_MET * (slide["has_lab"] and "Goal met" not in panel.inner_text())
            fits = slide["top"] >= 0 and slide["bottom"] + spare <= 720 and not slide["too_wide"]
            if not fits or slide["smallest"] < 17:
                faults[index] = slide
            if folder := os.environ.get("SLIDE_PICTURES"):
                page.screenshot(path=f"{folder}/{path.name[:2]}-{index:03}.png")
        session.command(page, "deck:forward")
    session.command(page, "deck:stop")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.evaluate("jupyterapp.shell.currentWidget.dispose()")
    assert labs and not faults


def test_the_buttons_and_keys_of_the_teaching_guide_drive_a_poll(page):
    panel = session.open_notebook(page, "notebooks/05_mini_batches.ipynb")
    question = panel.locator(".jp-Cell", has_text="How long does a step with 32 examples")
    on_screen = re.compile("jp-deck-mod-visible")
    panel.locator("h1").click()
    panel.locator("[data-command='deck:toggle']").click()
    expect(panel).to_have_class(re.compile("jp-Deck"))
    for key, shown in [("ArrowDown", True), ("ArrowUp", False), ("ArrowDown", True)]:
        page.wait_for_timeout(500)
        page.keyboard.press(key)
        (expect(question).to_have_class if shown else expect(question).not_to_have_class)(on_screen)
    question.locator("summary").first.click()
    expect(question.locator("p", has_text="That counts only the")).to_be_visible()
    page.locator(".jp-deck-mod-direction-forward").click()
    expect(question).not_to_have_class(re.compile("jp-mod-active"))
    page.locator(".jp-deck-mod-stop").click()
    expect(panel).not_to_have_class(re.compile("jp-Deck"))
