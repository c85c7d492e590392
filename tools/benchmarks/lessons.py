"""Each notebook from a cold kernel to its last cell, with the kernel's peak memory (on Linux)."""

import time

from course_lib.classroom import material, notebooks

PEAK = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"


def table():
    yield ["Notebook", "Seconds", "Peak memory, MB"]
    for name in material.course_notebooks():
        path = material.MATERIAL / name
        notebook = notebooks.from_code([*notebooks.code_of(notebooks.read(path)), PEAK])
        start = time.perf_counter()
        notebooks.execute(notebook, path.parent)
        seconds, kilobytes = time.perf_counter() - start, int(notebook.cells[-1].outputs[0].text)
        yield [f"`{name.with_suffix('')}`", f"{seconds:.1f}", f"{kilobytes / 1000:.0f}"]
