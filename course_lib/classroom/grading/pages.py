"""Pages from the templates. Whatever is put into them is escaped, and so stays text."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    undefined=StrictUndefined,
    extensions=["jinja2.ext.do"],
)


def write_page(path: Path, template: str, **values: object) -> None:
    """Piece by piece, so that a page for a thousand students needs no more memory than one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", errors="replace") as page:
        page.writelines(TEMPLATES.get_template(template).generate(values))
