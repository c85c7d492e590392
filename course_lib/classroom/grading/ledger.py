"""Every submission that a table has ever held, so that later exports add to it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Self

from course_lib.classroom.files import write_whole
from course_lib.classroom.grading.accounts import Account
from course_lib.classroom.grading.marking import GRADED, Result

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


@dataclass
class Ledger:
    folder: Path  # of the saved results
    sheet: str
    entries: list[Entry] = field(default_factory=list)
    issued: dict[str, str] = field(default_factory=dict)  # the student of each variant
    tables: list[str] = field(default_factory=list)  # digests of those that may be replaced
    pages: list[str] = field(default_factory=list)  # the feedback that was last written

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
            return cls(folder, **fields | {"entries": entries})
        except (ValueError, LookupError, TypeError, AttributeError) as cause:
            raise ValueError(f"{path} cannot be read ({cause}). Choose another --out.") from None

    def save(self) -> None:
        fields = {name: value for name, value in asdict(self).items() if name != "folder"}
        write_whole(self.folder / "ledger.json", json.dumps({"format": FORMAT} | fields).encode())

    def result(self, name: str) -> Result:
        return Result.from_json((self.folder / f"{name}.json").read_bytes())

    def has_score(self, name: str) -> bool:
        return (self.folder / f"{name}.json").exists() and self.result(name).status == GRADED

    def store(self, name: str, result: Result) -> None:
        write_whole(self.folder / f"{name}.json", result.as_json())

    def accounts(self) -> Mapping[str, Account]:
        return {entry.file: entry.account for entry in self.entries}

    def record(self, arrivals: Iterable[Entry]) -> None:
        """Add the submissions of one run. One that is known keeps its score, or gets a new one."""
        run = 1 + max((entry.arrival for entry in self.entries), default=0)
        versions: dict[str, list[Entry]] = {}
        for entry in self.entries:
            versions.setdefault(entry.file, []).append(entry)
        for new in arrivals:
            others = versions.get(new.file, [])
            old = next((x for x in others if x.digest == new.digest), None)
            old = old or next((x for x in others if not x.digest), None)
            if old is None and not new.digest:  # it could not be read this time
                old = max(others, key=lambda x: x.arrival, default=None)
            in_same_place = [x for x in others if x.source == new.source]
            for entry in others if "/" in new.file else in_same_place:
                entry.account = new.account
            if old is None:
                new.arrival = run
                self.entries.append(new)
                continue
            others.remove(old)
            if any(entry.arrival > old.arrival for entry in in_same_place):
                old.arrival = run  # it was put back
            old.account, old.source, old.assigned = new.account, new.source, new.assigned
            if self.has_score(new.result) or not self.has_score(old.result):
                old.digest, old.result, old.checks = new.digest, new.result, new.checks
                old.setback = ""
            else:
                old.setback = self.result(new.result).status

    def guard(self, table: Path, sheet: str) -> None:
        """Refuse where grading would replace something that cannot be made again."""
        if sheet != self.sheet:
            raise ValueError(
                f"{self.folder.parent} holds the marks of sheet {self.sheet}. Choose another --out."
            )
        if table.exists() and sha256(table.read_bytes()).hexdigest() not in self.tables:
            raise ValueError(
                f"{table} is not as this command left it, and may hold your own marks. Rename it, "
                "or choose another --out."
            )

    def write_table(self, table: Path, content: bytes) -> None:
        """At each moment, the saved ledger knows the table that is on disk."""
        self.guard(table, self.sheet)
        self.tables = list(dict.fromkeys([*self.tables, sha256(content).hexdigest()]))
        self.save()
        write_whole(table, content)
