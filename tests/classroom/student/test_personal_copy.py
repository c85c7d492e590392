import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from course_lib.classroom import files, material
from course_lib.classroom.student import personal_copy, server
from course_lib.cli import app
from tests.classroom.submissions import notebook, saved

LESSON = Path(material.FIRST_LESSON)


@pytest.fixture
def launches(monkeypatch):
    calls = []
    monkeypatch.setattr(server, "launch", lambda *call: calls.append(call))
    return calls


def test_a_second_copy_keeps_edits_and_restores_what_is_missing(tmp_path):
    assert personal_copy.copy_course(tmp_path).added == material.course_notebooks()
    missing = material.course_notebooks()[-1]
    (tmp_path / LESSON).write_text("my work")
    (tmp_path / missing).unlink()
    assert personal_copy.copy_course(tmp_path) == personal_copy.Copied(added=[missing])
    assert (tmp_path / LESSON).read_text() == "my work"
    found = {path.relative_to(tmp_path) for path in tmp_path.rglob("*.ipynb")}
    assert found == set(material.course_notebooks())


def test_an_upgrade_replaces_only_what_was_never_edited(tmp_path, monkeypatch):
    release, mine = tmp_path / "release", tmp_path / "mine"
    ran, edited, sheet = map(Path, ["notebooks/01_a", "notebooks/02_b", "exercises/01_a"])
    monkeypatch.setattr(personal_copy, "MATERIAL", release)
    monkeypatch.setattr(personal_copy, "course_notebooks", lambda: [ran, edited, sheet])
    saved(release, dict.fromkeys([ran, edited, sheet], notebook("old")))
    personal_copy.copy_course(mine)
    output = notebook("old", "").replace(b'"source"', b'"outputs": [1], "source"')
    saved(mine, {ran: output, edited: notebook("my notes"), sheet: notebook("my answer")})
    assert personal_copy.copy_course(mine) == personal_copy.Copied()

    saved(release, dict.fromkeys([ran, edited, sheet], notebook("new")))
    copied = personal_copy.copy_course(mine)
    (new,) = copied.beside
    assert copied.updated == [ran] and new.stem.startswith("02_b_new")
    expected = {ran: "new", edited: "my notes", new: "new", sheet: "my answer"}
    assert all((mine / name).read_bytes() == notebook(text) for name, text in expected.items())
    (mine / new).unlink()
    assert personal_copy.copy_course(mine) == personal_copy.Copied()


def test_an_untouched_sheet_of_the_first_format_is_updated_and_an_answered_one_kept(tmp_path):
    stored = Path(__file__).parents[1] / "grading" / "release_0_2_0.zip"
    blank, answered = "exercises/03_armijo_line_search.ipynb", "exercises/02_step_sizes.ipynb"
    with zipfile.ZipFile(stored) as archive:
        work = archive.read("answered/02_step_sizes.ipynb")
        saved(tmp_path, {blank: archive.read("blank_03.ipynb"), answered: work})
    assert personal_copy.copy_course(tmp_path).updated == [Path(blank)]
    assert (tmp_path / answered).read_bytes() == work


def test_an_interrupted_copy_leaves_no_half_notebook(tmp_path, monkeypatch):
    def full_disk(path, content):
        path.write_text("half")
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full_disk)
    with pytest.raises(OSError, match="No space"):
        personal_copy.copy_course(tmp_path)
    assert not list(tmp_path.rglob("*.ipynb"))


def test_options_alone_open_the_checkout(launches):
    assert CliRunner().invoke(app, ["lab", "--port", "9999", "--no-browser"]).exit_code == 0
    assert launches == [(material.MATERIAL, ["--port", "9999", "--no-browser"])]


def test_a_folder_gets_a_copy(launches, tmp_path):
    folder = tmp_path.resolve() / "mes leçons"
    assert CliRunner().invoke(app, ["lab", str(folder), "--no-browser"]).exit_code == 0
    assert launches == [(folder, ["--no-browser"])] and (folder / LESSON).is_file()


def test_a_file_in_place_of_the_folder_is_an_error(launches, tmp_path):
    (tmp_path / "notes").write_text("mine")
    result = CliRunner().invoke(app, ["lab", str(tmp_path / "notes")])
    assert result.exit_code == 1 and "notes" in result.output and not launches


def test_a_file_is_drafted_in_its_own_folder_and_so_gets_that_folders_permissions(
    tmp_path, monkeypatch
):
    drafts, replace = [], Path.replace
    monkeypatch.setattr(Path, "replace", lambda *paths: drafts.append(paths[0]) or replace(*paths))
    files.write_whole(tmp_path / "whole", b"text")
    (tmp_path / "plain").write_bytes(b"text")
    assert [draft.parent for draft in drafts] == [tmp_path]
    assert len(both := [*tmp_path.iterdir()]) == 2
    assert len({(file.stat().st_mode, file.read_bytes()) for file in both}) == 1
