import csv
import io
import random
from pathlib import Path

import pytest

from course_lib.classroom.assigning.roster import read_roster
from tests.classroom.submissions import course

LISTS = Path(__file__).parent / "class_lists"
PLAIN = ["Zoë Ng", "Li, Wei"]
WITH_IDS = ["Zoë Ng (007)", "Wei Li (12)"]


@pytest.fixture
def read(tmp_path):
    def read(text, column="", name="list.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_roster(tmp_path / name, column)

    return read


def labels(roster):
    return list(roster.students)


def label(name, identifier=""):
    return f"{name} ({identifier})" if identifier else name


@pytest.mark.parametrize(
    ("name", "students", "skipped"),
    [
        ("canvas_policy_row.csv", [("Lovelace, Ada", "101"), ("Turing, Alan", "102")], [2, 3, 6]),
        ("canvas_split_names.csv", [("Ada Lovelace", "101"), ("Alan Turing", "102")], [2, 3, 6]),
        ("german_excel.csv", [("Ada Lovelace", "1"), ("Alan Turing", "2")], []),
        (
            "german_moodle.csv",
            [("Ada Lovelace", "a@example.org"), ("Alan Turing", "b@example.org")],
            [],
        ),
        (
            "surname_last.txt",
            [("Ng, Zoë",), ("Li, Wei",), ("Last, James",), ("Okafor, Ada",), ("Smith, Jo",)],
            [],
        ),
        ("unknown_heading.csv", [("Ada Lovelace",), ("Alan Turing",)], []),
    ],
)
def test_exports_are_read(name, students, skipped):
    roster = read_roster(LISTS / name)
    assert labels(roster) == [label(*student) for student in students]
    assert [row.line for row in roster.skipped] == skipped


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("total_row.csv", r"line 4 .*'Total,2'.* Delete it"),
        ("unquoted_commas.csv", r"line 2 .*'Lovelace, Ada'.* double quotes"),
    ],
)
def test_ambiguous_files_are_refused(name, words):
    with pytest.raises(ValueError, match=words):
        read_roster(LISTS / name)


@pytest.mark.parametrize(
    ("text", "encoding", "students"),
    [
        ("Zoë Ng\nLi, Wei\n", "utf-8", PLAIN),
        ("\r\n Zoe\u0308\u00a0Ng \r\n\r\nLi, Wei", "utf-8-sig", PLAIN),
        ('Name\nZoë Ng\n"Li, Wei"', "utf-16", PLAIN),
        ("Class of 2027\n\nStudent ID;Full name;\n007;Zoë Ng;\n;;\n12;Wei Li;", "utf-8", WITH_IDS),
        ("sep=,\nFirst name,Surname,ID number\nZoë,Ng,007\nWei,Li,12", "utf-8", WITH_IDS),
        ("name\tid\rZoë Ng\t007\rWei Li\t12.0", "utf-8", WITH_IDS),
        (
            'Name,ID,Notes\n"Zoë Ng" ,007,"Late, ill,\nand, so, excused"\nWei Li,12',
            "utf-8",
            WITH_IDS,
        ),
        ("Name,ID,Notes\nZoë Ng,007,muted\nWei Li,12,Test Student", "utf-8", WITH_IDS),
        ("Surname,First name(s)\nNg,Zoë", "utf-8", ["Zoë Ng"]),
        ("Name, Group\nAnn, A\nBo, B", "utf-8", ["Ann", "Bo"]),
        ("Name,Role,Via\nAnn,Student,email\nBo,Student,email", "utf-8", ["Ann", "Bo"]),
        ("Last, Jo\nFirst, Al", "utf-8", ["Last, Jo", "First, Al"]),
        ("Name,ID,Email,Email\nAnn,1,a@x.org,b@x.org", "utf-8", ["Ann (1)"]),
        ("HW,ID,Student,Section\nLater,,\n9,,Points Possible\n,1,Ann", "utf-8", ["Ann (1)"]),
        ("李伟\nA Ng\nB Li", "utf-8", ["李伟", "A Ng", "B Li"]),
        ("Name;\nAnn;\nBo;", "utf-8", ["Ann", "Bo"]),
        ("Student 0\nStudent 1", "utf-8", ["Student 0", "Student 1"]),
        ("Name;Matrikelnummer\nZoë Ng;7", "utf-8", ["Zoë Ng"]),
        ("Name,Surname\nLisa,Li\nWei Li,Li", "utf-8", ["Lisa Li", "Wei Li"]),
        ("Identifier,Grade\nParticipant 7,", "utf-8", ["Participant 7"]),
    ],
)
def test_lists_as_people_save_them(read, text, encoding, students):
    assert labels(read(text, encoding=encoding)) == students


@pytest.mark.parametrize(
    ("text", "line", "remedy", "fixed", "students"),
    [
        ("Name,ID\nAnn,1\nTotal,1", 3, "Delete it", "Name,ID\nAnn,1", ["Ann (1)"]),
        ("ID,Name\n1,Ann\nTotal,1", 3, "Delete it", "ID,Name\n1,Ann", ["Ann (1)"]),
        ("Name,ID\nAnn,1\nTotal enrolled,7", 3, "Delete it", "Name,ID\nAnn,1", ["Ann (1)"]),
        ("Name,ID\nAnn,1\nAnn Lee,1", 3, "Remove one", "Name,ID\nAnn,1", ["Ann (1)"]),
        ("Ann\t1", 1, "Add one", "Name\tID\nAnn\t1", ["Ann (1)"]),
        ("Ann,Student\nBo,Student", 2, "no heading", "Name,X\nAnn,Student", ["Ann"]),
        ("Ann\nSum", 2, "full name", "Ann\nSum Wai", ["Ann", "Sum Wai"]),
        ("Class list\nAnn\nBo", 1, "Delete it", "Ann\nBo", ["Ann", "Bo"]),
        ("Jo List\nBo", 1, '"Name" above', "Name\nJo List\nBo", ["Jo List", "Bo"]),
        ("Ann,1\nName,ID\nBo,2", 1, "Move", "Name,ID\nAnn,1\nBo,2", ["Ann (1)", "Bo (2)"]),
        ("Student\nAnn\nStudent", 3, "Delete it", "Student\nAnn", ["Ann"]),
        ("Name,ID\nAnn,1\nID,Name\n2,Bo", 3, "a heading", "Name,ID\nAnn,1", ["Ann (1)"]),
        ("Name,ID\nLi, Wei,1", 2, "double quotes", 'Name,ID\n"Li, Wei",1', ["Li, Wei (1)"]),
        ("Name,ID,X\nLi, Wei,1,", 2, "double quotes", 'Name,ID,X\n"Li, Wei",1,', ["Li, Wei (1)"]),
        ("Name,ID\nAnn,1,x", 2, "a heading", "Name,ID,Notes\nAnn,1,x", ["Ann (1)"]),
        ("Name,ID\nAnn;1", 2, "one separator", "Name,ID\nAnn,1", ["Ann (1)"]),
        ("Ann;1", 1, "Add one", "Name;ID\nAnn;1", ["Ann (1)"]),
        ("Name,ID\nAnn,1E+11", 2, "in full", "Name,ID\nAnn,100000000007", ["Ann (100000000007)"]),
        ('"Ann\nBo"\nCy', 1, "usable name", "Ann\nBo\nCy", ["Ann", "Bo", "Cy"]),
        ('Name,X\nAnn,"a\nBo', 2, "Close", 'Name,X\nAnn,"a"\nBo', ["Ann", "Bo"]),
        ('Name,X\nAnn,"a\n"Bo"', 2, "Close", 'Name,X\nAnn,"a"\n"Bo"', ["Ann", "Bo"]),
    ],
)
def test_a_refusal_names_the_line_and_a_remedy_that_works(
    read, text, line, remedy, fixed, students
):
    with pytest.raises(ValueError, match=f"line {line} .*{remedy}") as refusal:
        read(text)
    assert repr(text.splitlines()[line - 1]) in str(refusal.value)
    assert labels(read(fixed)) == students


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "lists 0 students"),
        (b"Ann\nBo\nAnn", "repeats line 1"),
        ("Zoë".encode("cp1252"), "CSV UTF-8"),
        (b"Nom;Groupe\nAnn;1", "--column"),
        (b"Ann,Ng\nBo,Li", "several columns"),
        (b"name,group\nAnn,1\n,2", "line 3"),
        (b"x" * 300, "no usable name"),
        pytest.param(b'Ann\n"' + b"Bo\n" * 50_000, "line 2", id="a long open quote"),
    ],
)
def test_a_bad_list_is_named_and_nothing_is_written(tmp_path, content, words):
    (tmp_path / "list.csv").write_bytes(content)
    result = course("assign", "01", "--students", tmp_path / "list.csv", "--out", tmp_path / "out")
    assert result.exit_code == 1 and words in result.output and not (tmp_path / "out").exists()


def test_a_column_can_be_named(read):
    assert labels(read("Groupe;Nom\n1;Ann\n1;Bo", "nom")) == ["Ann", "Bo"]
    assert labels(read("Name, Town\nAnn, Leeds", "Name")) == ["Ann"]
    with pytest.raises(ValueError, match="no column headed 'nom'"):
        read("Name\nAnn", "nom")
    canvas = LISTS / "canvas_split_names.csv"
    assert labels(read_roster(canvas, "SIS Login ID")) == ["ada", "alan"]
    assert labels(read_roster(canvas, "id")) == ["101", "102"]


def test_assign_reports_every_row_that_it_skips(tmp_path):
    lines = ["Maths", "Student,ID,Section", ",,Hidden", "Points Possible,,9", "Ann,1", "# late"]
    lines += ["Student,ID,Section", "Bo,2", "Test Student,3", "Group A"]
    (tmp_path / "list.csv").write_text("\n".join(lines))
    result = course("assign", "01", "--students", tmp_path / "list.csv", "--out", tmp_path / "out")
    assert result.output.splitlines()[:-1] == [
        *(f"Skipped line {n} ({lines[n - 1]!r}), which is no student." for n in (1, 3, 4, 6, 7, 9)),
        "Line 10 ('Group A') has no identifier, and was read as a student.",
        "The list has 3 students, from Ann (1) to Group A.",
    ]


GIVEN = ["Ada", "Zoë", "Mary Ann", "Jean-Luc", "伟", 'Jo "JJ"', "Li", "Mark", "Test", "Sum"]
FAMILY = ["Ng", "O'Neil", "van der Berg", "李", "Lisowski", "King, Jr.", "Last", "First"]
FAMILY += ["Login", "Total", "Muted", "List", "Id"]
# A heading, a row, and the name and identifier that the row stands for.
TABLES = [
    ("Student|ID|SIS Login ID|Section|HW (5)", "{f}, {g}|{n}|u{n}|A|", "{f}, {g}", "{n}"),
    ("LastName|FirstName|ID|SIS Login ID|Section|HW (5)", "{f}|{g}|{n}|u{n}|A|", "{g} {f}", "{n}"),
    ("First name|Last name|Email address|Groups", "{g}|{f}|{n}@x.org|", "{g} {f}", "{n}@x.org"),
    (
        "Identifier|Full name|Status|Grade|Feedback comments",
        "Participant {n}|{g} {f}|Submitted||Good,\nbut late",
        "{g} {f}",
        "Participant {n}",
    ),
    ("Vorname|Nachname|ID-Nummer|E-Mail-Adresse", "{g}|{f}|{n}|{n}@x.org", "{g} {f}", "{n}"),
    ("ID|Vollständiger Name|Status", "Teilnehmer/in{n}|{g} {f}|", "{g} {f}", "Teilnehmer/in{n}"),
    ("Name|Vorname|Matrikelnummer", "{f}|{g}|{n}", "{g} {f}", "{n}"),
    ("Name", "{f}, {g}", "{f}, {g}", ""),
]


def random_list(rng):
    """Its text, its students, and whether it is so plain that it must be read."""
    names = rng.sample([(g, f) for g in GIVEN for f in FAMILY], rng.randint(1, 12))
    people = [{"g": g, "f": f, "n": 100 + n} for n, (g, f) in enumerate(names)]
    if rng.random() < 0.3:
        form = rng.choice(["{g} {f}", "{f}, {g}"])
        lines = [form.format(**person) for person in people]
        ordinary = names[0][1] in FAMILY[:5] and "Mark" not in lines[0] and form == "{g} {f}"
        return "\n".join(lines), lines, ordinary

    heading, cells, name, identifier = rng.choice(TABLES)
    students = [label(name.format(**person), identifier.format(**person)) for person in people]
    rows = [cells.format(**person).split("|") for person in people]
    width = heading.count("|") + 1
    if "Section" in heading:
        policy = [""] * (width - 1) + [rng.choice(["Muted", "Manual Posting (hidden)", "Later"])]
        points = ["    Points Possible"] + [""] * (width - 2) + ["10"]
        tester = cells.format(g="Test", f="Student", n=9).split("|")
        rows = [*rng.choice([[], [policy]]), *rng.choice([[], [points]]), *rows, tester]
    rows = [*rng.choice([[], [["Class of 2027"], []]]), heading.split("|"), *rows]
    fault = rng.choice([None, None, None, "total", "no quotes", "open quote"])
    if fault == "total":
        rows.append(["Total", str(len(people))][:width])
    delimiter = rng.choice(",;\t") if width > 1 else ","
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(file := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows(rows)
    text = file.getvalue()
    if fault == "no quotes":
        text = "\n".join(delimiter.join(row).replace("\n", " ") for row in rows)
    if fault == "open quote":
        lines = text.split("\r\n")
        place = rng.randrange(len(lines) - 1)
        lines[place] = "".join(lines[place].rsplit('"', 1))
        text = "\n".join(lines)
    return text, students, fault is None


@pytest.mark.parametrize("seed", range(4))
def test_a_random_class_is_read_exactly_or_refused(read, seed):
    rng = random.Random(seed)
    for _ in range(250):
        text, students, plain = random_list(rng)
        try:
            roster = read(text, encoding=rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
        except ValueError as refusal:
            assert not plain and ", line " in str(refusal), text
        else:
            assert labels(roster) == students, text


def test_two_groups_side_by_side_are_refused_and_a_preview_user_is_skipped(read):
    with pytest.raises(ValueError, match="one student on each line"):
        read("Name,ID,,Name,ID\nAnn,1,,Bo,2\n")
    roster = read("Last Name,First Name,Username\nLee,Ann,al\nKim_PreviewUser,Bo,bk_previewuser\n")
    assert (list(roster.students), len(roster.skipped)) == (["Ann Lee (al)"], 1)
