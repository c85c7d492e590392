"""Algorithm 1 as a student would write it, with every coordinate of θ and of ξ."""

from math import exp

import numpy as np


def plain_run(dim, mean_norm, sigma, step_size, loss, test, rng):
    """The final θ and the number of updates. μ lies along the first axis."""
    mu, theta, updates = mean_norm * np.eye(1, dim)[0], np.zeros(dim), 0
    while True:
        xi = mu + sigma * rng.standard_normal(dim)
        margin = float(xi @ theta)
        tested = (mu + sigma * rng.standard_normal(dim)) @ theta if test == "fresh" else margin
        if tested >= 1:
            return theta, updates
        pull = 1 / (1 + exp(margin)) if loss == "logistic" else margin < 1
        theta += step_size * pull * xi
        updates += 1
