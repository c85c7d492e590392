"""Every submission that a table has ever held, so that later exports add to it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Self

from course_lib.classroom.execution.status import GRADED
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

    def is_in_place_of(self, other: "Entry") -> bool:
        """A bare name such as sheet.ipynb, from another export, may be another student's."""
        return self.file == other.file and ("/" in self.file or self.source == other.source)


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
        index: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            for label in {entry.file, entry.account.key}:
                index[label].append(entry)
        met: set[int] = set()
        for new in arrivals:
            versions = [old for old in index[new.file] if old.is_in_place_of(new)]
            for version in versions:  # a larger export may show better whose they are
                version.account = new.account
            candidates = [x for x in (*versions, *index[new.account.key]) if id(x) not in met]
            if (old := next((x for x in candidates if self._is_same(x, new)), None)) is None:
                self.entries.append(replace(new, arrival=run))
                continue
            met.add(id(old))
            if any(x.arrival > old.arrival and x.source == new.source for x in versions):
                old.arrival = run  # it was put back
            old.file, old.source, old.assigned = new.file, new.source, new.assigned
            if self.has_score(new.result) or not self.has_score(old.result):
                old.digest, old.result, old.checks = new.digest, new.result, new.checks
                old.setback = ""
            else:
                old.setback = str(self.result(new.result).status)

    def _is_same(self, old: Entry, new: Entry) -> bool:
        """Without a digest, a file is known by its name, and by its place or its answers."""
        if old.digest and new.digest:
            return old.digest == new.digest

        def answers(entry: Entry) -> object:
            result = self.result(entry.result)
            return result.written, [verdict.is_accepted for verdict in result.verdicts.values()]

        return old.file == new.file and (old.source == new.source or answers(old) == answers(new))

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
