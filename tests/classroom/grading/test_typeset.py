"""The written answers, as a browser shows them."""

import pytest

from course_lib.classroom.grading import pages, typeset
from tests.browser.jupyterlab_session import CHROMIUM, offline_page

MEDDLING = r"""<b>bold</b> <script>document.title = "ran"</script> $\text{<b>bold</b>}$
$\href{#a}{x}$ $\mmlToken{mi}[href="#a"]{x}$ $\require{html}$ $\style{color:lime}{x}$
$\def\beta{0}$ $\renewcommand{\beta}{0}$ $\DeclareMathOperator{\beta}{0}$ $x\label{a}$ $\frac{$"""
PROOF = r"So $a<\beta$, and \begin{align} x &= \frac12 \label{a} \end{align}"


@pytest.mark.slow
def test_tex_is_typeset_and_an_answer_changes_nothing_else(tmp_path, require):
    require(CHROMIUM, "needs Chromium")
    path = tmp_path / "été 1" / "written.html"
    answers = map(typeset.passage, [MEDDLING, PROOF, "\n" * 500, PROOF])
    pages.write_page(path, "Answers", [typeset.scripts(path.parent), *answers])
    with offline_page() as page:
        page.route("file://**", lambda route: route.continue_())
        page.goto(path.as_uri())
        for proof in page.locator("blockquote").all()[1::2]:
            proof.scroll_into_view_if_needed()
            proof.locator("[data-mml-node=mfrac]").wait_for(timeout=20_000)
            assert proof.locator("[data-c='1D6FD']").count() == 1  # β
        assert page.title() == "Answers"
        assert page.locator("blockquote :is(a, b, script, [style*=lime])").count() == 0
        assert page.locator("pre").first.text_content() == MEDDLING


def test_without_mathjax_the_page_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(typeset, "find_spec", lambda name: None)
    assert "[site]" in typeset.scripts(tmp_path) and not list(tmp_path.iterdir())
