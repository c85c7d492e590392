"""Whose each submission is, which one counts for each student, and what to look into."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from course_lib.classroom.authoring.master import Master
from course_lib.classroom.execution.status import GRADED, Status
from course_lib.classroom.files import file_name
from course_lib.classroom.grading.accounts import original_name
from course_lib.classroom.grading.layout import DOWNLOADED_AGAIN
from course_lib.classroom.grading.ledger import Entry, Ledger
from course_lib.classroom.grading.matching import Matcher


@dataclass
class Row:
    """A submission as the table shows it. Its long texts stay on disk."""

    entry: Entry
    status: Status
    points: dict[str, int]
    variant: str
    assigned_to: str
    holds_solutions: bool
    notes: list[str]
    student: str = ""
    person: str = ""  # the same for all the files of one student
    listed_as: set[str] = field(default_factory=set)  # who on the class list it may be
    counts: bool = True
    page: str = ""

    @property
    def has_score(self) -> bool:
        return self.status == GRADED

    @property
    def score(self) -> int:
        return sum(self.points.values())

    def withhold(self, status: Status) -> None:
        """The score leaves its column, so that no total can take it, but stays in view."""
        had = f". It would have scored {self.score}" if self.has_score else ""
        self.status, self.points = Status(status.kind, status.cause + had), {}


def rows_of(ledger: Ledger, master: Master, checks: str) -> list[Row]:
    """In the order of their files. `checks` is the digest of today's."""
    rows = [_row(entry, ledger, master, checks) for entry in ledger.entries]
    _identify(rows, ledger.issued)
    _compare_variants(rows)
    by_person = defaultdict(list)
    for row in rows:
        by_person[row.person].append(row)
    for files in by_person.values():
        _choose(files)
    _note_namesakes(rows)
    rows.sort(key=lambda row: (row.entry.file, not row.counts))
    taken: Counter[str] = Counter()
    for row in rows:
        file, account = row.entry.file, row.entry.account
        if (
            not account.platform
            and row.student == account.name
            and DOWNLOADED_AGAIN.search(account.name)
        ):
            row.notes.append("Its name does not say whose it is. It is counted as another student.")
        taken[file] += 1
        tag = sha256(ascii([file, taken[file]]).encode()).hexdigest()[:8]
        stem = "_".join(filter(None, [file_name(row.student), file_name(account.number)[:20], tag]))
        row.page = f"feedback/{'' if row.counts else 'replaced/'}{stem}.html"
    return rows


def absent(rows: Sequence[Row], issued: Mapping[str, str]) -> list[str]:
    """Those who were given a copy, and from whom no file has come."""
    present = {label for row in rows if len(row.listed_as) == 1 for label in row.listed_as}
    return [label for label in dict.fromkeys(issued.values()) if label not in present]


def _row(entry: Entry, ledger: Ledger, master: Master, checks: str) -> Row:
    result = ledger.result(entry.result)
    graded, owner = result.status == GRADED, ledger.issued.get(result.variant)
    stale = entry.checks not in ("", checks) or result.verdicts.keys() != master.exercises.keys()
    doubts = {
        f"This score is from an earlier run. The latest says “{entry.setback}”.": entry.setback,
        "It was graded before the sheet's checks changed. Grade its file again.": graded and stale,
        "It holds the published solutions.": result.holds_solutions,
    }
    notes = [*result.notes, *(doubt for doubt, holds in doubts.items() if holds)]
    said = result.variant, owner or result.student, result.holds_solutions
    row = Row(entry, result.status, result.points(master), *said, notes)
    if graded and entry.assigned and not owner:
        row.withhold(Status("wrong variant", "it is none of the copies that were assigned"))
    return row


def _identify(rows: Sequence[Row], issued: Mapping[str, str]) -> None:
    """The export says who handed a file in. The notebook is believed only where it does not."""
    matcher = Matcher({*issued.values(), *(row.assigned_to for row in rows)} - {""})
    holders, by_hand = defaultdict(set), []
    for row in rows:
        holders[row.assigned_to].add(row.entry.account.key)
    for row in rows:
        account, owner = row.entry.account, row.assigned_to
        fitting, alone = matcher.candidates(account), len(holders[owner]) == 1
        row.listed_as = {owner} if owner in fitting else fitting
        if owner and fitting and owner not in fitting:
            migrated = issued and not row.entry.digest
            if (row.entry.assigned or migrated) and row.has_score:
                row.withhold(Status("wrong variant", f"it is the copy of {owner}"))
            row.notes.append(
                f"{account.folder or account.name} handed in the copy that was assigned to {owner}."
            )
        elif owner and not fitting:
            row.listed_as = {owner} if alone or account.platform == "anonymous" else set()
            if account.platform != "anonymous":
                row.notes.append(f"It is the copy of {owner}. Make sure that they handed it in.")
        elif not (fitting or row.has_score or account.is_login):
            row.listed_as = matcher.mentioned_by(account)
        row.person, row.student = account.key, account.name or account.number
        if owner and not (fitting or account.is_login):  # two copies in one folder are two people's
            row.person += f" with the copy of {owner}"
        if len(row.listed_as) == 1 and not account.is_login and (fitting or not account.platform):
            by_hand.append(row)

    # A file that came by another way belongs with its student's login, if they have just one.
    logins = defaultdict(set)
    for row in rows:
        if row.entry.account.is_login and len(row.listed_as) == 1:
            logins[min(row.listed_as)].add(row.person)
    for row in by_hand:
        row.student = label = min(row.listed_as)
        row.person = min(logins[label]) if len(logins[label]) == 1 else f"listed {label}"


def _note_namesakes(rows: Sequence[Row]) -> None:
    """Two numbers in one export are plainly two people. Any others may be one."""
    by_name = defaultdict(list)
    for row in rows:
        by_name[row.student.rpartition("/")[2]].append(row)
    for namesakes in by_name.values():
        people = {row.person for row in namesakes}
        together = len({row.entry.arrival for row in namesakes if row.counts}) == 1
        for row in namesakes if len(people) > 1 else []:
            if not (together and row.entry.account.number):
                row.notes.append(
                    "Another row has the same name, and is counted as another student."
                )


def _compare_variants(rows: Sequence[Row]) -> None:
    holders = defaultdict(set)
    for row in rows:
        holders[row.variant].add(row.person)
    for row in rows:
        if row.variant and len(holders[row.variant]) > 1:
            owner = row.assigned_to or row.variant
            row.notes.append(f"Another submission has the same variant, that of {owner}.")
        if row.has_score and not row.variant and len(holders) > 1:
            row.notes.append("It has the published numbers, where others have variants.")


def _choose(files: Sequence[Row]) -> None:
    """The latest file with a score counts, or the best of those that came together."""

    def standing(row: Row) -> tuple[int, ...]:
        attempt = row.entry.account.attempt if numbered else 0
        return row.has_score, attempt, row.entry.arrival, not row.holds_solutions, row.score

    numbered = all(row.entry.account.attempt for row in files if row.has_score)
    # Canvas numbers even the files that come together, so only a repeated name is a new attempt.
    ordered = sorted(files, key=standing)
    chosen = ordered[-1]
    if chosen.entry.account.is_canvas:
        together = (row for row in ordered if row.entry.arrival == chosen.entry.arrival)
        latest = {original_name(row.entry.file, row.entry.account): row for row in together}
        chosen = max(latest.values(), key=lambda x: (x.has_score, not x.holds_solutions, x.score))
    for row in files:
        if row is chosen:
            continue
        outcome = f"scored {row.score}" if row.has_score else row.status.kind
        other = "another upload of " * (row.entry.file == chosen.entry.file)
        chosen.notes.append(f"It counts in place of {other}{row.entry.file} ({outcome}).")
        row.counts = False
        if row.has_score:
            row.withhold(Status("replaced", f"{other}{chosen.entry.file} counts instead"))
