"""Runs the scenes of tests/tools/reports under `npushim run`, from a folder whose name is hostile text."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

SDK = Path(os.environ["SDK"]).resolve()
SCENES = Path(__file__).parent.parent / "tools/reports/scenes.c"


@pytest.fixture(scope="session")
def text() -> str:
    """What would be markup, a link or a placeholder in one format or another."""
    return "<img src=x onerror=alert(1)>&amp;\"' ]]> [a](b) {0} 100% 模"


@pytest.fixture(scope="session")
def run(tmp_path_factory: pytest.TempPathFactory, text: str) -> Callable[..., Path]:
    """Takes the report's name and the words after it, and gives the report. ./scenes is the program."""
    folder = tmp_path_factory.mktemp("project")
    (folder / text).mkdir()
    source = shutil.copy(SCENES, folder / text)
    libraries = ["-lascendcl", "-lhccl", "-lnnopbase", "-lopapi", "-lnpushim"]
    subprocess.run(
        ["cc", "-g", source, f"-I{SDK}/include", f"-L{SDK}/lib64", *libraries, "-o", folder / "scenes"], check=True
    )

    def run(report: str, *words: str, status: int = 66, command: str = "run", steps: int = 1) -> Path:
        variables = {"PATH": os.environ["PATH"], "STEPS": str(steps)}
        line = [SDK / "bin/npushim", command, "--report", report, *words]
        done = subprocess.run(
            line, cwd=folder, env=variables, capture_output=True, text=True, errors="replace", check=False
        )
        assert done.returncode == status, done.stderr
        return folder / report

    return run
