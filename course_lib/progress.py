"""A progress bar that appears only when a job turns out to be long."""

from typing import NoReturn

from tqdm import tqdm

QUIET_SECONDS = 5


def bar(job: str, total: int, unit: str) -> "tqdm[NoReturn]":
    """Use it in a `with` statement, and call its `update` with each amount of work done."""
    return tqdm(
        total=total, desc=job, unit=f" {unit}", delay=QUIET_SECONDS, leave=False, miniters=0
    )
