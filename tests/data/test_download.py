"""`course data`, with every mirror replaced by a server on this machine."""

import stat
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread

import pytest
from typer.testing import CliRunner

from course_lib import data
from course_lib.cli import app
from course_lib.data import _store
from tests.data.small_data_sets import cifar_archive, mnist_files

ARCHIVE = "cifar-10-binary.tar.gz"
FILES = mnist_files() | {ARCHIVE: cifar_archive()}
REPACKED = cifar_archive(seed=1)
FAULTS = {
    "forbidden": "403",
    "cut": "IncompleteRead",
    "corrupt": "wrong checksum",
    "silent": "timed out",
}


class Mirror(BaseHTTPRequestHandler):
    """Serves /MANNER/FILE in that manner."""

    def do_GET(self):
        self.server.requests.append(self.path)
        _, manner, name = self.path.split("/")
        content = REPACKED if manner == "repacked" else FILES[name]
        if manner == "silent":
            self.server.closing.wait()
        elif manner == "forbidden":
            self.send_error(403)
        else:
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write({"cut": content[:-9], "corrupt": content[::-1]}.get(manner, content))

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """`server.offer(*manners)` sets the mirrors. No test here can see the real ones."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mirror)
    server.requests, server.closing = [], Event()
    names = {data_set: list(files) for data_set, files in _store.SOURCES.items()}

    def mirrors(name, manners):
        return {
            f"http://127.0.0.1:{server.server_port}/{manner}/{name}": sha256(
                REPACKED if manner == "repacked" else FILES[name]
            ).hexdigest()
            for manner in manners
        }

    def offer(*manners):
        sources = {key: {name: mirrors(name, manners) for name in names[key]} for key in names}
        monkeypatch.setattr(_store, "SOURCES", sources)
        monkeypatch.setattr(_store, "TIMEOUT", 0.3 if "silent" in manners else 20)

    offer("good")
    server.offer = offer
    monkeypatch.setenv("COURSE_DATA", str(tmp_path / "my data" / "é"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


def course_data(*names):
    return CliRunner().invoke(app, ["data", *names])


def stored():
    return {path.name: path.read_bytes() for path in data.folder().iterdir()}


def test_it_downloads_once_with_a_progress_bar_and_the_loaders_read_the_files(server):
    result = course_data()
    assert result.exit_code == 0 and "100%" in result.output and str(data.folder()) in result.output
    assert stored() == FILES
    assert course_data().exit_code == 0 and len(server.requests) == 5
    assert data.mnist(3, 8).X_train.shape == (6, 784)
    assert data.cifar10("cat", "dog").X_train.shape == (10, 3072)


@pytest.mark.parametrize("load", [data.mnist, data.cifar10])
def test_a_loader_never_downloads(server, load):
    with pytest.raises(FileNotFoundError, match=f"run `course data {load.__name__}`"):
        load()
    assert server.requests == [] and not data.folder().exists()


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failed_download_leaves_nothing_and_the_next_mirror_is_tried(server, fault):
    server.offer(fault)
    result = course_data("cifar10")
    assert result.exit_code == 1 and FAULTS[fault] in result.output
    assert stored() == {}
    server.offer(fault, "good")
    assert course_data("cifar10").exit_code == 0
    assert stored() == {ARCHIVE: FILES[ARCHIVE]}


def test_with_no_mirror_it_says_what_to_fetch_and_where_and_accepts_those_files(server):
    server.offer("forbidden")
    output = course_data().output
    assert all(f"/forbidden/{name}" in output for name in FILES)
    assert str(data.folder()) in output and "COURSE_DATA" in output
    assert len(server.requests) == 2  # one try for each set
    for name, content in FILES.items():
        (data.folder() / name).write_bytes(content)
    assert course_data().exit_code == 0 and len(server.requests) == 2


def test_one_set_may_be_named_without_a_list():
    assert data.download("cifar10") == data.folder() and list(stored()) == [ARCHIVE]


def test_a_download_can_be_read_by_others_who_share_the_folder():
    assert (data.download("cifar10") / ARCHIVE).stat().st_mode & stat.S_IROTH


def test_a_damaged_file_is_refused_and_then_replaced(server):
    course_data("mnist")
    (data.folder() / "t10k-labels-idx1-ubyte.gz").write_bytes(b"cut sh")
    with pytest.raises(FileNotFoundError, match=r"t10k-labels.*wrong checksum"):
        data.mnist()
    course_data("mnist")
    assert len(server.requests) == 5 and len(data.mnist().y_test) == 2


def test_a_mirror_with_its_own_checksum_is_accepted_and_kept(server):
    server.offer("forbidden", "repacked")
    assert course_data("cifar10").exit_code == 0
    server.offer("good", "repacked")
    assert course_data("cifar10").exit_code == 0
    assert stored() == {ARCHIVE: REPACKED} and len(data.cifar10().y_test) == 2


def test_an_unknown_set_or_an_unusable_folder_is_named_before_any_download(server, monkeypatch):
    assert "'mnist' or 'cifar10', but is 'cifar'" in course_data("mnist", "cifar").output
    monkeypatch.setenv("COURSE_DATA", __file__)
    result = course_data()
    assert result.exit_code == 1 and "test_download.py" in result.output
    assert server.requests == []


def test_the_default_folder_is_the_users_own(monkeypatch):
    monkeypatch.delenv("COURSE_DATA")
    assert data.folder().name == "descent-course" and data.folder().is_absolute()


def test_the_chosen_folder_may_start_from_home_or_from_here(monkeypatch):
    for chosen, meant in [("~/sets", Path.home() / "sets"), ("sets", Path.cwd() / "sets")]:
        monkeypatch.setenv("COURSE_DATA", chosen)
        assert data.folder() == meant
    monkeypatch.setenv("COURSE_DATA", "")
    assert data.folder().name == "descent-course"
