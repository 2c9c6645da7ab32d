"""Puts this process under an `npushim run` that it starts itself, and reads what the run's processes find."""

from __future__ import annotations

import ctypes
import json
import os
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any, cast

import pytest

from . import _tree

CORE = "libnpushim.so"
FINDINGS = "NPUSHIM_RUN_FINDINGS"


def _is_loaded() -> bool:
    try:
        ctypes.CDLL(CORE, os.RTLD_NOLOAD)
    except OSError:
        return False
    return True


class Run:
    def __init__(self, flags: list[str], command: list[str]) -> None:
        tree = _tree.find()
        self._undo = ExitStack()
        self._launcher: subprocess.Popen[bytes] | None = None
        # The workers of xdist share their controller's run, and the ranks of a launcher share its.
        joins = os.path.exists(os.environ.get(FINDINGS, "")) and (not flags or "PYTEST_XDIST_WORKER" in os.environ)
        if not joins:
            self._launch(tree, flags, command)
            self._load_libraries(tree)
        # They come last on the vendor backend.
        modules = str(tree / "python" / "site-packages")
        is_first = os.environ.get("PYTHONPATH", "").startswith(modules)
        sys.path.insert(0 if is_first else len(sys.path), modules)
        self._core = ctypes.CDLL(str(tree / "lib64" / CORE))
        self._lines = self._undo.enter_context(open(os.environ[FINDINGS], "a+b"))  # noqa: SIM115
        self._read = self._lines.tell()

    def _launch(self, tree: Path, flags: list[str], command: list[str]) -> None:
        if _is_loaded():
            raise pytest.UsageError(
                "npushim was loaded before --npushim could give it its options, by another plug-in or an earlier "
                "session; start pytest as `npushim run --check all -- pytest --npushim`"
            )
        default = [] if os.environ.get("NPUSHIM_CHECK") else ["--check=all"]
        # In a session of its own, so that it outlives Ctrl-C and writes its reports.
        launcher = subprocess.Popen(
            [str(tree / "bin" / "npushim"), "run", "--for-parent", *default, *flags, "--", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        settings = b""
        while not settings.endswith(b"\0\0"):
            more = os.read(cast("IO[bytes]", launcher.stdout).fileno(), 1 << 16)
            if not more:
                raise pytest.UsageError(launcher.communicate()[1].decode(errors="replace").strip())
            settings += more
        self._launcher = launcher
        for setting in settings[:-2].split(b"\0"):
            name, _, value = os.fsdecode(setting).partition("=")
            self._set(name, value)

    def _set(self, name: str, value: str) -> None:
        if name in os.environ:
            self._undo.callback(os.environ.__setitem__, name, os.environ[name])
        else:
            self._undo.callback(os.environ.pop, name, None)
        os.environ[name] = value

    @staticmethod
    def _load_libraries(tree: Path) -> None:
        """The loader read its search path at our start, but it knows a loaded library by its name."""
        # A conda environment has a newer one than the system's, which ours would load, and PyTorch then cannot use.
        with suppress(OSError):
            ctypes.CDLL(os.path.join(sys.base_prefix, "lib", "libstdc++.so.6"))
        folders = [Path(folder) for folder in os.environ["LD_LIBRARY_PATH"].split(":")]
        for ours in sorted([*tree.glob("lib64/*.so"), *tree.glob("hal/lib/*.so")]):
            path = next(folder / ours.name for folder in folders if (folder / ours.name).exists())
            # Some are linker scripts.
            with suppress(OSError):
                ctypes.CDLL(str(path))

    def call(self, function: str, *arguments: object) -> bool:
        """Calls a function of npushim.h, which says on stderr why it fails."""
        return bool(getattr(self._core, function)(*arguments) == 0)

    def new_findings(self) -> list[dict[str, Any]]:
        """Those of all processes since this was last asked."""
        self._lines.seek(self._read)
        lines = self._lines.read().split(b"\n")[:-1]
        self._read += sum(map(len, lines)) + len(lines)
        # The other lines are notes for the launcher.
        return [json.loads(line) for line in lines if line.startswith(b'{"kind"') and line.endswith(b"}")]

    def excuse(self, test: str, kind: str) -> None:
        """Tells the run that `test` has made its findings of `kind` on purpose."""
        os.write(self._lines.fileno(), json.dumps({"expected": {"test": test, "kind": kind}}).encode() + b"\n")

    def finish(self, status: int) -> tuple[int, str]:
        """Ends our own run, which writes its reports. Gives its status and its summary."""
        launcher, self._launcher = self._launcher, None
        if launcher is None:
            return status, ""
        self.call("npushim_test_suite_end")
        summary = launcher.communicate(b"%d\n" % status)[1]
        return launcher.returncode, summary.decode(errors="replace")

    def close(self) -> None:
        self.finish(pytest.ExitCode.INTERRUPTED)
        self._undo.close()
