"""A static book of the lessons, the sheets, the guides and the library, built by Sphinx."""

import shutil
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from course_lib.classroom.publishing.site import pages

MARKER = ".course-site"  # tells a site that may be rebuilt from a folder of someone's files


def build(out: Path) -> Path:
    """Write the site to `out`, from the stored outputs, and return its front page."""
    if not all(map(find_spec, ["myst_nb", "sphinx_book_theme", "sphinx-mathjax-offline"])):
        raise ValueError(
            "The site needs Sphinx. In a clone, use `uv run --extra site course site`. With pip, "
            "install '.[site]', 'FILE.whl[site]' or 'descent-course[site] @ git+URL'."
        )
    if out.exists() and any(out.iterdir()) and not (out / MARKER).exists():
        raise ValueError(f"{out} already holds other files. Choose a new or an empty folder.")
    from sphinx.cmd.build import build_main

    with TemporaryDirectory() as scratch:
        source, built = Path(scratch) / "source", Path(scratch) / "built"
        pages.write(source)
        settings = ["-c", str(Path(__file__).parent), "-d", str(Path(scratch) / "doctrees")]
        if build_main(["-q", *settings, str(source), str(built)]):
            raise ValueError("Sphinx could not build the site. Its messages are above.")
        shutil.copy(built / "README.html", built / "index.html")
        (built / MARKER).touch()
        shutil.copytree(built, out, dirs_exist_ok=True)
    return out / "index.html"
