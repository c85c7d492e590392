"""The written answers, as a browser shows them."""

import nbformat
import pytest

from course_lib.classroom.grading import typeset
from tests.browser.jupyterlab_session import CHROMIUM, offline_page
from tests.classroom.submissions import graded, notebook, saved

MEDDLING = r"""<b>bold</b> <script>document.title = "ran"</script> $\text{<b>bold</b>}$
$\href{#a}{x}$ $\mmlToken{mi}[href="#a"]{x}$ $\require{html}$ $\style{color:lime}{x}$
$\def\beta{0}$ $\renewcommand{\beta}{0}$ $\DeclareMathOperator{\beta}{0}$ $x\label{a}$ $\frac{$"""
PROOF = r"So $a<\beta$, and \begin{align} x &= \frac12 \label{a} \end{align}"


def written_page(folder, quiz, answers):
    book = nbformat.read(quiz, 4)
    book.cells.append(nbformat.v4.new_markdown_cell("### 3. Why (written, 4 points)"))
    nbformat.write(book, quiz)
    files = {
        f"{n}.ipynb": notebook(
            'Sheet("quiz.py", globals())', ("markdown", f"Your answer to exercise 3: {x}")
        )
        for n, x in enumerate(answers)
    }
    graded(saved(folder / "inbox", files), "--no-sandbox", sheet=quiz)
    return folder / "grades_report" / "written.html"


@pytest.mark.slow
def test_tex_is_typeset_and_an_answer_changes_nothing_else(tmp_path, quiz, require):
    require(CHROMIUM, "needs Chromium")
    path = written_page(tmp_path / "été 1", quiz, [MEDDLING, PROOF, "." + "\n" * 500 + ".", PROOF])
    with offline_page() as page:
        page.route("file://**", lambda route: route.continue_())
        page.goto(path.as_uri())
        for proof in page.locator("blockquote").all()[2::2]:
            proof.scroll_into_view_if_needed()
            proof.locator("[data-mml-node=mfrac]").wait_for(timeout=20_000)
            assert proof.locator("[data-c='1D6FD']").count() == 1  # β
        assert page.title() == "Sheet quiz: written answers"
        assert page.locator("blockquote :is(a, b, script, [style*=lime])").count() == 0
        assert page.locator("pre").first.text_content() == MEDDLING


def test_without_mathjax_the_page_says_how_to_get_it(tmp_path, quiz, monkeypatch):
    monkeypatch.setattr(typeset, "find_spec", lambda name: None)
    text = written_page(tmp_path, quiz, [PROOF]).read_text("utf-8")
    assert "[site]" in text and "<script" not in text
