"""Install the course as someone does who never sees the checkout."""

import shutil
import subprocess

from course_lib.classroom.material import MATERIAL


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commit_working_tree(folder):
    """Make `folder` a git repository of the course, with the litter that JupyterLab leaves."""
    shutil.copytree(MATERIAL, folder, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    (folder / "notebooks/.ipynb_checkpoints").mkdir()
    (folder / "notebooks/.ipynb_checkpoints/01_litter.ipynb").write_text("{}")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "test"]):
        run("git", *command, cwd=folder)
    return folder
