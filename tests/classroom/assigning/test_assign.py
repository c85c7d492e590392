import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from course_lib.classroom import submission
from course_lib.classroom.assigning.assign import issued, personal_copy
from course_lib.classroom.authoring import master
from course_lib.classroom.outline import has_tag, sections
from course_lib.homework import Sheet
from course_lib.homework.catalogue import bundled
from course_lib.homework.exercise import Number
from tests.classroom.submissions import course, graded, page, saved

PLAIN = ["Zoë Ng", "Li, Wei"]


def assigned(tmp_path, names, *options, sheet="01"):
    (tmp_path / "class.txt").write_text("\n".join(names), "utf-8")
    out = tmp_path / "out"
    result = course("assign", sheet, "--students", tmp_path / "class.txt", "--out", out, *options)
    assert result.exit_code == 0, result.output
    return {path.name: path.read_bytes() for path in sorted(out.iterdir())}


def test_variants_are_seeded_and_a_late_student_changes_nobody_elses(tmp_path):
    first = assigned(tmp_path, ["Ann", "Bo"])
    edited = next(iter(first))
    saved(tmp_path / "out", {edited: b"my work"})
    second = assigned(tmp_path, ["Cy", "Bo", "Ann"])
    assert len(second) == 3 and (first | {edited: b"my work"}).items() < second.items()
    assert len(assigned(tmp_path, ["Ann", "Bo"], "--seed", 1)) == 5


def test_a_name_stays_text_and_its_file_stays_in_the_folder(tmp_path):
    names = ["../../up", 'O\'Neil "Jo" (x)', "') + exit() #", "a\\1 \\g<0>", "李伟", "ann", "Ann"]
    files = assigned(tmp_path, names)
    assert len({name.lower() for name in files}) == len(names)
    assert sorted(issued(master.load("01"), tmp_path / "out").values()) == sorted(names)
    assert {path.name for path in tmp_path.iterdir()} == {"class.txt", "out"}


@pytest.mark.parametrize("number", bundled(), ids="sheet{}".format)
def test_a_copy_is_valid_and_states_its_own_numbers_without_any_solution(number):
    sheet = master.load(number)
    copy, variants = personal_copy(sheet, "Ann", "abc"), sheet.variant("abc")
    nbformat.validate(copy)
    text = "\n".join(cell.source for cell in copy.cells)
    secret = [c for c in sheet.notebook.cells if has_tag(c, "solution") or has_tag(c, "reveal")]
    assert not [cell.source for cell in secret if cell.source in text]
    assert not any(submission.of(copy).written(sections(sheet.notebook)).values())
    assert not any(cell.get("outputs") for cell in copy.cells)
    for original, section in zip(sections(sheet.notebook), sections(copy), strict=True):
        shown = "\n".join(cell.source for cell in original.cells if cell not in secret)
        for name in [name for name in section.checks if isinstance(variants[name], Number)]:
            pieces = (n.wording(n.setting) for n in (sheet.exercises[name], variants[name]))
            stated = [new for old, new in zip(*pieces, strict=True) if old in shown]
            assert stated and all(piece in section.text for piece in stated)


def test_local_checks_of_a_variant_see_only_the_form_of_a_number():
    right = master.load("01").variant("abc")["slope"].right
    replies = [
        repr(Sheet("01", {"slope": answer}, variant="abc").check("slope"))
        for answer in (right, -right, -8, "8", ...)
    ]
    assert len(set(replies[:3])) == 1 and replies[0].startswith("Recorded")
    assert "one number" in replies[3] and replies[4].startswith("Not attempted")
    assert (
        Sheet("01", {"huber_gradient": max}, variant="abc").verdict("huber_gradient")[0]
        == "Not yet"
    )


def test_an_untagged_solution_is_never_handed_out(quiz):
    quiz.write_text(quiz.read_text().replace("What is its area?", "**Solution.** 961"))
    with pytest.raises(ValueError, match="not tagged"):
        personal_copy(master.load(str(quiz)), "Ann", "abc")


def test_a_sheet_whose_numbers_changed_after_it_was_assigned_is_refused(tmp_path, quiz):
    assigned(tmp_path, ["Ann", "Bo"], sheet=quiz)
    quiz.write_text(quiz.read_text().replace("What is its area?", "Find its area."))
    assert len(issued(master.load(str(quiz)), tmp_path / "out")) == 2
    checks = quiz.with_suffix(".py")
    checks.write_text(checks.read_text().replace("range(31, 99)", "range(31, 200)"))
    with pytest.raises(ValueError, match="square has changed since"):
        issued(master.load(str(quiz)), tmp_path / "out")


@pytest.mark.parametrize("number", bundled(), ids="sheet{}".format)
def test_the_copies_of_an_unchanged_sheet_are_accepted(tmp_path, number):
    assigned(tmp_path, PLAIN, sheet=number)
    assert set(issued(master.load(number), tmp_path / "out").values()) == set(PLAIN)


def test_a_written_exercise_is_never_overlooked(quiz):
    given = nbformat.read(quiz, 4).cells

    def headed(heading):
        added = map(nbformat.v4.new_markdown_cell, [heading, "**Your answer to exercise 3:**"])
        nbformat.write(nbformat.v4.new_notebook(cells=[*given, *added]), quiz)
        return sections(master.load(str(quiz)).notebook)[-1]

    assert headed("### 3. Why (written, 4 points) ").written
    with pytest.raises(ValueError, match="exercise 3, which needs a heading"):
        headed("## Question 3")


def test_a_private_sheet_is_assigned_checked_and_graded_with_the_same_commands(tmp_path, quiz):
    ann, bo, cy, _ = assigned(tmp_path, ["Ann", "Bo", "Cy", "Di"], sheet=quiz).values()

    def answered(content, area):
        side = int(re.search(rb"side (\d+)", content)[1])
        content = content.replace(b"raise NotImplementedError", b"return function(function(x))")
        return content.replace(b"square = ...", b"square = %d" % area(side))

    stripped = re.sub(rb"variant.{0,2}\w{10}.", b"variant=''", answered(cy, lambda side: 961))
    assert submission.parse(stripped).setups()[0].variant == ""
    files = {
        "ann_1_1_a.ipynb": answered(ann, lambda side: side**2),
        "bo_2_2_a.ipynb": answered(bo, lambda side: 4 * side),
        "cy_3_3_a.ipynb": stripped,
        "di_4_4_a.ipynb": answered(ann, lambda side: side**2),
    }
    inbox = saved(tmp_path / "inbox", files)
    assert "square: recorded" in course("check", inbox / "bo_2_2_a.ipynb").output
    assert "Score: 5 of 5" in course("check", quiz).output

    rows = graded(inbox, "--no-sandbox", sheet=quiz).values()
    assert [row["score"] for row in rows] == ["5", "3", "5", "5"]
    assert ["same variant" in row["notes"] for row in rows] == [True, False, False, True]
    area = int(re.search(rb"side (\d+)", bo)[1]) ** 2
    assert f"your numbers is {area}." in page(inbox, [*rows][1]["feedback"])
    assert "published numbers" in [*rows][2]["notes"] and [*rows][3]["assigned_to"] == "Ann"
    rows = graded(inbox, "--no-sandbox", "--assigned", tmp_path / "out", sheet=quiz)
    assert rows["cy_3_3_a.ipynb"]["status"].startswith("wrong variant")
    assert rows["cy_3_3_a.ipynb"]["score"] == ""
    assert "perimeter" in page(inbox, "summary.html")


def test_any_name_can_be_printed_to_a_windows_stream(tmp_path):
    (tmp_path / "class.txt").write_text("Łukasz", "utf-8")
    command = [Path(sys.executable).with_name("course"), "assign", "01", "--students", "class.txt"]
    done = subprocess.run(
        [*command, "--out", "李"],
        cwd=tmp_path,
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert done.returncode == 0 and rb"from \u0141ukasz" in done.stdout
