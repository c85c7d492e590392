"""The learners of `pac` beside the NumPy loops that a student would write, on one thread."""

import tracemalloc
from functools import partial
from time import process_time
from timeit import repeat

import numpy as np
from threadpoolctl import threadpool_limits

from course_lib import pac

FORMULA = [(1, -5, 10), (-3, 2), (-1, 2, 10)]


def plain_rectangles(n, runs):
    (low, high), rng, errors = pac.Rectangle().target, np.random.default_rng(0), []
    for _ in range(runs):
        X = rng.random((n, 2))
        inside = X[((low <= X) & (high >= X)).all(axis=1)]
        covered = (inside.max(axis=0) - inside.min(axis=0)).prod() if len(inside) else 0
        errors.append(0.5 - covered)
    return errors


def our_dnf(d, n):
    """From nothing: list the terms, draw the examples, learn, and check the fit."""
    problem = pac.DNF(d, FORMULA)
    return pac.fit(problem, *pac.sample(problem, n))


def plain_dnf(d, n):
    """One pass per term over contiguous Boolean columns, with a byte for each example."""
    problem = pac.DNF(d, FORMULA)
    X, y = pac.sample(problem, n)
    columns = np.ascontiguousarray(X[~y].T)
    literal = {sign * (i + 1): columns[i] == (sign > 0) for i in range(d) for sign in (1, -1)}
    terms = problem.terms.tolist()
    return [(a, b, c) for a, b, c in terms if not (literal[a] & literal[b] & literal[c]).any()]


def jobs():
    for n, runs in [(100, 10_000), (100, 1000), (20, 10_000), (1000, 1000)]:
        yield (
            f"{runs:,} rectangles, n = {n:,}",
            partial(pac.experiment, pac.Rectangle(), n, runs),
            partial(plain_rectangles, n, runs),
        )
    for d in (10, 20, 30):
        n = pac.sample_size(0.1, 0.05, pac.dnf_log_size(d))
        yield f"3-DNF, d = {d}, n = {n:,}", partial(our_dnf, d, n), partial(plain_dnf, d, n)


def megabytes(job):
    tracemalloc.start()
    job()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def table():
    yield ["Job", "Ours, ms", "Peak MB", "NumPy loop, ms", "Ratio"]
    with threadpool_limits(1):
        for name, *pair in jobs():
            ours, theirs = (
                1000 * min(repeat(job, timer=process_time, number=1, repeat=5)) for job in pair
            )
            peak = megabytes(pair[0])
            yield [name, f"{ours:.1f}", f"{peak:.0f}", f"{theirs:.1f}", f"{theirs / ours:.1f}"]
