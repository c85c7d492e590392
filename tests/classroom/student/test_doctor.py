import json
import sys

from typer.testing import CliRunner

from course_lib.classroom.student import doctor
from course_lib.cli import app


def test_a_sound_installation_passes():
    result = CliRunner().invoke(app, ["doctor"])
    assert result.exit_code == 0 and result.output.count("ok ") == len(doctor.CHECKS)


def test_each_fault_is_named_with_its_remedy(tmp_path, monkeypatch):
    kernel = tmp_path / "kernels" / "python3"
    kernel.mkdir(parents=True)
    stale = {
        "argv": [str(tmp_path / "deleted-python")],
        "display_name": "old",
        "language": "python",
    }
    (kernel / "kernel.json").write_text(json.dumps(stale))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setattr(doctor, "MATERIAL", tmp_path)
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    result = CliRunner().invoke(app, ["doctor"])
    assert result.exit_code == 1 and result.output.count("To fix it") == 3
    assert all(f"FAIL {part}" in result.output for part in ("libraries", "lessons", "kernel"))
