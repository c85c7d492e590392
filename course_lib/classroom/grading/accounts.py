"""Who handed in each file, as far as the names in an export tell. Its layout is decided as a whole.

Where names could be read in two ways, the reading that keeps students apart is taken.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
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
COPY = re.compile(r"( ?\(\d{1,2}\)|-Copy\d+|(?: -)? [Cc]opy)$")


class Account(NamedTuple):
    """Files with one `key` are one student's."""

    key: str
    name: str
    number: str = ""  # as the platform knows the student
    platform: str = ""  # "canvas", "moodle", "blackboard", "anonymous", "folder" or nothing
    attempt: int = 0  # larger for a later upload, where the name tells

    @property
    def is_login(self) -> bool:
        """Whether a platform named the student, and not whoever named a file or a folder."""
        return self.platform not in ("", "folder")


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
    return re.sub(rf"(^|/)[^/]*?{mark}(?=[^/])", r"\1", file, count=1)


def accounts_of(
    files: Sequence[str], earlier: Mapping[str, Account], origin: str = ""
) -> dict[str, Account]:
    """`earlier` has the files of earlier exports. `origin` is the folder of a lone notebook."""
    found = _blackboard(files)
    for file in files:
        if moodle := MOODLE.search(file):
            name, number = moodle[1], moodle[2] or ""
            found[file] = Account(f"moodle {number or name}", name, number, "moodle")
        elif anonymous := ANONYMOUS.search(file):
            code = anonymous[1]
            found[file] = Account(code, code, code[5:], "anonymous", int(anonymous[2] or 0))
    found |= _canvas([file for file in files if file not in found], earlier)
    known = {account.key for account in earlier.values()}
    return found | _plain([file for file in files if file not in found], known, origin)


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
    # Canvas writes a name in lower case, and adds -1 to a file that is uploaded again.
    notebooks = {
        (found["user"], re.sub(r"(-\d+)?\.ipynb$", "", found["file"]))
        for found in matches
        if is_notebook(found["file"] or "")
    }
    name = matches[0]["name"]
    return name == name.lower() and len(notebooks) == len({user for user, _ in notebooks})


def _plain(files: Sequence[str], known: Collection[str], origin: str) -> dict[str, Account]:
    """A student has a folder or a zip to themselves, or else a file."""
    paths = {file: posixpath.join(origin, file) for file in files}
    notebooks: dict[str, set[str]] = defaultdict(set)
    for path in filter(is_notebook, paths.values()):
        notebooks[_holder(path)].add(_stem(path))
    shared = posixpath.commonprefix([f"{_holder(path)}/" for path in paths.values()])
    top = shared[: shared.rfind("/") + 1]
    folders_with = Counter(stem for stems in notebooks.values() for stem in stems)
    personal = {h for h, stems in notebooks.items() if h and len(stems) == 1}
    by_folder = 2 * len(personal) >= folders_with.total()

    def in_top_folder(path: str) -> Account:
        """That folder is one student's only if it is their zip, or holds their notebook alone."""
        holder, stem = _holder(path), _stem(path)
        around = SUFFIX.sub("", posixpath.basename(holder))
        if around in known or holder.lower().endswith(".zip"):
            return Account(around, around, platform="folder")
        if folders_with.total() == 1 and (around or path.endswith(".py")):
            (stem,) = folders_with
            if around and stem not in known:
                named_for_sheet = not origin and re.match(r"\d\d(_|$)|sheet", stem, re.I)
                return Account(f"{around}/{stem}", around if named_for_sheet else stem)
        return Account(stem, stem)

    def account(path: str) -> Account:
        outwards = (h for h in _outwards(_holder(path)) if h in personal and f"{h}/" != top)
        holder, stem = next(outwards, _holder(path)), _stem(path)
        if f"{holder}/" == top or not holder:
            return in_top_folder(path)
        folder = SUFFIX.sub("", holder.removeprefix(top))
        alone = holder in personal or holder not in notebooks
        if holder.lower().endswith(".zip") or (alone and (by_folder or folders_with[stem] > 1)):
            return Account(folder, folder, platform="folder")
        return Account(f"{folder}/{stem}", f"{folder}/{stem}")

    return {file: account(path) for file, path in paths.items()}


def _holder(path: str) -> str:
    """The zip that a file is in, or else its folder."""
    zipped = re.match(r"(.*?\.zip)/", path, re.I)
    return zipped[1] if zipped else posixpath.dirname(path)


def _outwards(folder: str) -> list[str]:
    parts = folder.split("/")
    return ["/".join(parts[:length]) for length in range(len(parts), 0, -1)]


def _stem(path: str) -> str:
    return COPY.sub("", SUFFIX.sub("", posixpath.basename(path)))
