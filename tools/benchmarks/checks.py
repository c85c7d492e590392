"""The slowest check of each sheet, over all its right and wrong answers."""

from time import process_time

from course_lib.homework import Sheet
from course_lib.homework.catalogue import bundled
from tests.homework.answers import answers_to, namespace_with


def timings(number):
    module = answers_to(number)
    for answers in module.ANSWERS:
        for body in [*answers.right, *(body for body, _ in answers.wrong_bodies())]:
            namespace = namespace_with(answers.signature, body, getattr(module, "PRELUDE", ""))
            sheet, start = Sheet(number, namespace), process_time()
            sheet.check(answers.name)
            yield process_time() - start, answers.name


def table():
    yield ["Sheet", "Slowest check", "Processor time, ms"]
    for number in bundled():
        seconds, name = max(timings(number))
        yield [number, f"`{name}`", f"{1000 * seconds:.0f}"]
