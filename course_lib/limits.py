"""Refuse a job that is too large, before it takes any memory or time."""

MOST_NUMBERS = 200_000_000  # in any one working array


def at_most(limit: float, size: float, what: str, remedy: str) -> None:
    """`what` names the size, in the caller's own arguments where it can.

    >>> at_most(100, 20 * 30, "runs × steps", "Make fewer runs.")
    Traceback (most recent call last):
    ValueError: This is too large: runs × steps is 600, and the limit is 100. Make fewer runs.
    """
    if size > limit:
        raise ValueError(
            f"This is too large: {what} is {size:,.0f}, and the limit is {limit:,.0f}. {remedy}"
        )
