"""Pack a sheet's probes for a process that cannot see the sheet's module."""

from collections.abc import Mapping
from types import ModuleType

import cloudpickle  # type: ignore[import-untyped]

from course_lib.homework.catalogue import exercises_in
from course_lib.homework.exercise import Code
from course_lib.homework.judges.form import Check


def packed(checks: Mapping[str, Check], seed: int) -> dict[str, bytes]:
    """Each probe with its inputs."""
    return {name: cloudpickle.dumps(check.task(seed)) for name, check in checks.items()}


def packed_probes(module: ModuleType, seed: int, *, new: bool = False) -> dict[str, bytes]:
    """Those of a sheet, for the student's inputs or for `new` ones.

    Functions of its own among the inputs are copied, with what they use.
    """
    checks = {
        name: exercise.on_new_inputs if new and isinstance(exercise, Code) else exercise
        for name, exercise in exercises_in(module).items()
    }
    cloudpickle.register_pickle_by_value(module)
    try:
        return packed(checks, seed)
    finally:
        cloudpickle.unregister_pickle_by_value(module)
