"""Find the full data sets for the tests and for `tools.full_size`. Nothing here downloads.

They are read from where `course data` puts them: the folder that the environment variable
COURSE_DATA names, or else the user's own. That folder may also keep MNIST in a subfolder `mnist`,
and CIFAR-10's frogs and trucks alone in `cifar-10-frog-truck.tar.gz`, in the official layout.
"""

from course_lib import data


def mnist_folder():
    for folder in (data.folder(), data.folder() / "mnist"):
        if len(list(folder.glob("t*-idx[13]-ubyte.gz"))) >= 4:
            return folder
    raise _missing("mnist")


def mnist(first, second):
    folder = mnist_folder()
    if folder == data.folder():
        return data.mnist(first, second)  # which also compares the checksums
    return data.read_mnist(folder, first, second)


def frog_truck():
    if (extract := data.folder() / "cifar-10-frog-truck.tar.gz").is_file():
        return data.read_cifar10(extract, "frog", "truck")
    if (data.folder() / "cifar-10-binary.tar.gz").is_file():
        return data.cifar10("frog", "truck")
    raise _missing("cifar10")


class MissingDataError(FileNotFoundError):
    """A set was never downloaded. One that is there but damaged raises another error."""


def _missing(data_set):
    return MissingDataError(
        f"The full {data_set} set is not in {data.folder()}. Run `course data {data_set}`, "
        "or set COURSE_DATA to the folder that holds it."
    )
