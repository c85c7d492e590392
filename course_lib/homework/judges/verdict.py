"""What a judge decides, and how a notebook shows it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from course_lib.display.colors import BLUE, GREEN, GREY, RED
from course_lib.display.notice import notice

COLORS = {"Correct": GREEN, "Not attempted": GREY, "Not yet": RED, "Recorded": BLUE}


class Verdict(NamedTuple):
    status: Literal["Correct", "Not attempted", "Not yet", "Recorded"]
    message: str = ""
    diagnosis: str = ""  # the part of the message that students with one mistake have in common

    @property
    def is_accepted(self) -> bool:
        return self.status in ("Correct", "Recorded")


def not_yet(evidence: str, diagnosis: str) -> Verdict:
    return Verdict("Not yet", evidence + diagnosis, diagnosis)


@dataclass(frozen=True, repr=False)
class Feedback:
    heading: str
    text: str
    color: str

    def __repr__(self) -> str:
        return f"{self.heading} {self.text}"

    def _repr_html_(self) -> str:
        return notice(self.heading, self.text, self.color)
