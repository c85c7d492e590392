"""Enter an export's files in the ledger: which are new, which are known, and which have moved."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path

from course_lib.classroom.execution.status import GRADED
from course_lib.classroom.grading.ledger import Entry, Ledger


def enclosing(ledger: Ledger, source: Path) -> Path:
    """The graded folder of which `source` is a part. A zip is always an export by itself."""
    parents = {str(folder): folder for folder in source.parents}
    for entry in ledger.entries if source.suffix.lower() != ".zip" else []:
        folder = parents.get(entry.source)
        if folder and (folder / entry.file).is_relative_to(source):
            return folder
    return source


def adopt(ledger: Ledger, folder: Path, files: Container[str]) -> None:
    """Those of the folder's `files` that were graded by themselves now go by their paths."""
    for entry in ledger.entries:
        if folder in (source := Path(entry.source)).parents:
            path = source if source.suffix.lower() == ".ipynb" else source / entry.file
            if (file := path.relative_to(folder).as_posix()) in files:
                entry.file, entry.source = file, str(folder)


def follow_moves(ledger: Ledger, arrivals: Sequence[Entry], files: Container[str]) -> None:
    """A file that was renamed within its folder takes its row along. It keeps its date."""
    known = {(entry.source, entry.file) for entry in ledger.entries}
    gone = {
        (entry.source, entry.digest, time): entry
        for entry in ledger.entries
        if entry.digest and entry.file not in files
        for time in entry.times
    }
    for new in arrivals:
        is_candidate = (new.source, new.file) not in known and Path(new.source).is_dir()
        if is_candidate and (old := gone.pop((new.source, new.digest, new.times[0]), None)):
            old.file, old.account = new.file, new.account


def record(ledger: Ledger, arrivals: Sequence[Entry], *, chosen: bool = False) -> None:
    """Add the submissions of one run. One that is known keeps its score, or gets a new one.

    A `chosen` one, which the lecturer named by itself, becomes its student's latest.
    """
    _name_the_anonymous([*ledger.entries, *arrivals])
    run = 1 + max((entry.arrival for entry in ledger.entries), default=0)
    index: dict[str, list[Entry]] = defaultdict(list)
    for entry in ledger.entries:
        for label in {entry.file, entry.account.key}:
            index[label].append(entry)
    met: dict[int, Entry] = {}
    for new in arrivals:
        versions = [old for old in index[new.file] if _is_in_place_of(old, new)]
        for version in versions:  # a larger export may show better whose they are
            version.account = new.account
        candidates = [x for x in (*versions, *index[new.account.key]) if id(x) not in met]
        if (old := next((x for x in candidates if _is_same(ledger, x, new)), None)) is None:
            ledger.entries.append(replace(new, arrival=run))
            continue
        met[id(old)] = old
        if chosen or any(_returns_after(old, version, new) for version in versions):
            old.arrival = run
        _update(ledger, old, new)
    changed = {entry.account.key for entry in ledger.entries if entry.arrival == run}
    for entry in met.values():  # a file that is still beside a new one came together with it
        entry.arrival = run if entry.account.key in changed else entry.arrival


def _update(ledger: Ledger, old: Entry, new: Entry) -> None:
    old.file, old.source, old.assigned = new.file, new.source, new.assigned
    old.times = sorted({*old.times, *new.times})
    if ledger.has_score(new.result) or not ledger.has_score(old.result):
        old.digest, old.result, old.checks = new.digest, new.result, new.checks
        old.setback = ""
    else:
        old.setback = str(ledger.result(new.result).status)


def _is_same(ledger: Ledger, old: Entry, new: Entry) -> bool:
    """Without a digest, a file is known by its name and by its answers.

    In its old place it may have gained points, since a later release loses fewer.
    """
    if old.digest and new.digest:
        return old.digest == new.digest and old.account.attempt == new.account.attempt
    if old.file != new.file:
        return False
    before, now = ledger.result(old.result), ledger.result(new.result)
    is_untouched = new.times[0] <= old.times[0]
    if old.source == new.source and (is_untouched or not before.status == now.status == GRADED):
        return True
    had, has = ({n for n, v in x.verdicts.items() if v.is_accepted} for x in (before, now))
    same_text = before.variant == now.variant and before.written in ({}, now.written)
    return same_text and (had == has or (had < has and old.source == new.source))


def _returns_after(old: Entry, other: Entry, again: Entry) -> bool:
    """Whether `again` shows that `old` was handed in once more, after `other` replaced it.

    An old export that is graded again shows no such thing, even if it has been moved.
    """
    (time,) = again.times
    elsewhere = old.source not in (again.source, other.source)  # or else edited in its place
    is_newer = elsewhere and time > min(other.times)
    is_new = time not in old.times and (other.source == again.source or is_newer)
    return other.arrival > old.arrival and is_new


def _is_in_place_of(old: Entry, other: Entry) -> bool:
    """A bare name such as sheet.ipynb, from another export, may be another student's."""
    return old.file == other.file and ("/" in old.file or old.source == other.source)


def _name_the_anonymous(entries: Sequence[Entry]) -> None:
    """Canvas gives an upload the same number in an anonymous export as in a named one."""
    named = {x.account.attempt: x.account for x in entries if x.account.platform == "canvas"}
    hidden = [x for x in entries if x.account.platform == "anonymous"]
    owners = {x.account.key: named[n] for x in hidden if (n := x.account.attempt) and n in named}
    for entry in hidden:
        owner = owners.get(entry.account.key, entry.account)
        entry.account = owner._replace(attempt=entry.account.attempt)
