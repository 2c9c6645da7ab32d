"""Starts a Python program as a job of its own, for what one process cannot show or survive."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAMS = Path(__file__).with_name("programs")


def npushim(*args, **variables):
    command = ["npushim", *map(str, args)]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False, timeout=600)


def observe(*args, options=(), **variables):
    """Runs `python ARGS` under `--check all`, and returns the process and its findings."""
    with tempfile.NamedTemporaryFile("r") as report:
        options = ["--check", "all", "--report", report.name, *options]
        done = npushim("run", *options, "--", sys.executable, *args, **variables)
        return done, [json.loads(line) for line in report]


def run(*args, machine="atlas-a2", status=0, **variables):
    """As `observe`, but checks the status, and returns the error findings."""
    done, findings = observe(*args, options=["--machine", machine], **variables)
    assert done.returncode == status, done.stdout + done.stderr
    return [finding for finding in findings if finding["severity"] == "error"]
