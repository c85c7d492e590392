"""A progress bar that appears, and imports tqdm, only when a job turns out to be long."""

from time import monotonic
from typing import TYPE_CHECKING, NoReturn, Self

if TYPE_CHECKING:
    from tqdm import tqdm

QUIET_SECONDS = 5


class Bar:
    """Use it in a `with` statement, and call `update` with each amount of work done."""

    def __init__(self, job: str, total: int | None, unit: str) -> None:
        self._job, self._total, self._unit = job, total, unit
        self._done, self._due = 0, monotonic() + QUIET_SECONDS
        self._shown: tqdm[NoReturn] | None = None

    def update(self, amount: int = 1) -> None:
        self._done += amount
        if self._shown is not None:
            self._shown.update(amount)
        elif monotonic() >= self._due:
            from tqdm import tqdm

            self._shown = tqdm(
                desc=self._job,
                total=self._total,
                initial=self._done,
                unit=f" {self._unit}",
                leave=False,
                miniters=0,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown is not None:
            self._shown.close()
