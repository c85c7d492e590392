"""Each student's sheet against its master. nbval holds the stored outputs to a fresh run."""

import re
from copy import deepcopy

import pytest

from course_lib.classroom import notebooks
from course_lib.classroom.assigning.assign import personal_copy
from course_lib.classroom.authoring.master import load
from course_lib.classroom.authoring.rebuild import is_untouched, student_copy
from course_lib.classroom.material import MATERIAL
from course_lib.classroom.outline import has_tag, reword, sections
from course_lib.homework import written
from course_lib.homework.catalogue import bundled, exercises_of
from course_lib.homework.exercise import Code, Number

pytestmark = pytest.mark.pristine

MASTERS = MATERIAL / "exercises" / "solutions"
NUMBERS = sorted({*bundled(), *(path.name[:2] for path in MASTERS.glob("*.ipynb"))})


@pytest.fixture(params=NUMBERS, ids="sheet{}".format)
def number(request):
    return request.param


@pytest.fixture
def master(number):
    (path,) = MASTERS.glob(f"{number}_*.ipynb")
    return notebooks.read(path)


@pytest.fixture
def sheet(number):
    (path,) = MASTERS.parent.glob(f"{number}_*.ipynb")
    return notebooks.read(path)


@pytest.fixture
def exercises(number):
    return exercises_of(number)


def sources(notebook):
    return [cell.source for cell in notebook.cells]


def printed(cell):
    outputs = cell.get("outputs", [])
    return "".join(output.get("text") or output.data["text/plain"] for output in outputs)


def test_the_sheet_has_not_drifted_from_its_master(number, master, sheet):
    (path,) = MASTERS.glob(f"{number}_*.ipynb")
    assert sources(sheet) == sources(student_copy(master, path.name)) and is_untouched(sheet)


def test_the_sheet_is_told_from_its_solutions_and_links_to_them(number, master, sheet):
    front = sheet.cells[0].source
    assert front.startswith(f"# Sheet {number} ")
    assert master.cells[0].source.startswith(f"# Solutions to sheet {number} ")
    assert f"](../notebooks/{number}_" in front and f"](solutions/{number}_solutions_" in front
    assert "](" not in personal_copy(load(number), "Ann", "abc").cells[0].source


def test_the_sheet_is_stored_unrun(sheet):
    code = [cell for cell in sheet.cells if cell.cell_type == "code"]
    assert code and not any(cell.outputs or cell.execution_count for cell in code)


def test_the_master_scores_everything_and_the_sheet_nothing(master, sheet, exercises):
    notebooks.execute(sheet, MASTERS.parent, allow_errors=True)
    assert not [o for c in sheet.cells for o in c.get("outputs", []) if o.output_type == "error"]
    total = sum(exercise.points for exercise in exercises.values())
    full, empty = (printed(book.cells[-1]) for book in (master, sheet))
    assert f"Score: {total} of {total} " in full and f"Score: 0 of {total} " in empty
    assert empty.count("not attempted") == len(exercises)
    assert_no_solution_leaks(master, sheet, exercises)


def test_a_written_answer_is_blank_until_something_is_written(sheet):
    asked, text = [part.number for part in sections(sheet) if part.written], sources(sheet)
    assert written.blank(text) == asked
    for number in asked:
        (place,) = [i for i, x in enumerate(text) if f"**Your answer to exercise {number}:" in x]
        others = [other for other in asked if other != number]
        for cells in (
            [text[place].replace(written.INSTRUCTION, "So")],
            [text[place], "So"],
            ["So"],
        ):
            assert written.blank([*text[:place], *cells, *text[place + 1 :]]) == others


def assert_no_solution_leaks(master, sheet, exercises):
    text = "\n".join(sources(sheet))
    assert not re.search(r"\*\*Solution|Marking guide", text)
    assert not [c.source for c in master.cells if has_tag(c, "solution") and c.source in text]
    for cell in sheet.cells:
        if cell.cell_type == "code" and re.search(r"\bsheet\.(check|show)\(", cell.source):
            assert printed(cell).startswith(("Not attempted", "Waiting")), cell.source
        if has_tag(cell, "reveal"):
            assert not cell.outputs, cell.source
    for section in sections(sheet):
        shown = section.text + "".join(map(printed, section.cells))
        for exercise in map(exercises.get, section.checks):
            digits = f"{abs(exercise.right):.10g}" if isinstance(exercise, Number) else ""
            if len(digits.replace(".", "").strip("0")) >= 3:
                assert not re.search(rf"(?<![\d.]){re.escape(digits[:6])}", shown), exercise.name


def test_each_exercise_states_its_points_and_has_hints_and_a_solution(master, exercises):
    parts = sections(master)
    headings = re.findall(r"^### \d.*", "\n".join(sources(master)), re.MULTILINE)
    assert [part.number for part in parts] == list(range(1, len(headings) + 1)), headings
    for part in parts:
        assert 2 <= part.text.count("<summary>Hint") <= 3, part.title
        assert "**Solution.**" in part.text, part.title
        assert len(set(part.checks)) == (not part.written), part.title
        if part.written:
            assert "**Marking guide.**" in part.text, part.title
            marker = f"**Your answer to exercise {part.number}:**\n\n*{written.INSTRUCTION}*"
            assert marker in [cell.source for cell in part.cells], part.title
    checked = [(part.checks[0], part.points) for part in parts if not part.written]
    assert checked == [(name, exercise.points) for name, exercise in exercises.items()]
    totals = [sum(part.points for part in parts if part.written == kind) for kind in (False, True)]
    assert "{} checked points and {} written".format(*totals) in master.cells[0].source


def test_the_sheet_has_every_kind_of_exercise(number, master, exercises):
    parts, text = sections(master), "\n".join(sources(master))
    coding = [exercise for exercise in exercises.values() if isinstance(exercise, Code)]
    assert len(exercises) >= 6 and 4 <= len(coding) < len(exercises)
    assert sum(part.written for part in parts) >= 2
    assert any(exercise.given for exercise in coding), "no bug hunt"
    assert any(part.title.startswith("Predict") for part in parts)
    assert "sheet.show(" in text and f'Sheet("{number}", globals())' in text
    assert number != "13" or "Rubric" in text


def test_the_sheet_climbs_and_its_core_takes_about_two_hours(master):
    text = "\n".join(sources(master))
    core = re.search(r"## Warm-up\n.*## Core\n.*(?=## Stretch\n)", text, re.DOTALL)[0]
    assert 90 <= sum(map(int, re.findall(r"points?, (\d+) minutes\)", core))) <= 150


def test_each_numbers_statement_can_be_rewritten(sheet, exercises):
    for section in sections(sheet):
        for exercise in map(exercises.get, section.checks):
            for code in "abcde" if isinstance(exercise, Number) else "":
                variant, copy = exercise.variant(code), deepcopy(section)
                reword(copy, exercise, variant)
                assert copy.text != section.text
                assert all(piece in copy.text for piece in variant.wording(variant.setting))
