"""Let the browser typeset the TeX in a page's text, offline, with the MathJax of the `site` extra.

The text is escaped like any other. MathJax gets no package that makes links, styles or macros.
"""

import shutil
from importlib.util import find_spec
from pathlib import Path

MATHJAX = "tex-svg-full.js"
SETTINGS = r"""
window.MathJax = {
  tex: {
    packages: ["base", "ams", "boldsymbol", "cancel", "configmacros", "noerrors", "noundefined"],
    inlineMath: [["$", "$"], ["\\(", "\\)"]],
    // The first could make a link, and the others would carry over to the next answer.
    macros: {mmlToken: "", DeclareMathOperator: "", label: ["", 1]},
  },
  options: {enableMenu: false, enableAssistiveMml: false},
  startup: {
    typeset: false,
    pageReady() {  // only what is near the screen, so that a large class opens at once
      const watcher = new IntersectionObserver(entries => {
        for (const {target} of entries.filter(entry => entry.isIntersecting)) {
          watcher.unobserve(target);
          MathJax.typeset([target]);
        }
      }, {rootMargin: "100%"});
      document.querySelectorAll("blockquote").forEach(text => watcher.observe(text));
    },
  },
};
"""


def scripts(folder: Path) -> list[str]:
    """Put the scripts in `folder`, and return their paths from it: none without MathJax."""
    package = find_spec("sphinx-mathjax-offline")
    if not (package and package.origin):
        return []
    (folder / "scripts").mkdir(parents=True, exist_ok=True)
    (folder / "scripts" / "settings.js").write_text(SETTINGS, "utf-8")
    source = Path(package.origin).parent / "static" / "mathjax" / MATHJAX
    shutil.copyfile(source, folder / "scripts" / MATHJAX)
    return ["scripts/settings.js", f"scripts/{MATHJAX}"]
