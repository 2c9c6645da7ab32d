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


def run(*args, machine="atlas-a2", status=0, **variables):
    """Runs `python ARGS` under `--check all`, checks its status, and returns its error findings."""
    with tempfile.NamedTemporaryFile("r") as report:
        options = ["--check", "all", "--machine", machine, "--report", report.name]
        done = npushim("run", *options, "--", sys.executable, *args, **variables)
        assert done.returncode == status, done.stdout + done.stderr
        return [finding for finding in map(json.loads, report) if finding["severity"] == "error"]
