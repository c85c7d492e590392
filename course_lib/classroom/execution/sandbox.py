"""The bubblewrap command that runs Python with its libraries, and nothing else of this machine."""

import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from course_lib.classroom.execution.confinement import LARGEST_FILE
from course_lib.classroom.execution.runner import ENVIRONMENT
from course_lib.classroom.material import PACKAGE, WHEEL_MATERIAL
from course_lib.homework import sheets

ISOLATION = """--unshare-all --unshare-user --disable-userns --cap-drop ALL --die-with-parent
--new-session --clearenv --proc /proc --dev /dev""".split()  # noqa: SIM905
SYSTEM = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache"]
CHECKS = Path(*sheets.__name__.split(".")[1:])  # within the package
HOME = "/home/student"
CHOICES = """Students' code is not run without one. The choices (see docs/lecturers/grading.md):
  - On Linux, install bubblewrap 0.8 or later: sudo apt install bubblewrap
  - On Windows, do that in WSL 2, and grade there.
  - Grade in a container, with the command in docs/lecturers/grading.md.
  - Add --no-sandbox, if you trust every submission with all your files and your network."""
RESTRICTION = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
APPARMOR = """AppArmor seems to be blocking bubblewrap, as it does on Ubuntu 24.04. These two
commands allow that one program to make a sandbox. Run them once, and then grade again:
  printf 'abi <abi/4.0>,\\nprofile bwrap "{bwrap}" flags=(unconfined) {{\\n  userns,\\n}}\\n' \\
    | sudo tee /etc/apparmor.d/course-bwrap
  sudo apparmor_parser -r /etc/apparmor.d/course-bwrap
Without sudo, see the other choices in docs/lecturers/grading.md."""


def python_command(secrets: Iterable[Path] = ()) -> list[str]:
    """A command that stands for `python`. It refuses if it would show one of the `secrets`."""
    bwrap = shutil.which("bwrap")
    if not bwrap:
        raise ValueError(f"There is no sandbox: bwrap was not found.\n{CHOICES}")
    python, base = Path(sys.executable).resolve(), Path(sys.base_prefix).resolve()
    sites = [*site.getsitepackages(), site.getusersitepackages()]
    packages = [Path(folder).resolve() for folder in sys.path if folder in sites]
    libraries = [*map(Path, SYSTEM), base / "lib", base / "lib64", *packages, PACKAGE]
    visible = [path for path in dict.fromkeys([*libraries, python]) if path.exists()]
    for secret in secrets:
        for path in visible:
            if secret.resolve().is_relative_to(path.resolve()):
                raise ValueError(f"Move {secret} out of {path}, which students' code can read.")

    # This copy of the course holds answers, and so does any other that is installed in view.
    patterns = ["course_lib", "python*/*-packages/course_lib"]
    copies = {copy for path in visible for pattern in patterns for copy in path.glob(pattern)}
    answers = [copy / part for copy in {PACKAGE, *copies} for part in (CHECKS, WHEEL_MATERIAL)]
    hidden = sorted(str(path) for path in answers if path.is_dir())

    search_path = os.pathsep.join(map(str, [PACKAGE.parent, *packages]))
    environment = ENVIRONMENT | {"HOME": HOME, "TMPDIR": HOME, "PYTHONPATH": search_path}
    command = [bwrap, *ISOLATION, "--size", str(LARGEST_FILE), "--tmpfs", HOME, "--chdir", HOME]
    for path in visible:
        command += ["--ro-bind", str(path), str(path)]
    for folder in hidden:
        command += ["--tmpfs", folder]
    for folder in [*hidden, "/proc", "/dev", "/"]:
        command += ["--remount-ro", folder]
    for name, value in environment.items():
        command += ["--setenv", name, value]
    command += [str(python), "-S"]

    trial = subprocess.run([*command, "-c", ""], capture_output=True, text=True, env={})
    if trial.returncode:
        raise ValueError(
            f"There is no sandbox: {trial.stderr.strip()}\n{_remedy(bwrap, trial.stderr)}"
        )
    return command


def _remedy(bwrap: str, complaint: str) -> str:
    restricted = RESTRICTION.is_file() and RESTRICTION.read_bytes().strip() == b"1"
    if restricted or "RTM_NEWADDR" in complaint:
        return APPARMOR.format(bwrap=Path(bwrap).resolve())
    return CHOICES
