import gzip
import struct

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from course_lib import data, stopping
from course_lib.data import _store
from tests.data.small_data_sets import cifar_archive, cifar_batches, mnist_files, tar_gz


def official(mnist_folder, split):
    def read(name, header):
        content = gzip.decompress((mnist_folder / f"{split}-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header)

    images, labels = read("images-idx3", 16).reshape(-1, 784), read("labels-idx1", 8)
    return images, labels


def test_the_sample_is_balanced_scaled_and_split_without_overlap(digits):
    assert np.bincount(digits.y_train).tolist() == [400, 400]
    assert np.bincount(digits.y_test).tolist() == [100, 100]
    assert (digits.X_train.min(), digits.X_train.max()) == (0, 1)
    assert len(np.unique(np.vstack([digits.X_train, digits.X_test]), axis=0)) == 1000


def test_label_zero_is_the_first_digit(digits):
    swapped = data.mnist_sample(9, 7)
    assert np.array_equal(swapped.X_test[swapped.y_test == 0], digits.X_test[digits.y_test == 1])


def test_every_bundled_image_is_an_official_one_with_its_label(mnist_folder):
    images, labels = official(mnist_folder, "train")
    truth = {image.tobytes(): label for image, label in zip(images, labels, strict=True)}
    for digit in range(0, 10, 2):
        pair = data.mnist_sample(digit, digit + 1)
        pixels = (255 * np.vstack([pair.X_train, pair.X_test])).round().astype(np.uint8)
        assert [truth[row.tobytes()] - digit for row in pixels] == [*pair.y_train, *pair.y_test]


def test_on_full_mnist_the_margin_test_is_about_five_points_short(full_mnist):
    pair = full_mnist(7, 9)
    X, y, X_test, y_test = pair.X_train, pair.y_train, pair.X_test, pair.y_test
    models = [stopping.fit(X, y, bare=True, seed=seed) for seed in range(40)]
    accuracy = np.mean([model.predict(X_test) == y_test for model in models])
    assert accuracy == pytest.approx(0.920, abs=0.007)
    assert np.mean([model.updates for model in models]) == pytest.approx(175, abs=20)
    converged = LogisticRegression(C=0.1, max_iter=500).fit(X, y).score(X_test, y_test)
    assert converged - accuracy == pytest.approx(0.05, abs=0.01)


def test_full_mnist_passes_its_checksums_and_keeps_the_official_order(mnist_folder, monkeypatch):
    monkeypatch.setenv("COURSE_DATA", str(mnist_folder))
    pair = data.mnist(9, 7)
    assert repr(pair) == "Dataset(9 v 7: 12214 training and 2037 test images of 784 pixels)"
    images, labels = official(mnist_folder, "t10k")
    rows = (labels == 7) | (labels == 9)
    assert np.array_equal(pair.X_test, images[rows] / 255)
    assert np.array_equal(pair.y_test, labels[rows] == 7)


def test_frogs_and_trucks_are_all_there_and_trucks_have_the_bluer_sky(frog_truck):
    assert np.bincount(frog_truck.y_train).tolist() == [5000, 5000]
    assert np.bincount(frog_truck.y_test).tolist() == [1000, 1000]
    top_blue = frog_truck.X_test.reshape(-1, 3, 32, 32)[:, 2, 0].mean(axis=1)
    assert top_blue[frog_truck.y_test == 1].mean() > top_blue[frog_truck.y_test == 0].mean() + 0.2


@pytest.fixture
def small_sets(tmp_path, monkeypatch):
    """A folder of small files that the loaders take for the full sets."""
    for name, content in (mnist_files() | {_store.CIFAR10_ARCHIVE: cifar_archive()}).items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.setattr(_store, "checked_folder", {"mnist": tmp_path, "cifar10": tmp_path}.get)
    return tmp_path


def test_idx_files_are_read_pixel_for_pixel(small_sets):
    pair = data.mnist(8, 3)
    for split, X, y in [("train", pair.X_train, pair.y_train), ("t10k", pair.X_test, pair.y_test)]:
        content = gzip.decompress((small_sets / f"{split}-images-idx3-ubyte.gz").read_bytes())
        images = np.reshape(list(content[16:]), (-1, 784))
        rows = [row for row in range(len(images)) if row % 10 in (3, 8)]
        assert np.array_equal(X, images[rows] / 255)
        assert y.dtype == np.int64 and y.tolist() == [row % 10 == 3 for row in rows]


def test_each_loader_names_its_pair_and_defaults_to_that_of_the_lessons(small_sets):
    for pair in (data.mnist(), data.read_mnist(small_sets), data.mnist_sample()):
        assert pair.names == ("7", "9")
    assert data.mnist(8, 3).names == ("8", "3")
    assert data.cifar10().names == ("frog", "truck")
    assert data.cifar10("dog", "cat").names == ("dog", "cat")


def test_a_file_of_the_right_length_but_another_kind_is_refused(small_sets):
    signed_bytes = struct.pack(">2I", 0x901, 30) + bytes(range(30))
    (small_sets / "train-labels-idx1-ubyte.gz").write_bytes(gzip.compress(signed_bytes))
    with pytest.raises(ValueError, match=r"train-labels.*header does not describe"):
        data.read_mnist(small_sets)


@pytest.mark.parametrize("seed", range(4))
def test_an_archive_is_read_in_batch_order_whatever_else_it_holds(tmp_path, seed):
    rng = np.random.default_rng(seed)
    batches = cifar_batches(rng)
    members = {f"any/{name}": records.tobytes() for name, records in batches.items()}
    members |= {"any/._test_batch.bin": b"a Mac's note", "readme.html": b"<p>"}
    shuffled = {name: members[name] for name in rng.permutation(list(members))}
    (tmp_path / "a.tar.gz").write_bytes(tar_gz(shuffled))
    labels = rng.choice(10, 2, replace=False)
    pair = data.read_cifar10(tmp_path / "a.tar.gz", *(data.CIFAR10_CLASSES[k] for k in labels))
    kept = np.array([row for batch in batches.values() for row in batch if row[0] in labels])
    assert np.array_equal(np.vstack([pair.X_train, pair.X_test]), kept[:, 1:] / 255)
    assert [*pair.y_train, *pair.y_test] == list(kept[:, 0] == labels[1])
    assert len(pair.y_test) == 2


@pytest.mark.parametrize(
    "spoil",
    [
        lambda archive: archive[: len(archive) // 2],
        lambda archive: archive[:9000] + bytes([archive[9000] ^ 1]) + archive[9001:],
        lambda _: b"<html>Sign in</html>",
        lambda _: b"",
        lambda _: tar_gz({"data_batch_1": b"the pickled version"}),
        lambda _: tar_gz({"data_batch_1.bin": b"half a record"}),
    ],
)
def test_a_bad_archive_is_named(tmp_path, spoil):
    (tmp_path / "bad.tar.gz").write_bytes(spoil(cifar_archive()))
    with pytest.raises(ValueError, match=r"bad\.tar\.gz is damaged or in another format"):
        data.read_cifar10(tmp_path / "bad.tar.gz")


@pytest.mark.parametrize(
    "content", [b"text", gzip.compress(b"ab", mtime=0), gzip.compress(bytes(99), mtime=0)]
)
def test_a_bad_mnist_file_is_named(tmp_path, content):
    (tmp_path / "train-images-idx3-ubyte.gz").write_bytes(content)
    with pytest.raises(ValueError, match=r"idx3-ubyte\.gz is damaged"):
        data.read_mnist(tmp_path)


@pytest.mark.parametrize(
    ("load", "pair", "message"),
    [
        (data.mnist, (7, 7), "must differ"),
        (data.mnist, (7, 10), "from 0 to 9"),
        (data.cifar10, ("cat", "cat"), "must differ"),
        (data.cifar10, ("frog", "lorry"), "'truck', but is 'lorry'"),
    ],
)
def test_a_bad_pair_is_refused_before_any_file_is_sought(load, pair, message):
    with pytest.raises(ValueError, match=message):
        load(*pair)
