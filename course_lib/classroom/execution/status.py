"""What became of a submission."""

from typing import Literal, NamedTuple

Kind = Literal[
    "graded",
    "replaced",
    "unreadable",
    "wrong sheet",
    "wrong variant",
    "crashed",
    "timed out",
    "not graded",
]


class Status(NamedTuple):
    """Code decides by the `kind`. The `cause` is for people."""

    kind: Kind
    cause: str = ""

    def __str__(self) -> str:
        return f"{self.kind}: {self.cause}" if self.cause else self.kind


GRADED = Status("graded")
INTERRUPTED = Status("not graded", "the batch was interrupted")


class Unfinished(ValueError):
    """A run that has no score."""

    def __init__(self, status: Status) -> None:
        super().__init__(str(status))
        self.status = status
