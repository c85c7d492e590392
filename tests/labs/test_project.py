"""The problems and scoreboard of sheet 13's project, and what its solutions say of the figures."""

import numpy as np
import pytest

from course_lib import data
from course_lib.homework.sheets import sheet13 as checks
from course_lib.labs import project, sheet13
from course_lib.labs.shared import trials


def test_spotting_relabels_the_bundled_digits():
    images, pair = project.spotting(4, 7), data.mnist_sample(4, 7)
    for X, y, theirs in [
        (images.X_train, images.y_train, pair.X_train),
        (images.X_test, images.y_test, pair.X_test),
    ]:
        assert len(X) == 5 * len(theirs)
        assert {row.tobytes() for row in X[y == 1]} == {row.tobytes() for row in theirs}


def test_tuning_never_reads_a_test_image(monkeypatch):
    images = project.spotting(0)
    blind = data.Dataset(images.X_train, images.y_train, None, None, images.names)
    monkeypatch.setattr(project, "TUNING", [(0,)])
    monkeypatch.setattr(project, "spotting", lambda *_: blind)
    cells = project.scoreboard("epoch").data.splitlines()[2].strip("| ").split(" | ")
    split = project.tuning_split(images)
    epoch, plateau = (trials.trials(split, rule, runs=5) for rule in ("epoch", "plateau"))
    assert cells[2:4] == ["0.00 ± 0.00", "1.00"]
    gap = 100 * np.mean(epoch["accuracy"] - plateau["accuracy"])
    assert float(cells[4].split()[0]) == pytest.approx(gap, abs=0.006)
    assert float(cells[5]) == pytest.approx(plateau["cost"].mean() / 3200, abs=0.006)


@pytest.mark.parametrize("digits", [(), (10,), ([4, 7],), tuple(range(10))])
def test_spotting_needs_some_digits_but_not_all(digits):
    with pytest.raises(ValueError, match="digit"):
        project.spotting(*digits)


def test_the_bet_is_valid_at_any_stop_but_too_bold_for_a_narrow_edge():
    luck = np.random.default_rng(1).random((2000, 2000))
    false, narrow, wide = (
        np.mean([checks.rich_after(run < error, 0.1, 0.05) > 0 for run in luck])
        for error in (0.1, 0.08, 0.04)
    )
    assert false < 0.05 + 0.015 and false < narrow < 0.5 and wide > 0.99
    assert sheet13.peeking_lab(checks.rich_after).draw(error=0.1).solved
