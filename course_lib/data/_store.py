"""Where the full data sets are kept, and how they get there. Only a checksum earns trust."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from course_lib import inputs

TIMEOUT = 20.0  # seconds of silence before a mirror is given up

MNIST_MIRRORS = [
    "https://ossci-datasets.s3.amazonaws.com/mnist/",
    "https://storage.googleapis.com/cvdf-datasets/mnist/",
]
MNIST_SHA256 = {
    "train-images-idx3": "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
    "train-labels-idx1": "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
    "t10k-images-idx3": "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
    "t10k-labels-idx1": "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
}
CIFAR10_ARCHIVE = "cifar-10-binary.tar.gz"

# Data set → file → address → the SHA-256 of what that address serves.
SOURCES = {
    "mnist": {
        f"{part}-ubyte.gz": {f"{mirror}{part}-ubyte.gz": sha256 for mirror in MNIST_MIRRORS}
        for part, sha256 in MNIST_SHA256.items()
    },
    "cifar10": {
        CIFAR10_ARCHIVE: {
            f"https://www.cs.toronto.edu/~kriz/{CIFAR10_ARCHIVE}": (
                "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd"
            ),
            "https://apache-mxnet.s3-accelerate.dualstack.amazonaws.com/gluon/dataset/cifar10/"
            f"{CIFAR10_ARCHIVE}": (
                "5c42663433fe855e7227a0c588428176a867e401971f6e0be5fc37ca1b885452"
            ),
        }
    },
}


def folder() -> Path:
    """The folder that the environment variable COURSE_DATA names, or else the user's own."""
    import platformdirs  # needed only here

    chosen = os.environ.get("COURSE_DATA") or platformdirs.user_data_dir("descent-course", False)
    return Path(chosen).expanduser().absolute()


def checked_folder(data_set: str) -> Path:
    """`folder()`, provided that it holds every file of `data_set` intact."""
    if lacking := _lacking(data_set):
        raise FileNotFoundError(
            f"The full {data_set} set is missing or damaged. To download it, run "
            f"`course data {data_set}` in a terminal.\n{_by_hand(lacking)}"
        )
    return folder()


def download(data_sets: str | Iterable[str] = ()) -> Path:
    """Fetch what is missing or damaged of the named sets (by default, all). Returns the folder."""
    data_sets = [data_sets] if isinstance(data_sets, str) else data_sets
    names = list(dict.fromkeys(data_sets)) or list(SOURCES)
    wanted = [_lacking(name) for name in names]
    if any(wanted):
        folder().mkdir(parents=True, exist_ok=True)
    failures = []
    for files in wanted:
        for name, mirrors in files.items():
            if reasons := _fetch(name, mirrors):
                failures += reasons
                break  # the set's other files would wait for the same mirrors
    if failures:
        lacking = {file: mirrors for name in names for file, mirrors in _lacking(name).items()}
        raise ConnectionError("\n".join(["The download failed.", *failures, _by_hand(lacking)]))
    return folder()


def _lacking(data_set: str) -> dict[str, dict[str, str]]:
    """The files that are absent or match no known checksum, each with its mirrors."""
    files = inputs.one_of("a data set", data_set, SOURCES)
    return {
        name: mirrors
        for name, mirrors in files.items()
        if _sha256(folder() / name) not in mirrors.values()
    }


def _sha256(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _fetch(name: str, mirrors: dict[str, str]) -> list[str]:
    """Try the mirrors in turn. Returns why each failed, or nothing once one has worked."""
    import pooch  # slow to import, and needed only here

    downloader = pooch.HTTPDownloader(progressbar=True, chunk_size=2**16, timeout=TIMEOUT)
    reasons = []
    for address, sha256 in mirrors.items():
        try:  # pooch writes to a temporary file, and renames it only if the checksum is right
            pooch.retrieve(address, sha256, name, folder(), downloader=downloader)
        except OSError as error:
            reasons.append(f"  {address}: {_root_cause(error)}")
        except ValueError:
            reasons.append(f"  {address}: what arrived has the wrong checksum")
        else:
            (folder() / name).chmod(0o644)  # a class may share the folder
            return []
    return reasons


def _root_cause(error: BaseException) -> BaseException:
    return _root_cause(error.__context__) if error.__context__ else error


def _by_hand(lacking: dict[str, dict[str, str]]) -> str:
    lines = [f"You can also fetch these files by hand, and put them, still packed, in {folder()}"]
    for name, mirrors in lacking.items():
        damaged = " (the copy there has the wrong checksum)" if (folder() / name).exists() else ""
        lines += [f"  {name}{damaged}", *(f"    from {address}" for address in mirrors)]
    return "\n".join([*lines, "To use another folder, set the environment variable COURSE_DATA."])
