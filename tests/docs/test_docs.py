import re

import pytest

from course_lib.classroom.material import MATERIAL

PAGES = [MATERIAL / "README.md", *sorted((MATERIAL / "docs").rglob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


# Every library page but data.md, whose example needs the downloads, with something that it prints.
PRINTED = {
    "descent": "converged",
    "sgd": "(2, 20, 784)",
    "pac": "68791",
    "stopping": "Model(stopped by fifty_right",
    "simulation": "] [",
}


@pytest.mark.parametrize("page", PRINTED)
def test_the_examples_run_and_print_what_their_comments_say(capsys, page):
    text = (MATERIAL / "docs/library" / f"{page}.md").read_text("utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
    exec(code, {})
    printed = capsys.readouterr().out
    assert PRINTED[page] in printed
    assert set(re.findall(r"^print\(.*  # (.*)", code, re.MULTILINE)) <= set(printed.splitlines())


def test_no_library_page_is_left_out():
    (row,) = re.findall(r"^\| \[Library\].*", PAGES[0].read_text("utf-8"), re.MULTILINE)
    assert set(re.findall(r"docs/library/(\w+)\.md", row)) == {*PRINTED, "data"}


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^python3 .* pytest$", PAGES[0].read_text("utf-8"), re.MULTILINE)
    assert command in (MATERIAL / ".ci" / "run").read_text("utf-8")
