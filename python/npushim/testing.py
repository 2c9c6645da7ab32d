"""What the `npushim` fixture gives a test."""

from __future__ import annotations

import ctypes
import os
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Callable, NamedTuple

from ._run import Run

ALL_DEVICES = -1
# Of each call. The captured stderr has more.
FRAMES_SHOWN = 4


def _place(operation: dict[str, Any]) -> tuple[str | None, int | None]:
    """The innermost line that the user wrote, or else any."""
    frames = [frame for frame in operation["stack"] if "line" in frame and "file" in frame]
    frames.sort(key=lambda frame: "-packages/" in frame["file"] or frame["file"].startswith("<"))
    return (frames[0]["file"], frames[0]["line"]) if frames else (None, None)


def _where(file: str | None, line: int | None) -> str:
    if file is None:
        return ""
    # The test may have removed its working directory.
    with suppress(OSError):
        file = os.path.relpath(file) if file.startswith(os.getcwd() + os.sep) else file
    return f" at {file}:{line}"


@dataclass(frozen=True)
class Finding:
    kind: str
    severity: str
    message: str
    file: str | None
    line: int | None
    record: dict[str, Any] = field(repr=False, compare=False)
    """All of it, as a line of a JSON Lines report has it."""

    @classmethod
    def of(cls, record: dict[str, Any]) -> Finding:
        operations = record.get("operations", [])
        # Of a race's two accesses, the later is the mistake.
        later = [second for second in operations[1:2] if record["kind"] == "race" and second["call"] == record["call"]]
        file, line = _place((later or operations)[0]) if operations else (None, None)
        return cls(record["kind"], record["severity"], record["message"], file, line, record)

    def __str__(self) -> str:
        lines = [f"{self.kind}{_where(self.file, self.line)}: {self.message}"]
        for operation in self.record.get("operations", []):
            frames = [frame for frame in operation["stack"] if "file" in frame][:FRAMES_SHOWN]
            lines += [f"  {operation['what']} by {operation['call']}"]
            lines += [f"    {frame.get('function', '')}{_where(frame['file'], frame.get('line'))}" for frame in frames]
        lines += [f"  fix: {self.record['fix']}"] if "fix" in self.record else []
        return "\n".join("".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in it) for it in lines)


class Memory(NamedTuple):
    """Bytes that this process holds on a device, in whole pages."""

    live: int
    peak: int


class Simulator:
    def __init__(self, run: Run, take_findings: Callable[[str | None], list[Finding]]) -> None:
        self._run = run
        self._take_findings = take_findings
        self.reset_peak()

    def findings(self, kind: str | None = None) -> list[Finding]:
        """The test's findings so far, or those of one kind. They are now its own to judge, and no longer fail it."""
        self._run.call("npushim_test_run_pending")
        return self._take_findings(kind)

    def memory(self, device: int = 0) -> Memory:
        """The peak counts from the fixture's start, or from `reset_peak`."""
        live, peak = ctypes.c_uint64(), ctypes.c_uint64()
        if not self._run.call("npushim_memory_usage", ctypes.c_int32(device), ctypes.byref(live), ctypes.byref(peak)):
            raise ValueError(f"npushim has no figures for device {device}; stderr has the reason")
        return Memory(live.value, peak.value)

    def reset_peak(self) -> None:
        self._run.call("npushim_memory_reset_peak", ALL_DEVICES)
