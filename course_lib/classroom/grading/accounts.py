"""Students' accounts, as Canvas, Moodle and Blackboard write them into the names of files."""

import posixpath
import re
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
AGAIN = re.compile(r"-\d+(?=\.(ipynb|py)$)")  # Canvas adds it to a name that it has seen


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


def on_platforms(
    files: Sequence[str], earlier: Mapping[str, Account], origin: str
) -> dict[str, Account]:
    """The accounts of those files that a platform has named."""
    found = _blackboard(files, earlier)
    for file in files:
        if moodle := MOODLE.search(file) or MOODLE.search(origin):
            name, number = moodle[1], moodle[2] or ""
            found[file] = Account(f"moodle {number or name}", name, number, "moodle")
        elif anonymous := ANONYMOUS.search(file):
            code = anonymous[1]
            found[file] = Account(code, code, code[5:], "anonymous", int(anonymous[2] or 0))
    return found | _canvas([file for file in files if file not in found], earlier)


def _blackboard(files: Sequence[str], earlier: Mapping[str, Account]) -> dict[str, Account]:
    """`Title_user_attempt_time_file`, where title and user may both hold underscores."""
    matches = {file: found for file in files if (found := BLACKBOARD.search(file))}
    shared = posixpath.commonprefix([found[1] for found in matches.values()])
    for known in earlier.values():  # a small export cannot show where the title ends
        title = known.key.removeprefix("blackboard ").removesuffix(known.name)
        shared = title if known.platform == "blackboard" and shared.startswith(title) else shared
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
        users = {(x.name, x.number) for x in earlier.values() if x.platform == "canvas"}
        matches = {file: x for file, x in matches.items() if (x["name"], x["user"]) in users}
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
