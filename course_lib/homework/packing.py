"""Pack a sheet's probes for a process that cannot see the sheet's module."""

from collections.abc import Mapping
from types import ModuleType

import cloudpickle  # type: ignore[import-untyped]

from course_lib.homework.catalogue import exercises_in
from course_lib.homework.judges.form import Check


def packed(checks: Mapping[str, Check], seed: int) -> dict[str, bytes]:
    """Each probe with its inputs."""
    return {name: cloudpickle.dumps(check.task(seed)) for name, check in checks.items()}


def packed_probes(module: ModuleType, seed: int) -> dict[str, bytes]:
    """Those of a sheet. Functions of its own among the inputs are copied, with what they use."""
    cloudpickle.register_pickle_by_value(module)
    try:
        return packed(exercises_in(module), seed)
    finally:
        cloudpickle.unregister_pickle_by_value(module)
