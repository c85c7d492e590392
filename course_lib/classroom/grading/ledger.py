"""Every submission that a table has ever held, so that later exports add to it."""

import json
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, Self

from course_lib.classroom.execution.status import GRADED, Status
from course_lib.classroom.files import write_whole
from course_lib.classroom.grading.accounts import Account
from course_lib.classroom.grading.marking import Result

FORMAT = 2


@dataclass
class Entry:
    file: str
    account: Account
    digest: str  # of what was handed in; empty if it could not be read, or is not known
    result: str  # the name under which it is saved
    source: str = ""  # the export that last held it
    arrival: int = 0  # the run in which it came
    checks: str = ""  # a digest of the checks that gave the result
    assigned: bool = False  # whether only a copy that was handed out may score
    setback: str = ""  # the status of a later run that gave no score
    times: list[int] = field(default_factory=list)  # when each export that held it was saved

    def returns_after(self, other: "Entry", again: "Entry") -> bool:
        """Whether `again` shows that this file was handed in once more, after `other` replaced it.

        An old export that is graded again shows no such thing, even if it has been moved.
        """
        time = again.times[0]
        is_new = again.source != self.source and time not in self.times
        is_later = other.source == again.source or (
            is_new and time > min(other.times, default=time)
        )
        return other.arrival > self.arrival and is_later

    def is_in_place_of(self, other: "Entry") -> bool:
        """A bare name such as sheet.ipynb, from another export, may be another student's."""
        return self.file == other.file and ("/" in self.file or self.source == other.source)


class Origin(NamedTuple):
    """What tells a private sheet from another with the same file name."""

    path: str
    title: str
    checks: str  # a digest

    def is_edit_of(self, earlier: "Origin") -> bool:
        beside_it = self.path != earlier.path and Path(earlier.path).exists()
        return self.checks == earlier.checks or (self.title == earlier.title and not beside_it)


@dataclass
class Ledger:
    folder: Path  # of the saved results
    sheet: str
    entries: list[Entry] = field(default_factory=list)
    issued: dict[str, str] = field(default_factory=dict)  # the student of each variant
    tables: list[str] = field(default_factory=list)  # digests of those that may be replaced
    pages: list[str] = field(default_factory=list)  # the feedback that was last written
    origin: Origin | None = None  # of a private sheet

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        path = folder / "ledger.json"
        if not path.exists():
            return None
        try:
            fields = json.loads(path.read_bytes())
            if fields.pop("format") != FORMAT:
                raise ValueError("a later release wrote it")
            entries = [
                Entry(**entry | {"account": Account(*entry["account"])})
                for entry in fields["entries"]
            ]
            origin = fields["origin"] and Origin(*fields["origin"])
            return cls(folder, **fields | {"entries": entries, "origin": origin})
        except (ValueError, LookupError, TypeError, AttributeError) as cause:
            raise ValueError(f"{path} cannot be read ({cause}). Choose another --out.") from None

    def save(self) -> None:
        fields = {name: value for name, value in asdict(self).items() if name != "folder"}
        write_whole(self.folder / "ledger.json", json.dumps({"format": FORMAT} | fields).encode())

    def result(self, name: str) -> Result:
        if not (path := self.folder / f"{name}.json").exists():
            return Result(Status("not graded", "its saved result is missing. Grade its file again"))
        return Result.from_json(path.read_bytes())

    def has_score(self, name: str) -> bool:
        return self.result(name).status == GRADED

    def store(self, name: str, result: Result) -> None:
        write_whole(self.folder / f"{name}.json", result.as_json())

    def accounts(self) -> Mapping[str, Account]:
        return {entry.file: entry.account for entry in self.entries}

    def enclosing(self, source: Path) -> Path:
        """The graded folder of which `source` is a part. A zip is always an export by itself."""
        parents = {str(folder): folder for folder in source.parents}
        for entry in self.entries if source.suffix.lower() != ".zip" else []:
            folder = parents.get(entry.source)
            if folder and (folder / entry.file).is_relative_to(source):
                return folder
        return source

    def adopt(self, folder: Path, files: Container[str]) -> None:
        """Those of the folder's `files` that were graded by themselves now go by their paths."""
        for entry in self.entries:
            if folder in (source := Path(entry.source)).parents:
                path = source if source.suffix.lower() == ".ipynb" else source / entry.file
                if (file := path.relative_to(folder).as_posix()) in files:
                    entry.file, entry.source = file, str(folder)

    def record(self, arrivals: Iterable[Entry]) -> None:
        """Add the submissions of one run. One that is known keeps its score, or gets a new one."""
        run = 1 + max((entry.arrival for entry in self.entries), default=0)
        index: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            for label in {entry.file, entry.account.key}:
                index[label].append(entry)
        met: dict[int, Entry] = {}
        for new in arrivals:
            versions = [old for old in index[new.file] if old.is_in_place_of(new)]
            for version in versions:  # a larger export may show better whose they are
                version.account = new.account
            candidates = [x for x in (*versions, *index[new.account.key]) if id(x) not in met]
            if (old := next((x for x in candidates if self._is_same(x, new)), None)) is None:
                self.entries.append(replace(new, arrival=run))
                continue
            met[id(old)] = old
            if any(old.returns_after(version, new) for version in versions):
                old.arrival = run
            self._update(old, new)
        changed = {entry.account.key for entry in self.entries if entry.arrival == run}
        for entry in met.values():  # a file that is still beside a new one came together with it
            entry.arrival = run if entry.account.key in changed else entry.arrival

    def _update(self, old: Entry, new: Entry) -> None:
        old.file, old.source, old.assigned = new.file, new.source, new.assigned
        old.times = sorted({*old.times, *new.times})
        if self.has_score(new.result) or not self.has_score(old.result):
            old.digest, old.result, old.checks = new.digest, new.result, new.checks
            old.setback = ""
        else:
            old.setback = str(self.result(new.result).status)

    def _is_same(self, old: Entry, new: Entry) -> bool:
        """Without a digest, a file is known by its name and by its answers.

        In its old place it may have gained points, since a later release loses fewer.
        """
        if old.digest and new.digest:
            return old.digest == new.digest and old.account.attempt == new.account.attempt
        if old.file != new.file:
            return False
        before, now = self.result(old.result), self.result(new.result)
        if old.source == new.source and not before.status == now.status == GRADED:
            return True
        had, has = ({n for n, v in x.verdicts.items() if v.is_accepted} for x in (before, now))
        same_text = before.variant == now.variant and before.written in ({}, now.written)
        return same_text and (had == has or (had < has and old.source == new.source))

    def guard_sheet(self, sheet: str, origin: Origin | None) -> None:
        """Refuse to mix the marks of two sheets."""
        if sheet != self.sheet:
            raise ValueError(
                f"{self.folder.parent} holds the marks of sheet {self.sheet}. Choose another --out."
            )
        if origin and self.origin and not origin.is_edit_of(self.origin):
            raise ValueError(
                f"{self.folder.parent} holds the marks of “{self.origin.title}”, whose checks were "
                f"in {self.origin.path}. Choose another --out. To correct that sheet, edit it "
                "where it is, and change its checks and its title in separate runs."
            )
        self.origin = origin

    def guard_table(self, table: Path) -> None:
        """Refuse where grading would replace something that cannot be made again."""
        if not table.exists() or sha256(table.read_bytes()).hexdigest() in self.tables:
            return
        report = self.folder.parent
        cause = "is not as this command left it" if self.tables else f"has no results in {report}"
        lost = "" if self.entries else " The new table starts empty, so grade every export again."
        raise ValueError(
            f"{table} {cause}, and may hold your own marks. Rename it, or choose another --out."
            + lost
        )

    def write_table(self, table: Path, content: bytes) -> None:
        """At each moment, the saved ledger knows the table that is on disk."""
        self.guard_table(table)
        self.tables = list(dict.fromkeys([*self.tables, sha256(content).hexdigest()]))
        self.save()
        write_whole(table, content)
