"""Finding and reading submissions, without running them."""

import json
import random
import zipfile
from io import BytesIO

import pytest

from course_lib.classroom import submission
from course_lib.classroom.authoring import master
from course_lib.classroom.grading import uploads
from course_lib.classroom.grading.spreadsheet import as_csv
from course_lib.classroom.outline import has_tag, sections
from course_lib.homework.written import INSTRUCTION
from tests.classroom.submissions import SETUP, notebook, saved

PROMPT = f"*{INSTRUCTION}*"
MASTER = master.load("01").notebook
BLANK = [(c.cell_type, c.source) for c in MASTER.cells if not has_tag(c, "solution")]


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def students_in(source):
    with uploads.opened(source) as export:
        return [export.accounts[upload.file].name for upload in export.uploads]


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["ngzoe_12_345_01 (1).ipynb", "liwei_LATE_13_346_a_b-1.ipynb"], ["liwei", "ngzoe"]),
        (["ngzoe_12_345_a.ipynb", "ngzoe_12_346_a.pdf", "li_13_347_a.pdf"], ["li", "ngzoe"]),
        (["_12_345_作业.ipynb", "_12_346_a.pdf"], [""]),
        (["Zoë Ng_77_assignsubmission_file_/a.ipynb"], ["Zoë Ng"]),
        (["all/Wei Li_78_assignsubmission_file_a.IPYNB"], ["Wei Li"]),
        (["all/ann/01.ipynb", "all/ann/plot.png", "all/bo/01.ipynb"], ["ann", "bo"]),
        (["all/ann.ipynb", "all/bo.ipynb.txt", "all/cy.pdf", "all/ann.pdf"], ["ann", "bo", "cy"]),
        (["hw_01_2027_ann.ipynb", "bo-checkpoint.ipynb"], ["bo", "hw_01_2027_ann"]),
    ],
)
def test_exports_name_their_students_and_litter_is_ignored(tmp_path, names, students, as_zip):
    litter = ["__MACOSX/._a.ipynb", "x/.ipynb_checkpoints/a-checkpoint.ipynb", ".DS_Store"]
    files = dict.fromkeys([*names, *litter], b"{}")
    saved(tmp_path, {"export.zip": zipped(files)} if as_zip else files)
    assert students_in(tmp_path / "export.zip" if as_zip else tmp_path) == students


@pytest.mark.parametrize(
    "files",
    [
        {"ann_1_2_work.zip": {"w/a.ipynb": b"mine", "w/h.py": b"h", "w/b.png": b"", "x.py": b""}},
        {"ann.zip": {"a.ipynb": b"mine", "h.py": b"h", "../up.py": b""}, "bo.py": b""},
        {"ann_1_2_a.ipynb": b"mine", "ann_1_3_h-1.py": b"h", "bo_4_5_other.py": b""},
        {"A_1_assignsubmission_file/a.ipynb": b"mine", "A_1_assignsubmission_file/h.py": b"h"},
        {"A_1_assignsubmission_file_a.ipynb": b"mine", "A_1_assignsubmission_file_h.py": b"h"},
        {"ann/a.ipynb": b"mine", "ann/h.py": b"h", "bo/other.py": b""},
        {"a.ipynb": b"mine", "h.py": b"h"},
    ],
)
def test_a_notebook_comes_with_its_own_students_modules(tmp_path, files):
    saved(tmp_path, {k: zipped(v) if isinstance(v, dict) else v for k, v in files.items()})
    with uploads.opened(tmp_path) as export:
        (mine,) = [upload for upload in export.uploads if upload.file.endswith(".ipynb")]
        assert (mine.read(), export.beside(mine)) == (b"mine", {"h.py": b"h"})


def test_files_cannot_expand_without_limit_or_lead_elsewhere(tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "LARGEST_NOTEBOOK", 10_000)
    files = {
        "bomb.zip": zipped({"a.ipynb": bytes(10_001)}),
        "broken.zip": b"PK",
        "bzip.zip": zipped({"a.ipynb": b"{}"}, zipfile.ZIP_BZIP2),
        "deep.zip": zipped({"again.zip": zipped({"a.ipynb": b"{}"})}),
    }
    inbox = saved(tmp_path / "inbox", files)
    (inbox / "link.ipynb").symlink_to(saved(tmp_path, {"key.ipynb": b"{}"}) / "key.ipynb")
    causes = ["expands", "cannot be used", "unusual", "0 notebooks", "outside"]
    with uploads.opened(inbox) as export:
        for upload, cause in zip(export.uploads, causes, strict=True):
            with pytest.raises(ValueError, match=cause):
                upload.read()
    with uploads.opened(inbox / "bomb.zip") as export, pytest.raises(ValueError, match="expands"):
        export.uploads[0].read()
    monkeypatch.setattr(uploads, "MOST_BYTES", 10_000)
    with pytest.raises(ValueError, match="Grade it in parts"):
        students_in(inbox / "bomb.zip")


def test_damaged_notebooks_are_read_or_refused_and_never_crash():
    rng, whole = random.Random(0), json.loads(notebook(SETUP, ("markdown", "text")))
    for _ in range(300):
        book = json.loads(json.dumps(whole))
        target = rng.choice([book, *book["cells"]])
        target[rng.choice(list(target))] = rng.choice([None, 3, "x", [], [1], {}, [{}], ["Sheet("]])
        try:
            work = submission.parse(json.dumps(book).encode())
        except ValueError as refusal:
            assert str(refusal).startswith("it is")
        else:
            assert len(work.setups()) <= 1 and set(work.written(sections(MASTER))) == {5, 10}


def test_a_reformatted_setup_is_read_and_a_commented_one_is_not():
    cell = """# Sheet("02", globals())
sheet = Sheet(
    "01", globals(),
    student="A (1)", variant="ab",
)"""
    assert submission.parse(notebook(cell)).setups() == [("01", "A (1)", "ab", None)]


def edited(change):
    """Exercise 5's answer cell replaced by the cells that `change` makes of its text."""
    (place,) = [i for i, (_, source) in enumerate(BLANK) if "answer to exercise 5" in source]
    cells = [c if isinstance(c, tuple) else ("markdown", c) for c in change(BLANK[place][1])]
    return [*BLANK[:place], *cells, *BLANK[place + 1 :]]


@pytest.mark.parametrize(
    ("cells", "answer"),
    [
        (BLANK, ""),
        (edited(lambda text: [text.replace(PROMPT, "Mine.")]), "Mine."),
        (edited(lambda text: [text.replace(PROMPT, "Mine.")] * 2), "Mine."),
        (edited(lambda text: [text.replace("\n\n", " Mine.\r\n")]), "Mine."),
        (edited(lambda text: ["Mine."]), "Mine."),
        (edited(lambda text: [text, "### My idea", ("code", "1 + 1")]), "### My idea\n\n1 + 1"),
        ([*edited(lambda text: []), ("raw", "Your answer to exercise 5: Mine.")], "Mine."),
        (BLANK[::-1], ""),
        (
            edited(lambda text: [text, f"![](data:image/png;base64,{'A+/' * 30_000}=) So."]),
            "![](a picture, which is in the notebook) So.",
        ),
    ],
)
def test_written_answers_are_found_by_their_visible_marker(cells, answer):
    assert submission.parse(notebook(*cells)).written(sections(MASTER)) == {5: answer, 10: ""}


def test_no_cell_of_a_table_is_a_formula():
    table = as_csv([["=1+1", " @x", "a;-2", "\t+1", "Jean-Luc", -3]])
    assert table == b"'=1+1,' @x,a;'-2,' +1,Jean-Luc,-3\r\n"
