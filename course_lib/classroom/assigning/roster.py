"""Read a class list. Each row is a student, is reported as skipped, or makes it refuse the list."""

import csv
import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from typing import NamedTuple

MOST_STUDENTS = 10_000
LARGEST_LIST = 20_000_000  # bytes
LONGEST_LABEL = 200
DELIMITERS = ",;\t|"
ROWS_SEARCHED = 10  # for the heading
# Headings as `_key` spells them, the preferred ones first. A variant is a hash of the label, so
# another order would change the variants of existing lists.
WHOLE_NAME = [
    *("name", "fullname", "studentname", "student", "names", "students", "studentnames"),
    "vollständigername",
]
FIRST_NAME = ["firstname", "givenname", "forename", "first", "vorname"]
LAST_NAME = ["lastname", "surname", "familyname", "last", "nachname"]
IDENTIFIER = [
    *("studentid", "studentnumber", "idnumber", "id", "sisuserid", "userid"),
    *("username", "login", "email", "emailaddress", "identifier"),
]
GERMAN_IDENTIFIER = ["matrikelnummer", "idnummer", "anmeldename", "emailadresse"]
HEADINGS = {*WHOLE_NAME, *FIRST_NAME, *LAST_NAME, *IDENTIFIER, *GERMAN_IDENTIFIER}
ALSO_SURNAMES = {"first", "last", "id", "login"}  # so "Last, James" is no heading
PLATFORM_ROW = re.compile(
    r"manual posting.*|muted|points possible|student, test|test student|.*_previewuser", re.I
)
COMMENT = re.compile(r"\s*(# |```|sep=.?\s*$)")
TOTAL = re.compile(
    r"\W*((grand )?totals?|sum|count|average|mean|summe|gesamt|anzahl)( students)?[\W\d]*"
    r"|\d+ students|(total|number of|exported|generated) (?-i:[a-z\d]).*",
    re.I,
)
TITLE = re.compile(r"\b(class|list|names?|participants|roster|students|liste|teilnehmer)\b", re.I)


class Row(NamedTuple):
    line: int
    text: str  # as typed
    cells: list[str]

    def __str__(self) -> str:
        return f"{self.line} ({self.text.strip().splitlines()[0][:80]!r})"


class Unclear(ValueError):
    """A row that cannot be read exactly, and the remedy."""

    def __init__(self, row: Row, complaint: str) -> None:
        super().__init__(f"line {row} {complaint}")


@dataclass(frozen=True)
class Roster:
    """Each student as "name (identifier)", or whichever of the two the list has."""

    students: dict[str, Row] = field(default_factory=dict)
    skipped: list[Row] = field(default_factory=list)
    identified: dict[str, Row] = field(default_factory=dict)  # by identifier

    @property
    def unidentified(self) -> list[Row]:
        """Rows with no identifier, where others have one. They may be titles of groups."""
        lines = {row.line for row in self.identified.values()}
        return [row for row in self.students.values() if lines and row.line not in lines]

    def add(self, label: str, name: str, row: Row) -> None:
        if not 0 < len(label) <= LONGEST_LABEL or re.search(r"[\x00-\x1f]", label):
            raise Unclear(row, "has no usable name. Write one, or delete the line.")
        if TOTAL.fullmatch(name or label) or _key(name) in HEADINGS:
            raise Unclear(
                row,
                "looks like a total or a heading. Delete it, or write a full name. If your list "
                "has no heading, add one such as Name,ID.",
            )
        if re.search(r"\dE\+\d", label):
            raise Unclear(row, "has an identifier that a spreadsheet rounded. Write it in full.")
        identifier = label.removeprefix(name).strip(" ()")
        first = self.students.setdefault(label, row)
        if first == row and identifier:  # one that is only a placeholder may repeat
            unique = re.search(r"[1-9@]", identifier)
            first = self.identified.setdefault(identifier if unique else label, row)
        if first != row:
            raise Unclear(
                row,
                f"repeats line {first.line}. Remove one, or give each student an identifier of "
                'their own, in a column headed "ID".',
            )


def read_roster(path: Path, column: str = "") -> Roster:
    """With `column`, a student is whatever stands under that heading."""
    if path.stat().st_size > LARGEST_LIST:
        raise ValueError(f"{path} is over 20 MB, which is too large for a list of students.")
    content = path.read_bytes()
    try:
        text = unicodedata.normalize("NFC", content.decode(json.detect_encoding(content)))
    except UnicodeError as cause:
        raise ValueError(f'{path} cannot be read ({cause}). Save it as "CSV UTF-8".') from None
    lines = list(StringIO(re.sub("[\u200b\ufeff\x1a]", "", text), newline=None))
    try:
        if found := _heading(lines, column):
            roster = _from_table(lines, *found, column)
        elif column:
            raise ValueError(f"{path} has no column headed {column!r}.")
        else:
            roster = _from_names(lines, path.suffix.lower() == ".csv")
    except Unclear as cause:
        raise ValueError(f"In {path}, {cause}") from None
    if not 0 < (count := len(roster.students)) <= MOST_STUDENTS:
        raise ValueError(f"{path} lists {count:,} students, and must list 1 to 10,000.")
    return roster


def _heading(lines: Sequence[str], column: str) -> tuple[Row, str] | None:
    """The widest of the first rows that has a known heading, and its delimiter."""
    found, wanted = [], {_key(column)} if column else HEADINGS
    typed = [(n, x) for n, x in enumerate(lines, start=1) if x.strip(f" \n{DELIMITERS}")]
    for line, text in [(n, x[: 10**5]) for n, x in typed if not COMMENT.match(x)][:ROWS_SEARCHED]:
        for delimiter in DELIMITERS:
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            known = wanted.intersection(map(_key, cells))
            is_name = len(known) == 1 and known <= ALSO_SURNAMES and ", " in text
            if known and (column or not is_name):
                found.append((Row(line, text, cells), delimiter))
    return max(found, key=lambda x: (sum(map(bool, x[0].cells)), len(x[0].cells)), default=None)


def _from_table(lines: Sequence[str], heading: Row, delimiter: str, column: str) -> Roster:
    roster, keys = Roster(), [*map(_key, heading.cells)]
    for row in _rows(lines, delimiter):
        filled = [cell for cell in row.cells if cell]
        if row.line < heading.line and len(filled) >= max(len([*filter(None, keys)]), 2):
            raise Unclear(row, f"is above the heading, line {heading.line}. Move or delete it.")
        if row.line == heading.line:
            continue
        named = dict(reversed([*zip(keys, row.cells, strict=False)]))
        label, name = (named.get(_key(column), ""),) * 2 if column else _label(named, keys)
        whole_label, whole_name = _label(named, keys)
        is_policy = not (whole_label or roster.students) and {"id", "section"} <= {*keys}
        is_platforms = is_policy or PLATFORM_ROW.fullmatch(whole_name or filled[0])
        is_repeat = len(filled) > 1 and [*map(_key, filled)] == [*filter(None, keys)]
        if row.line < heading.line or COMMENT.match(row.text) or is_platforms or is_repeat:
            roster.skipped.append(row)
            continue
        # A comma in an unquoted name moves every later cell along, even if the last is empty.
        shifted = len(row.cells) != len(keys) and ", " in re.sub('"[^"]*"', "", row.text)
        if any(row.cells[len(keys) :]) or (shifted and delimiter == ",") or ";" in name:
            raise Unclear(
                row,
                "is not divided into cells as the heading is. Use one separator, put double "
                "quotes around each name that contains it, and give each column a heading.",
            )
        if twice := _differing(keys, row.cells):
            raise Unclear(
                row, f"has two entries under the heading {twice!r}. Put one student on each line."
            )
        is_total = TOTAL.fullmatch(" ".join(filled))
        roster.add(label, filled[0] if is_total else name, row)
    return roster


def _differing(keys: Sequence[str], cells: Sequence[str]) -> str:
    """A heading for names that is repeated, as when two groups stand side by side."""
    first: dict[str, str] = {}
    names = {*WHOLE_NAME, *FIRST_NAME, *LAST_NAME}
    filled = ((key, cell) for key, cell in zip(keys, cells, strict=False) if cell)
    return next((k for k, cell in filled if k in names and first.setdefault(k, cell) != cell), "")


def _from_names(lines: Sequence[str], is_csv: bool) -> Roster:
    roster = Roster()
    for row in _rows(lines, ","):
        filled = [cell for cell in row.cells if cell]
        name = ", ".join(filled)
        if COMMENT.match(row.text):
            roster.skipped.append(row)
        elif len(filled) > (1 if is_csv else 2) or re.search(r";|\S\t+\S", row.text.strip(" ;\n")):
            raise Unclear(
                row,
                "has several columns, and the list has no heading such as Name, ID or Email. Add "
                "one, or name the column to use with --column. If the line is one name, put it "
                "in double quotes.",
            )
        elif not roster.students and TITLE.search(name):
            raise Unclear(row, 'may be a title. Delete it or, if it is not, put "Name" above it.')
        else:
            roster.add(name, name, row)
    return roster


def _rows(lines: Sequence[str], delimiter: str) -> list[Row]:
    """Those that are not empty, with their spaces tidied."""
    unpadded = [re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', line) for line in lines]
    reader = csv.reader(unpadded, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, start = [], 0
    try:
        for cells in reader:
            tidied = [re.sub(r"[^\S\n]+", " ", cell.strip()) for cell in cells]
            if any(tidied):
                rows.append(Row(start + 1, lines[start], tidied))
            start = reader.line_num
    except csv.Error:
        stray = Row(start + 1, lines[start], [])
        raise Unclear(stray, "has a stray double quote. Close it, or remove it.") from None
    return rows


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold().replace("(s)", ""))


def _label(row: Mapping[str, str], keys: Sequence[str]) -> tuple[str, str]:
    """The label, and the name in it."""

    def first(headings: Sequence[str]) -> str:
        return next((row[heading] for heading in headings if row.get(heading)), "")

    given, family, whole = first(FIRST_NAME), first(LAST_NAME), first(WHOLE_NAME)
    part = given or family
    if given and family:
        name = f"{given} {family}"
    elif whole and part and not re.search(rf"\b{re.escape(part)}\b", whole):  # as in Name;Vorname
        name = f"{given or whole} {family or whole}"
    else:
        name = whole or part
    german = not name or "vorname" in keys or "vollständigername" in keys
    identifier = first(IDENTIFIER + GERMAN_IDENTIFIER * german)
    identifier = re.sub(r"^(\d+)\.0$", r"\1", identifier)  # as pandas saves some
    return f"{name} ({identifier})" if name and identifier else name or identifier, name
