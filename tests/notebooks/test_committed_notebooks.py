"""The standard that every committed notebook meets, read without running it."""

import re

import nbformat
import pytest

from course_lib.classroom import notebooks
from course_lib.classroom.authoring.rebuild import LIVE_WIDGET
from course_lib.classroom.material import MATERIAL, course_notebooks

pytestmark = pytest.mark.pristine

EVERY = pytest.mark.parametrize("path", course_notebooks(), ids=str)
LESSONS = [p for p in course_notebooks() if p.parent.name == "notebooks" and p.name[:2] != "00"]


def cells(path, kind):
    return [cell for cell in notebooks.read(MATERIAL / path).cells if cell.cell_type == kind]


def prose(path):
    return "\n".join(cell.source for cell in cells(path, "markdown"))


def outputs(path):
    return [output for cell in cells(path, "code") for output in cell.outputs]


def questions(path):
    return [c.source for c in cells(path, "markdown") if "question" in c.metadata.get("tags", [])]


@EVERY
def test_it_is_valid_small_and_was_run_in_order_without_a_warning(path):
    nbformat.validate(notebooks.read(MATERIAL / path))
    assert (MATERIAL / path).stat().st_size < 1_000_000
    counts = [cell.execution_count for cell in cells(path, "code")]
    is_sheet = path.parent.name == "exercises"
    assert counts == ([None] * len(counts) if is_sheet else list(range(1, len(counts) + 1)))
    assert not [o for o in outputs(path) if o.output_type == "error" or o.get("name") == "stderr"]


@EVERY
def test_every_figure_is_stored_with_alt_text_and_needs_no_kernel(path):
    for cell in cells(path, "code"):
        formats = [output.data for output in cell.outputs if "data" in output]
        pictures = [data for data in formats if "image/png" in data]
        assert not any(LIVE_WIDGET in data for data in formats)
        assert all(re.search(r'<img [^>]*alt="[^"]{40,}"', data["text/html"]) for data in pictures)
        assert pictures or not re.search(r"^labs\.", cell.source, re.MULTILINE), cell.source


def has_a_question(path):
    return b'"question"' in (MATERIAL / path).read_bytes()  # the tag, without parsing the file


@pytest.mark.parametrize("path", list(filter(has_a_question, course_notebooks())), ids=str)
def test_every_question_has_one_right_choice_and_explains_each(path):
    assert questions(path)
    for question in questions(path):
        replies = re.findall(
            r"</summary>\s+\*\*(Yes|No)\.\*\* (.+?)</details>", question, re.DOTALL
        )
        assert len(replies) == question.count("<details>") >= 3
        assert [verdict for verdict, _ in replies].count("Yes") == 1
        assert all(len(reason) > 40 for verdict, reason in replies if verdict == "No")


@EVERY
def test_links_lead_to_files_of_the_course(path):
    targets = re.findall(r"\]\(([^)#\s]+\.ipynb)", prose(path))
    assert targets
    for target in targets:
        assert (MATERIAL / path.parent / target).is_file()


@pytest.mark.parametrize("path", LESSONS, ids=str)
def test_a_lesson_has_its_parts_and_each_theorem_a_proof_and_a_test(path):
    text = prose(path)
    assert sum(bool(re.search(r"_lab\(", cell.source)) for cell in cells(path, "code")) >= 2
    assert len(questions(path)) >= 3
    assert "## Summary" in text and "## Sources" in text
    assert path.name in prose("notebooks/00_start_here.ipynb")

    (tests,) = (MATERIAL / "tests" / "claims").glob(f"test_{path.name[:2]}_*.py")
    _, *parts = re.split(r"> \*\*(?:Theorem|Lemma|Proposition) (\d+\.\d+)", text)
    assert parts
    for number, up_to_the_next in zip(parts[::2], parts[1::2], strict=True):
        assert "∎" in up_to_the_next, number
        assert re.search(rf"def test_\w*_{number.replace('.', '_')}_", tests.read_text("utf-8"))
