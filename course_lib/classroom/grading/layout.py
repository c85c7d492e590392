"""Who handed in each file, as far as the names in an export tell. Its layout is decided as a whole.

Where names could be read in two ways, the reading that keeps students apart is taken.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from course_lib.classroom.grading.accounts import Account, is_notebook, on_platforms

SUFFIX = re.compile(r"(-checkpoint)?(\.ipynb)?\.(ipynb|zip|txt|json|pdf|py|html|docx)$", re.I)
VERSION = r"([ _-](old|new|fixed|final|v\d))?"
FOR_THE_SHEET = re.compile(rf"\d\d(_[a-z_]+)?|(?i:(sheet|hw|homework)[ _-]?\d{{0,2}}{VERSION})")
HAND_OUT = re.compile(r".*_[0-9a-f]{10}")  # its name says whose copy it is, not who handed it in
DOWNLOADED_AGAIN = re.compile(r" ?\(\d{1,3}\)$")  # a browser adds it to a name that it has seen
COPY = re.compile(r"( ?\(\d{1,2}\)|-Copy\d+|(?: -)? [Cc]opy)$")


def accounts_of(
    files: Sequence[str], earlier: Mapping[str, Account], origin: str = "", sheet: str = ""
) -> dict[str, Account]:
    """`earlier` has the files of earlier exports. `origin` names the place of this one.

    A file that is named after the `sheet` does not say whose it is.
    """
    found = on_platforms(files, earlier, origin)
    return found | _plain([file for file in files if file not in found], earlier, origin, sheet)


def _plain(
    files: Sequence[str], earlier: Mapping[str, Account], origin: str, sheet: str
) -> dict[str, Account]:
    """A student has a folder or a zip to themselves, or else a file."""
    shared = posixpath.commonprefix([f"{_holder(file)}/" for file in files])
    top = shared[: shared.rfind("/") + 1]
    known = {account.key for account in earlier.values()}

    def is_for_the_sheet(stem: str) -> bool:
        return stem.casefold() == sheet.casefold() or bool(FOR_THE_SHEET.fullmatch(stem))

    def personal_part(folder: str) -> str:
        """Without inner folders that are named after the work, as in ada/hw1."""
        outer, inner = posixpath.split(SUFFIX.sub("", folder))
        is_generic = not inner[:1].isdigit() and (is_for_the_sheet(inner) or inner == "exercises")
        return personal_part(outer) if is_generic and outer else posixpath.join(outer, inner)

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
    personal -= {holder for holder in notebooks if posixpath.basename(holder).lower() == "late"}
    by_folder = 2 * len(personal) >= folders_with.total()
    was_by_folder = any(account.platform == "folder" for account in earlier.values())

    def in_top_folder(file: str) -> Account:
        """That folder is one student's if it is their zip, or may be if it has one notebook."""
        holder, stem = _holder(file), stem_of(file)
        around = posixpath.basename(personal_part(posixpath.join(origin, holder).rstrip("/")))
        if (around in known and folders_with.total() <= 1) or holder.lower().endswith(".zip"):
            return Account(around, around, platform="folder")
        if folders_with.total() == 1 and (holder or is_notebook(file) or file.endswith(".py")):
            (stem,) = folders_with
            name = around if is_for_the_sheet(stem) else stem
            if holder and was_by_folder and (name == around or HAND_OUT.fullmatch(stem)):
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
        folder = personal_part(holder.removeprefix(top))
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
