"""The full MNIST and CIFAR-10 sets, read from their official binary files."""

import gzip
import struct
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import prod
from pathlib import Path, PurePosixPath

import numpy as np
from numpy.typing import NDArray

from course_lib import inputs
from course_lib.data import _store
from course_lib.data.dataset import Dataset, two_digits
from course_lib.inputs import Array

Bytes = NDArray[np.uint8]

#: The names that `cifar10` takes, in the order of their official labels.
CIFAR10_CLASSES = (
    *("airplane", "automobile", "bird", "cat", "deer"),
    *("dog", "frog", "horse", "ship", "truck"),
)
CIFAR10_BATCHES = [*(f"data_batch_{number}.bin" for number in range(1, 6)), "test_batch.bin"]
CIFAR10_RECORD = 1 + 3 * 32 * 32  # a label, then the red, green and blue planes


def mnist(first: int = 7, second: int = 9) -> Dataset:
    """Every MNIST image of two digits, in the official order and split. `first` has label 0.

    It never downloads: run `course data` once beforehand.
    """
    digits = two_digits(first, second)
    return read_mnist(_store.checked_folder("mnist"), *digits)


def cifar10(first: str = "frog", second: str = "truck") -> Dataset:
    """Every CIFAR-10 image of two classes, in the official order and split. `first` has label 0.

    A row reshapes to (3, 32, 32). It never downloads: run `course data` once beforehand.
    """
    _two_classes(first, second)
    return read_cifar10(_store.checked_folder("cifar10") / _store.CIFAR10_ARCHIVE, first, second)


def read_mnist(folder: str | Path, first: int = 7, second: int = 9) -> Dataset:
    """Like `mnist`, from any folder with four files of MNIST's names and format."""
    digits = two_digits(first, second)
    train, test = (
        _select(
            _read_idx(Path(folder, f"{split}-images-idx3-ubyte.gz"), axes=3),
            _read_idx(Path(folder, f"{split}-labels-idx1-ubyte.gz"), axes=1),
            digits,
        )
        for split in ("train", "t10k")
    )
    return Dataset(*train, *test, (str(digits[0]), str(digits[1])))


def read_cifar10(archive: str | Path, first: str = "frog", second: str = "truck") -> Dataset:
    """Like `cifar10`, from any .tar.gz archive in CIFAR-10's binary layout."""
    wanted, batches = _two_classes(first, second), {}
    with _reading(archive), gzip.open(archive) as stream:
        with tarfile.open(fileobj=stream, mode="r|") as members:
            for member in members:
                name = PurePosixPath(member.name).name
                if name in CIFAR10_BATCHES and member.isfile():
                    file = members.extractfile(member)
                    assert file is not None
                    records = np.frombuffer(file.read(), np.uint8).reshape(-1, CIFAR10_RECORD)
                    batches[name] = records[np.isin(records[:, 0], wanted)]
        stream.read()  # gzip checks its own checksum only at the end
        if absent := [name for name in CIFAR10_BATCHES if name not in batches]:
            raise ValueError(f"it lacks {absent[0]}, so it is not the binary version of CIFAR-10")
    train, test = (
        _select(records[:, 1:], records[:, 0], wanted)
        for names in (CIFAR10_BATCHES[:-1], CIFAR10_BATCHES[-1:])
        for records in [np.concatenate([batches[name] for name in names])]
    )
    return Dataset(*train, *test, (first, second))


def _two_classes(first: str, second: str) -> list[int]:
    labels = {name: label for label, name in enumerate(CIFAR10_CLASSES)}
    wanted = [inputs.one_of("a class", name, labels) for name in (first, second)]
    if first == second:
        raise ValueError(f"The two classes must differ, but both are {first!r}.")
    return wanted


def _read_idx(path: Path, axes: int) -> Bytes:
    """An IDX file: a big-endian magic number, the length of each axis, and then the bytes."""
    with _reading(path):
        content = gzip.decompress(path.read_bytes())
        magic, *shape = struct.unpack_from(f">{1 + axes}I", content)
        values = np.frombuffer(content, np.uint8, offset=4 * (1 + axes))
        if magic != 2048 + axes or len(values) != prod(shape):
            raise ValueError("its header does not describe its contents")
        return values.reshape(shape)


def _select(images: Bytes, labels: Bytes, wanted: Sequence[int]) -> tuple[Array, NDArray[np.int64]]:
    """The images with either wanted label, as rows in [0, 1], and their labels as 0 and 1."""
    if len(images) != len(labels):
        raise ValueError(f"The files hold {len(images)} images but {len(labels)} labels.")
    for label in wanted:
        if label not in labels:
            raise ValueError(f"The files hold no image with label {label} in one of the splits.")
    rows = np.flatnonzero(np.isin(labels, wanted))
    return images[rows].reshape(len(rows), -1) / 255, (labels[rows] == wanted[1]).astype(np.int64)


@contextmanager
def _reading(path: str | Path) -> Iterator[None]:
    try:
        yield
    except (
        EOFError,
        ValueError,
        gzip.BadGzipFile,
        struct.error,
        tarfile.TarError,
        zlib.error,
    ) as cause:
        raise ValueError(f"{path} is damaged or in another format: {cause}.") from None
