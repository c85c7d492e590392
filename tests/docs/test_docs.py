"""The form of the manual: its links, the length of its pages, and its commands."""

import re

import pytest

from course_lib.classroom.material import MATERIAL

README = MATERIAL / "README.md"
PAGES = {page: page.read_text("utf-8") for page in [README, *sorted(MATERIAL.glob("docs/**/*.md"))]}


def prose(page):
    return re.sub(r"```.*?```", "", PAGES[page], flags=re.DOTALL)


def links(page):
    """The file and the heading that each relative link leads to."""
    found = re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", list(filter(links, PAGES)), ids=lambda page: page.name)
def test_relative_links_lead_to_a_file_and_its_heading(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), target


def test_the_readme_lists_every_page_and_the_teaching_guide_every_plan():
    plans = {page for page in PAGES if page.parent.name == "plans"}
    assert plans <= {target for target, _ in links(MATERIAL / "docs/lecturers/teaching.md")}
    assert PAGES.keys() - plans - {target for target, _ in links(README)} == {README}


def test_no_page_is_much_over_200_lines():
    assert [page.name for page, text in PAGES.items() if text.count("\n") > 220] == []


def test_the_layout_names_every_part_of_the_package_and_of_the_tests():
    text = "".join(PAGES[MATERIAL / f"docs/contributing/{n}.md"] for n in ("contributing", "tests"))
    parents = ["course_lib", "course_lib/classroom", "course_lib/homework", "tests"]
    folders = {path.parent.name for name in parents for path in MATERIAL.glob(f"{name}/*/*.py")}
    assert {"optimize", "grading", "judges", "claims"} <= folders
    assert [name for name in folders if f"`{name}/`" not in text] == []


def test_a_command_that_needs_the_tools_for_development_asks_for_them():
    tools = r"uv run ([^`&\n]*?)(?:pytest|ruff|mypy|lint-imports|python -m tools)"
    options = [found for text in PAGES.values() for found in re.findall(tools, text)]
    assert set(options) == {"--group dev "}


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^python3 .* pytest$", PAGES[README], re.MULTILINE)
    assert command in (MATERIAL / ".ci" / "run").read_text("utf-8")
