"""Halt a student's call that runs on without end, or that hands its job to the library."""

import dis
import gc
import linecache
import sys
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import FrameType
from typing import Any

Namespace = Mapping[str, Any]
MOST_LINES = 100_000  # counted, not timed, so that a slow machine rejects nothing
SELF_JUMP = bytes([dis.opmap["JUMP_BACKWARD"], 1])  # `while True: pass` starts no line in 3.11


class Halt(BaseException):
    """Ends a student's call. It is no Exception, so `except Exception` cannot swallow it."""


@dataclass(frozen=True)
class Watch:
    """Watches the code of `namespace`, which must stay out of the modules `off_limits`."""

    namespace: Namespace
    off_limits: str | tuple[str, ...]

    def __call__(self) -> "_Tracer":
        """A context in which one call is watched."""
        return _Tracer(self)

    def own_line(self, error: BaseException) -> str:
        """The last line of the student's own code that the error passed through."""
        where = ""
        for frame, number in traceback.walk_tb(error.__traceback__):
            if frame.f_globals is self.namespace:
                text = linecache.getline(frame.f_code.co_filename, number).strip()[:200]
                where = f"\nSee line {number} of your cell, in {frame.f_code.co_name}: {text}"
        return where


class _Tracer:
    """Follows one call. A bare `except:` catches even a Halt or an interrupt, so once the call
    must end, each further line of the student's code raises again.
    """

    def __init__(self, watch: Watch) -> None:
        self.namespace, self.off_limits = watch.namespace, watch.off_limits
        self.lines, self.active = 0, True
        self.ending: Callable[[], BaseException] | None = None

    def __enter__(self) -> None:
        # A collection runs other code's finalisers, which would be taken for the student's calls.
        self.previous, self.was_collecting = sys.gettrace(), gc.isenabled()
        gc.disable()
        sys.settrace(self.enter)

    def __exit__(self, *_: object) -> None:
        self.active = False
        sys.settrace(self.previous)
        if self.was_collecting:
            gc.enable()

    def enter(self, frame: FrameType, event: str, _: Any) -> Any:
        if frame.f_globals is self.namespace:
            frame.f_trace_opcodes = SELF_JUMP in frame.f_code.co_code
            return self.count
        module = frame.f_globals.get("__name__") or ""
        if self.off_limits and module.startswith(self.off_limits) and not self.ending:
            package = ".".join(module.split(".")[:2])
            self.ending = lambda: Halt(f"hands the job to {package}. Write this one yourself.")
            self.end(frame)
        return None

    def count(self, frame: FrameType, event: str, detail: Any) -> Any:
        if event == "line" or (event == "opcode" and _spins(frame)):
            self.lines += 1
            if self.lines > MOST_LINES and not self.ending:
                self.ending = lambda: Halt(
                    f"was still running after {MOST_LINES:,} lines. Does a loop never end? "
                    "If it is only long, look for a shorter way."
                )
            if self.ending:
                self.end(frame)
        elif event == "exception" and detail[0] is KeyboardInterrupt:
            self.ending = KeyboardInterrupt
        return self.count

    def end(self, frame: FrameType) -> None:
        assert self.ending
        frame.f_trace = _Resumer(self, frame)
        raise self.ending()


def _spins(frame: FrameType) -> bool:
    return frame.f_code.co_code.startswith(SELF_JUMP, frame.f_lasti)


@dataclass(eq=False)
class _Resumer:
    """When a tracer raises, Python stops tracing and drops the frame's own tracer. This one takes
    that place, and starts the tracing again as it is dropped.
    """

    tracer: _Tracer
    frame: FrameType

    def __call__(self, *_: Any) -> None:
        pass

    def __del__(self) -> None:
        if self.tracer.active:
            sys.settrace(self.tracer.enter)
            if self.frame.f_globals is self.tracer.namespace:
                self.frame.f_trace = self.tracer.count
