"""Who handed in each file, as far as the names in an export tell. Its layout is decided as a whole.

Where names could be read in two ways, the reading that keeps students apart is taken.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

# What follows a name in the path of one upload: nothing, or a file within that zip.
END = r"(?:$|(?<=\.zip)/)"
MOODLE = re.compile(r"(?:^|/)([^/]+?)(?:_(\d+))?_assignsubmission_")
BLACKBOARD = re.compile(r"(?:^|/)([^/]+)_attempt_(\d{4}(?:-\d\d){5})(\.txt$|_)")
ANONYMOUS = re.compile(r"(?:^|/)(?:LATE_)?(anon_[a-zA-Z0-9]{5})_(?:(\d+)_|(?:text|link)\.html$)")
CANVAS = re.compile(
    r"(?:^|/)(?P<name>[^/ ]*?)(?:_LATE|_late)?_(?P<user>[1-9]\d*)_"
    rf"(?:(?P<attachment>[1-9]\d*)_(?P<file>[^/]+){END}|(?:text|link)\.html$)"
)
SUFFIX = re.compile(r"(-checkpoint)?(\.ipynb)?\.(ipynb|zip|txt|json|pdf|py|html|docx)$", re.I)
AGAIN = re.compile(r"-\d+(?=\.(ipynb|py)$)")  # Canvas adds it to a name that it has seen
VERSION = r"([ _-](old|new|fixed|final|v\d))?"
FOR_THE_SHEET = re.compile(rf"\d\d(_[a-z_]+)?|(?i:(sheet|hw|homework)[ _-]?\d{{0,2}}{VERSION})")
DOWNLOADED_AGAIN = re.compile(r" ?\(\d{1,3}\)$")  # a browser adds it to a name that it has seen
COPY = re.compile(r"( ?\(\d{1,2}\)|-Copy\d+|(?: -)? [Cc]opy)$")


class Account(NamedTuple):
    """Files with one `key` are one student's."""

    key: str
    name: str
    number: str = ""  # as the platform knows the student
    platform: str = ""  # "canvas", "moodle", "blackboard", "anonymous", "folder" or nothing
    attempt: int = 0  # larger for a later upload, where the name tells
    folder: str = ""  # the one that the file is in, which may or may not be named after a student

    @property
    def is_login(self) -> bool:
        """Whether a platform named the student, and not whoever named a file or a folder."""
        return self.platform not in ("", "folder")

    @property
    def is_canvas(self) -> bool:
        return self.platform in ("canvas", "anonymous")


def is_notebook(file: str) -> bool:
    name = file.lower()
    return name.endswith((".ipynb", ".ipynb.txt", ".ipynb.json")) and not name.endswith(
        "-checkpoint.ipynb"
    )


def is_receipt(file: str) -> bool:
    """Blackboard writes one beside each attempt."""
    return bool((found := BLACKBOARD.search(file)) and found[3] == ".txt")


def original_name(file: str, account: Account) -> str:
    """The file's path without what the platform put before its name."""
    marks = {"canvas": r"\d+_\d+_", "anonymous": r"_\d+_", "blackboard": r"_attempt_[\d-]+_"}
    mark = marks.get(account.platform, r"_assignsubmission_file_")
    name = re.sub(rf"(^|/)[^/]*?{mark}(?=[^/])", r"\1", file, count=1)
    return AGAIN.sub("", name) if account.is_canvas else name


def accounts_of(
    files: Sequence[str], earlier: Mapping[str, Account], origin: str = "", sheet: str = ""
) -> dict[str, Account]:
    """`earlier` has the files of earlier exports. `origin` names the place of this one.

    A file that is named after the `sheet` does not say whose it is.
    """
    found = _blackboard(files)
    for file in files:
        if moodle := MOODLE.search(file) or MOODLE.search(origin):
            name, number = moodle[1], moodle[2] or ""
            found[file] = Account(f"moodle {number or name}", name, number, "moodle")
        elif anonymous := ANONYMOUS.search(file):
            code = anonymous[1]
            found[file] = Account(code, code, code[5:], "anonymous", int(anonymous[2] or 0))
    found |= _canvas([file for file in files if file not in found], earlier)
    return found | _plain([file for file in files if file not in found], earlier, origin, sheet)


def _blackboard(files: Sequence[str]) -> dict[str, Account]:
    """`Title_user_attempt_time_file`, where title and user may both hold underscores."""
    matches = {file: found for file in files if (found := BLACKBOARD.search(file))}
    shared = posixpath.commonprefix([found[1] for found in matches.values()])
    accounts = {}
    for file, found in matches.items():
        user, time = found[1][shared.rfind("_") + 1 :], int(found[2].replace("-", ""))
        accounts[file] = Account(f"blackboard {found[1]}", user, user, "blackboard", time)
    return accounts


def _canvas(files: Sequence[str], earlier: Mapping[str, Account]) -> dict[str, Account]:
    matches = {file: found for file in files if (found := CANVAS.search(file))}
    uploads = {re.sub(r"(?<=\.zip)/.*", "", file) for file in files}
    fitting = {file[: found.end()]: found for file, found in matches.items()}
    if 2 * len(fitting) <= len(uploads) or not _are_users(list(fitting.values()), earlier):
        return {}
    accounts = {}
    for file, found in matches.items():
        name, user, attachment = found["name"], found["user"], int(found["attachment"] or 0)
        accounts[file] = Account(f"canvas {user}", name, user, "canvas", attachment)
    return accounts


def _are_users(matches: Sequence[re.Match[str]], earlier: Mapping[str, Account]) -> bool:
    """Whether these are Canvas's names and numbers, and not a pattern such as hw_1_20231234_ada."""
    people = {(found["name"], found["user"]) for found in matches}
    if len({user for _, user in people}) < len(people):
        return False
    if len({name for name, _ in people}) > 1:
        return True
    for file, account in earlier.items():
        if (found := CANVAS.search(file)) and (found["name"], found["user"]) in people:
            return account.platform == "canvas"
    # Canvas writes a name in lower case, and a sheet's number is smaller than most users'.
    notebooks = {(x["user"], AGAIN.sub("", x["file"])) for x in matches if is_notebook(x[0])}
    users, name = {user for user, _ in notebooks}, matches[0]["name"]
    one_with_two = len(notebooks) == 2 and int(min(users)) >= 100
    return name == name.lower() and (len(notebooks) == len(users) or one_with_two)


def _plain(
    files: Sequence[str], earlier: Mapping[str, Account], origin: str, sheet: str
) -> dict[str, Account]:
    """A student has a folder or a zip to themselves, or else a file."""
    shared = posixpath.commonprefix([f"{_holder(file)}/" for file in files])
    top = shared[: shared.rfind("/") + 1]
    known = {account.key for account in earlier.values()}

    def is_for_the_sheet(stem: str) -> bool:
        return stem.casefold() == sheet.casefold() or bool(FOR_THE_SHEET.fullmatch(stem))

    def stem_of(file: str) -> str:
        """In the top folder, sheet (1) may be another student's than sheet, so it stays apart."""
        holder, whole = _holder(file), SUFFIX.sub("", posixpath.basename(file))
        is_loose = holder == top[:-1] and is_for_the_sheet(DOWNLOADED_AGAIN.sub("", whole))
        is_known = (posixpath.basename(holder) or origin) in known
        return whole if is_loose and not is_known else _stem(file)

    def distinct(holder: str, stems: set[str]) -> set[str]:
        """Without scratch notebooks, and without versions such as sheet_old beside sheet."""
        named = {stem for stem in stems if not stem.startswith("Untitled")} or {min(stems)}
        if (owner := posixpath.basename(holder)) in named:
            return {owner}
        shortest = min(named, key=len)
        is_one_work = is_for_the_sheet(shortest)
        versions = re.compile(re.escape(shortest) + ("([ _-].*)?" if is_one_work else VERSION))
        return {shortest} if len(named) <= 3 and all(map(versions.fullmatch, named)) else named

    notebooks: dict[str, set[str]] = defaultdict(set)
    for file in filter(is_notebook, files):
        notebooks[_holder(file)].add(stem_of(file))
    notebooks = {
        h: stems if f"{h}/" == top or not h else distinct(h, stems)
        for h, stems in notebooks.items()
    }
    folders_with = Counter(stem for stems in notebooks.values() for stem in stems)
    personal = {holder for holder, stems in notebooks.items() if holder and len(stems) == 1}
    by_folder = 2 * len(personal) >= folders_with.total()
    was_by_folder = any(account.platform == "folder" for account in earlier.values())

    def in_top_folder(file: str) -> Account:
        """That folder is one student's if it is their zip, or may be if it has one notebook."""
        holder, stem = _holder(file), stem_of(file)
        around = SUFFIX.sub("", posixpath.basename(holder)) or origin
        if (around in known and folders_with.total() <= 1) or holder.lower().endswith(".zip"):
            return Account(around, around, platform="folder")
        if folders_with.total() == 1 and (holder or is_notebook(file) or file.endswith(".py")):
            (stem,) = folders_with
            name = around if is_for_the_sheet(stem) else stem
            if holder and was_by_folder and (name == around or stem not in known):
                return Account(around, around, platform="folder")
            if around and stem not in known:
                return Account(f"{around}/{stem}", name, folder=around)
            return Account(stem, stem, folder=around)
        is_nameless = around and is_for_the_sheet(DOWNLOADED_AGAIN.sub("", stem))
        return Account(f"{around}/{stem}" if is_nameless else stem, stem)

    def account(file: str) -> Account:
        outwards = (h for h in _outwards(_holder(file)) if h in personal and f"{h}/" != top)
        holder, stem = next(outwards, _holder(file)), _stem(file)
        if f"{holder}/" == top or not holder:
            return in_top_folder(file)
        folder = SUFFIX.sub("", holder.removeprefix(top))
        alone = holder in personal or holder not in notebooks
        if holder.lower().endswith(".zip") or (alone and (by_folder or folders_with[stem] > 1)):
            return Account(folder, folder, platform="folder")
        may_be_theirs = len(notebooks.get(holder, ())) <= 2  # a fuller one is a tutor's
        return Account(f"{folder}/{stem}", f"{folder}/{stem}", folder=folder * may_be_theirs)

    return {file: account(file) for file in files}


def _holder(path: str) -> str:
    """The zip that a file is in, or else its folder."""
    zipped = re.match(r"(.*?\.zip)/", path, re.I)
    return zipped[1] if zipped else posixpath.dirname(path)


def _outwards(folder: str) -> list[str]:
    parts = folder.split("/")
    return ["/".join(parts[:length]) for length in range(len(parts), 0, -1)]


def _stem(path: str) -> str:
    return COPY.sub("", SUFFIX.sub("", posixpath.basename(path)))
