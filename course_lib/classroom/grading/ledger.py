"""Every submission that a table has ever held, so that later exports add to it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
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
    digest: str  # of the work in it; empty if it could not be read, or is not known
    result: str  # the name under which it is saved
    source: str = ""  # the export that last held it
    arrival: int = 0  # the run in which it came
    checks: str = ""  # a digest of the checks that gave the result
    assigned: bool = False  # whether only a copy that was handed out may score
    setback: str = ""  # the status of a later run that gave no score
    times: list[int] = field(default_factory=list)  # when each export that held it was saved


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
