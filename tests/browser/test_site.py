"""The static site, served on loopback and read in Chromium with no other host in reach."""

import subprocess
from functools import partial
from html.parser import HTMLParser
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from inspect import ismodule
from threading import Thread
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from course_lib.classroom import material, notebooks
from course_lib.classroom.publishing import site
from course_lib.classroom.publishing.site import pages
from tests.browser import jupyterlab_session as session

pytestmark = pytest.mark.slow

PAGES = [path for path in material.course_notebooks() if path.parent.name != "solutions"]
GUIDES = [
    page.relative_to(material.MATERIAL).with_suffix("").as_posix()
    for page in sorted((material.MATERIAL / "docs").rglob("*.md"))
]
PHONE = {"width": 375, "height": 700}


class Links(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.anchors, self.targets, self.loaded = set(), [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        self.anchors.add(found.get("id"))
        if address := found.get("href") or found.get("src"):
            (self.targets if tag == "a" else self.loaded).append(urlsplit(address))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("site") / "le livre à moi"
    done = subprocess.run([session.COURSE, "site", "--out", out], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return out


@pytest.fixture(scope="module")
def visit(folder, require):
    """Opens a page. The site is served below the root, as on GitHub Pages."""
    require(session.CHROMIUM, "needs chromium on PATH")
    handler = partial(SimpleHTTPRequestHandler, directory=folder.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, session.offline_page() as page:
        Thread(target=server.serve_forever, daemon=True).start()
        page.set_viewport_size(PHONE)

        def go(name):
            page.goto(f"http://127.0.0.1:{server.server_port}/{folder.name}/{name}")
            return page

        yield go
        server.shutdown()


def test_every_link_leads_somewhere_and_nothing_is_loaded_from_elsewhere(folder):
    pages = {path: Links(path) for path in folder.rglob("*.html") if "_static" not in path.parts}
    assert len(pages) > len(PAGES) + len(GUIDES)
    for path, links in pages.items():
        assert not [address for address in links.loaded if address.netloc], path
        for address in links.targets + links.loaded:
            if not address.scheme:
                target = (path.parent / unquote(address.path)).resolve() if address.path else path
                assert target.exists(), (path, address)
                assert not address.fragment or unquote(address.fragment) in pages[target].anchors


@pytest.mark.parametrize("path", PAGES, ids=str)
def test_a_notebook_reads_on_a_phone_with_its_maths_and_figures(visit, path):
    page = visit(path.with_suffix(".html").as_posix())
    article = page.locator("article")
    expect(article.locator("mjx-container").first).to_be_attached()
    page.evaluate("MathJax.startup.promise")
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert article.locator("[data-mml-node=merror]").count() == 0
    article.locator("code").evaluate_all("spans => spans.forEach(span => span.remove())")
    prose = "".join(article.locator("p, summary, td").all_inner_texts())
    assert not [raw for raw in ("$", "\\(", "\\[", "**") if raw in prose]
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    cells = notebooks.read(material.MATERIAL / path).cells
    stored = [o for c in cells for o in c.get("outputs", []) if "image/png" in o.get("data", {})]
    assert article.locator("img[alt]").count() >= max(1, len(stored))


@pytest.mark.parametrize("name", pages.MATHEMATICS)
def test_the_reference_has_every_public_name_and_no_other(folder, name):
    package, public = import_module(f"course_lib.{name}"), set()
    for key in package.__all__:
        member = getattr(package, key)
        public |= set(member.__all__) if ismodule(member) else {key}
    anchors = Links(folder / "reference" / f"{name}.html").anchors - {None}
    modules = {anchor.removeprefix("module-") for anchor in anchors if anchor.startswith("module-")}
    paths = (anchor.rpartition(".") for anchor in anchors)
    assert {key for module, _, key in paths if module in modules} == public
    assert not [anchor for anchor in anchors if "._" in anchor]


@pytest.mark.parametrize("name", ["index", *GUIDES, "reference/optimize"])
def test_a_guide_fits_a_phone(visit, name):
    page = visit(f"{name}.html")
    expect(page.locator("article h1")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


@pytest.mark.parametrize(
    ("name", "handle", "hidden"),
    [
        ("notebooks/00_start_here", "(a) 11", "A gradient keeps them apart"),
        ("exercises/01_gradient_descent", "Solution", "this direction is downhill"),
    ],
)
def test_a_reply_or_a_solution_waits_for_a_click(visit, name, handle, hidden):
    page = visit(f"{name}.html")
    expect(page.get_by_text(hidden)).to_be_hidden()
    page.locator("article summary", has_text=handle).first.click()
    expect(page.get_by_text(hidden)).to_be_visible()


def test_search_finds_a_lesson_and_a_function(visit):
    results = visit("search.html?q=adadelta").locator("#search-results")
    expect(results).to_contain_text("06 · Adaptive step sizes")
    expect(results).to_contain_text("course_lib.optimize.rules.adadelta")


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(ValueError, match="already holds other files"):
        site.build(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
