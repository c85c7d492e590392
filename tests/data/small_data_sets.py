"""Random images in the official file formats."""

import gzip
import struct
import tarfile
from io import BytesIO

import numpy as np


def tar_gz(members):
    packed = BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, BytesIO(content))
    return gzip.compress(packed.getvalue(), compresslevel=1, mtime=0)


def cifar_batches(rng):
    """Six batches, each with one record of every class."""
    names = [*(f"data_batch_{number}.bin" for number in range(1, 6)), "test_batch.bin"]
    return {
        name: np.column_stack([rng.permutation(10), rng.integers(256, size=(10, 3072))]).astype("B")
        for name in names
    }


def cifar_archive(seed=0):
    batches = cifar_batches(np.random.default_rng(seed))
    return tar_gz({name: records.tobytes() for name, records in batches.items()})


def mnist_files():
    rng, files = np.random.default_rng(0), {}
    for split, n in [("train", 30), ("t10k", 10)]:
        images = struct.pack(">4I", 2051, n, 28, 28) + rng.bytes(n * 784)
        labels = struct.pack(">2I", 2049, n) + bytes(k % 10 for k in range(n))
        files[f"{split}-images-idx3-ubyte.gz"] = gzip.compress(images, mtime=0)
        files[f"{split}-labels-idx1-ubyte.gz"] = gzip.compress(labels, mtime=0)
    return files
