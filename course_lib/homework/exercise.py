"""All that the author of a sheet imports. Each kind of exercise has a probe and a judge."""

from course_lib.homework.cases import Formula, arrays, named, tidy, times
from course_lib.homework.judges.function import Code
from course_lib.homework.judges.number import Number
from course_lib.homework.judges.random_function import Event, Random, equally_likely
from course_lib.homework.judges.verdict import Verdict
from course_lib.homework.probes.calls import Case
from course_lib.homework.probes.watch import Halt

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
