"""The limits that a worker puts on itself before it runs a notebook."""

import sys
from typing import Any, NamedTuple

LARGEST_FILE = 100_000_000
SPAWNING = {"os.fork", "os.forkpty", "os.posix_spawn", "os.system", "subprocess.Popen"}


class Limits(NamedTuple):
    memory: int  # bytes
    seconds: int  # of processor time, in all
    confined: bool  # whether it is in the sandbox


def impose(limits: Limits) -> None:
    if sys.platform == "linux":
        import resource

        ceilings = {
            resource.RLIMIT_AS: limits.memory,
            resource.RLIMIT_CPU: limits.seconds,
            resource.RLIMIT_FSIZE: LARGEST_FILE,
            resource.RLIMIT_CORE: 0,
        }
        if limits.confined:
            ceilings |= {resource.RLIMIT_NPROC: 8, resource.RLIMIT_NOFILE: 64}
        for kind, most in ceilings.items():
            hard = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (most if hard < 0 else min(most, hard),) * 2)
    if limits.confined:
        sys.addaudithook(refuse_to_spawn)  # root is exempt from RLIMIT_NPROC


def refuse_to_spawn(event: str, _: Any) -> None:
    if event in SPAWNING:
        raise PermissionError("Graded code cannot start other programs.")
