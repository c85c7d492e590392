"""The teaching guide and the syllabus, against the labs, lessons and tests that they name."""

import re
from importlib import import_module
from pathlib import Path

import pytest

from course_lib.classroom import notebooks
from course_lib.classroom.material import MATERIAL

GUIDE = (MATERIAL / "docs/lecturers/teaching.md").read_text("utf-8")
SYLLABUS = (MATERIAL / "docs/lecturers/syllabus.md").read_text("utf-8")
LESSONS = {path.name[:2]: path for path in sorted((MATERIAL / "notebooks").glob("[01]?_*.ipynb"))}
PLANS = {
    path.name[:2]: path.read_text("utf-8")
    for path in sorted((MATERIAL / "docs/lecturers/plans").glob("*.md"))
}
LAB_ROWS = {
    (lesson, lab): moves
    for lesson, plan in PLANS.items()
    for lab, moves in re.findall(r"^\| `(\w+_lab)` \| (.*) \|$", plan, re.MULTILINE)
}


def text_of(lesson):
    return "\n".join(cell.source for cell in notebooks.read(LESSONS[lesson]).cells)


def assert_sections_exist(lesson, reference):
    text = text_of(lesson).replace("$", "")
    titles = dict(re.findall(r"^## (\d)\. (.*)", text, re.MULTILINE))
    for number, rest in re.findall(r"§(\d) ([^§]*)", reference):
        assert rest.startswith(titles[number]), (lesson, number)


def move(lab, settings):
    controls = {control.description.strip(): control for control in lab.controls.values()}
    for setting in settings.split("; "):
        name, label = setting.split(" = ")
        controls[name].label = label


def test_every_test_that_the_syllabus_names_exists():
    sources = "\n".join(path.read_text("utf-8") for path in Path(__file__).parents[1].rglob("*.py"))
    named = set(re.findall(r"\btest_\w+", SYLLABUS))
    assert named and not named - set(re.findall(r"^def (test_\w+)", sources, re.MULTILINE))


@pytest.mark.pristine
def test_every_section_and_result_that_the_syllabus_names_exists():
    references = re.findall(r"(\d\d) (§[^|;]*)", SYLLABUS)
    assert references
    for lesson, reference in references:
        assert_sections_exist(lesson, reference)
        for result in re.findall(r"\w+ \d+\.\d+", reference):
            assert f"> **{result}" in text_of(lesson)


@pytest.mark.pristine
@pytest.mark.parametrize("lesson", LESSONS)
def test_the_guide_covers_each_lessons_sections_and_labs(lesson):
    text, plan = text_of(lesson), PLANS[lesson]
    sections = "".join(re.findall(r"^\| \d+–\d+ \| (§[^|]*)", plan, re.MULTILINE))
    assert_sections_exist(lesson, sections)
    assert set(re.findall(r"§(\d)", sections)) == set(re.findall(r"\n## (\d)\. ", text))
    labs = [lab for number, lab in LAB_ROWS if number == lesson]
    assert labs == re.findall(r"labs\.(\w+_lab)\(", text)


@pytest.mark.parametrize("page", ["routes", *LESSONS])
def test_every_plan_fills_75_minutes(page):
    text = GUIDE if page == "routes" else PLANS[page]
    tables = re.findall(r"^\| Minutes .*?\n\n", text, re.MULTILINE | re.DOTALL)
    assert tables
    for table in tables:
        starts, ends = zip(*re.findall(r"^\| (\d+)–(\d+) ", table, re.MULTILINE), strict=True)
        assert (*starts, "75") == ("0", *ends), table


@pytest.mark.slow
@pytest.mark.parametrize(("lesson", "name"), LAB_ROWS)
def test_the_guides_moves_meet_the_goal_where_ticked_and_give_the_quoted_captions(lesson, name):
    (module,) = re.findall(r"from course_lib.labs import (\w+) as labs", text_of(lesson))
    lab, row = getattr(import_module(f"course_lib.labs.{module}"), name)(), LAB_ROWS[lesson, name]
    assert "` ✓" in row
    for settings, tick, quotation in re.findall(r"`(.+?)`( ✓)?|“(.+?)”", row):
        if settings:
            move(lab, settings)
            assert bool(lab.reading.solved) == bool(tick), settings
        else:
            assert quotation in lab.reading.caption
