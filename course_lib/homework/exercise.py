"""All that the author of a sheet imports. Each kind of exercise has a probe and a judge."""

from course_lib.homework.cases import Formula, arrays, named, tidy, times
from course_lib.homework.chance import Event, Random, equally_likely
from course_lib.homework.function import Code
from course_lib.homework.number import Number
from course_lib.homework.probe import Case
from course_lib.homework.verdict import Verdict
from course_lib.homework.watch import Halt

Exercise = Number | Code

__all__ = [
    "Case",
    "Code",
    "Event",
    "Exercise",
    "Formula",
    "Halt",
    "Number",
    "Random",
    "Verdict",
    "arrays",
    "equally_likely",
    "named",
    "tidy",
    "times",
]
