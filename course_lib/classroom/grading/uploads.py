"""The files that a class handed in, in a folder or a zip. Nothing is ever unpacked to disk."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from course_lib.classroom.grading.accounts import (
    Account,
    is_notebook,
    is_receipt,
    original_name,
)
from course_lib.classroom.grading.layout import accounts_of
from course_lib.classroom.notebooks import LARGEST_NOTEBOOK

MOST_FILES = 50_000
MOST_BYTES = 20_000_000_000  # of a zip, once expanded
MOST_IN_OWN_ZIP = 20  # notebooks in a zip that a student handed in
MOST_BESIDE, MOST_BYTES_BESIDE = 200, 20_000_000  # of the files that a notebook is run with
USABLE = (".py", ".csv", ".tsv", ".txt", ".json", ".npy", ".npz")
LITTER = re.compile(r"(^|/)(\.[^./][^/]*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini)(/|$)")


@dataclass(frozen=True)
class Upload:
    file: str  # its path within the export
    read: Callable[[], bytes]  # at most one byte more than a notebook may have
    time: int  # when it, or the zip that holds it, was saved


@dataclass(frozen=True)
class Export:
    files: list[Upload]
    accounts: Mapping[str, Account]  # by file

    @cached_property
    def uploads(self) -> list[Upload]:
        """Every notebook, and the other files of a student who has none."""

        def rank(upload: Upload) -> int:
            return 2 * is_notebook(upload.file) + (not is_receipt(upload.file))

        best = {key: max(map(rank, files)) for key, files in self._by_student.items()}
        return [u for u in self.files if rank(u) == best[self.accounts[u.file].key]]

    @property
    def passed_over(self) -> list[str]:
        unread = {u.file for u in self.files} - {u.file for u in self.uploads}
        return sorted(file for file in unread if not (is_receipt(file) or file.endswith(".py")))

    def under(self, part: Path) -> list[Upload]:
        """The uploads at that path within the export."""
        start = unicodedata.normalize("NFC", f"{part.as_posix()}/")
        return [upload for upload in self.uploads if f"{upload.file}/".startswith(start)]

    def beside(self, notebook: Upload) -> dict[str, bytes]:
        """Its student's modules and data, by their paths from the notebook's folder."""
        account = self.accounts[notebook.file]
        folder = posixpath.dirname(original_name(notebook.file, account))
        usable = {
            name.removeprefix(folder and f"{folder}/"): upload
            for upload in self._by_student[account.key]
            if (name := original_name(upload.file, account)).startswith(folder and f"{folder}/")
            and name.lower().endswith(USABLE)
            and not (is_notebook(name) or is_receipt(upload.file))
        }
        safe = [name for name in usable if not re.search(r"(^|/)\.\.?/|^/|[:\\\0]", name)]
        safe.sort(key=lambda name: (not name.endswith(".py"), name.count("/")))
        files, room = {}, MOST_BYTES_BESIDE
        for name in safe[:MOST_BESIDE]:
            with suppress(Exception):  # zipfile raises many kinds, and the notebook may not need it
                if len(content := usable[name].read()) <= room:
                    files[name], room = content, room - len(content)
        return files

    @cached_property
    def _by_student(self) -> dict[str, list[Upload]]:
        grouped = defaultdict(list)
        for upload in self.files:
            grouped[self.accounts[upload.file].key].append(upload)
        return grouped


@contextmanager
def opened(
    source: Path,
    ours: Callable[[Path], bool] = lambda path: False,
    earlier: Mapping[str, Account] | None = None,
    sheet: str = "",
) -> Iterator[Export]:
    """The export at `source`, without litter or the files that are `ours`."""

    def export(files: Iterator[Upload], origin: str) -> Export:
        found = _gathered(source, files)
        return Export(found, accounts_of([u.file for u in found], earlier or {}, origin, sheet))

    if source.is_dir():
        files = (path for path in source.rglob("*") if path.is_file() and not ours(path))
        yield export((_on_disk(path, source) for path in files), source.resolve().name)
    elif source.suffix.lower() == ".ipynb":
        folder = source.resolve().parent
        yield export(iter([_on_disk(source.resolve(), folder)]), folder.name)
    else:
        try:
            archive = ZipFile(source)
        except BadZipFile as cause:
            raise ValueError(f"{source} is neither a folder nor a whole zip: {cause}") from None
        with archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                raise ValueError(f"{source} expands to over 20 GB. Grade it in parts.")
            members = (member for member in archive.infolist() if not member.is_dir())
            time = source.stat().st_mtime_ns
            found = (Upload(_name(m), partial(_member, archive, m), time) for m in members)
            yield export(found, source.stem)


def _gathered(source: Path, files: Iterator[Upload]) -> list[Upload]:
    # The files of a student's zip are read together, so it is fetched once for them all.
    unzipped = lru_cache(maxsize=4)(lambda upload: ZipFile(BytesIO(upload.read())))
    uploads: list[Upload] = []
    for upload in files:
        if not LITTER.search(upload.file):
            uploads += _inside(upload, unzipped) or [upload]
        if len(uploads) > MOST_FILES:
            raise ValueError(f"{source} holds over {MOST_FILES:,} files. Grade it in parts.")
    if not uploads:
        raise ValueError(f"{source} holds no submissions.")
    return sorted(uploads, key=lambda upload: upload.file)


def _on_disk(path: Path, folder: Path) -> Upload:
    def read() -> bytes:
        if not path.resolve().is_relative_to(folder.resolve()):
            raise ValueError("it is a link to a file outside the folder")
        with path.open("rb") as file:
            return file.read(LARGEST_NOTEBOOK + 1)

    name = unicodedata.normalize("NFC", path.relative_to(folder).as_posix())
    return Upload(name, read, path.stat().st_mtime_ns)


def _name(member: ZipInfo) -> str:
    return unicodedata.normalize("NFC", member.filename.replace("\\", "/"))


def _member(archive: ZipFile, member: ZipInfo) -> bytes:
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # others expand without a bound
        raise ValueError("it is compressed in an unusual way")
    if member.file_size > LARGEST_NOTEBOOK:
        raise ValueError("it expands to over 100 MB")
    with archive.open(member) as file:
        return file.read(LARGEST_NOTEBOOK + 1)


def _inside(upload: Upload, unzipped: Callable[[Upload], ZipFile]) -> list[Upload]:
    """What a notebook in a student's own zip may need. Zips within that are not opened."""

    def read(member: ZipInfo) -> bytes:
        return _member(unzipped(upload), member)

    def refuse(cause: str) -> bytes:
        raise ValueError(cause)

    if not upload.file.lower().endswith(".zip"):
        return []
    try:
        members = [m for m in unzipped(upload).infolist() if not LITTER.search(_name(m))]
        if sum(member.file_size for member in members) > LARGEST_NOTEBOOK:
            raise ValueError("it expands to over 100 MB")
        inner = [
            Upload(f"{upload.file}/{_name(m)}", partial(read, m), upload.time) for m in members
        ]
        notebooks = [member for member in inner if is_notebook(member.file)]
        if not 0 < len(notebooks) <= MOST_IN_OWN_ZIP:
            raise ValueError(f"it holds {len(notebooks)} notebooks, and not 1 to {MOST_IN_OWN_ZIP}")
        if 2 < len(notebooks) == len({posixpath.dirname(x.file) for x in notebooks}):
            raise ValueError("it has a folder for each notebook. If it is a class, grade it alone")
    except Exception as cause:  # zipfile raises many kinds
        return [
            Upload(upload.file, partial(refuse, f"this zip cannot be used: {cause}"), upload.time)
        ]
    usable = [x for x in inner if x.file.lower().endswith(USABLE) and not is_notebook(x.file)]
    return notebooks + sorted(usable, key=lambda x: x.file.count("/"))[:MOST_BESIDE]
