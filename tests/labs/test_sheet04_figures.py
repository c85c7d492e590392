"""The experiment that sheet 04 asks students to interpret."""

import numpy as np

from course_lib.homework.sheets.sheet04 import importance_gradient
from course_lib.labs import sheet04
from course_lib.labs.shared.problems import line_fit


def test_the_uniform_curve_is_plain_sgd_and_yours_outlasts_it(monkeypatch):
    drawn, curves = {}, sheet04.curves

    def recording(axes, sizes, worst, **style):
        drawn.update(worst, sizes=sizes)
        curves(axes, sizes, worst, **style)

    monkeypatch.setattr(sheet04, "curves", recording)
    sheet04.far_point(importance_gradient.reference)

    near = line_fit()
    X, y = np.vstack([near.loss.X, [1, 30]]), np.append(near.loss.y, 16)
    best, errors = np.linalg.lstsq(X, y)[0], []
    for rows in np.random.default_rng(0).integers(101, size=(300, 5)).T:
        beta = near.start
        for step, j in enumerate(rows):
            beta = beta - drawn["sizes"][7] * 2 * (X[j] @ beta - y[j]) * X[j]
            if step >= 100:
                errors.append(np.sum((beta - best) ** 2))
    assert np.isclose(drawn["uniform sampling"][7], max(errors))
    assert (drawn["your sampling"][5:11] < drawn["uniform sampling"][5:11] / 100).all()
