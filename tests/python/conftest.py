import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from xml.etree import ElementTree

import pytest

SDK = Path(os.environ["SDK"]).resolve()


@pytest.fixture
def sdk():
    return SDK


@pytest.fixture
def folder(tmp_path):
    """With a space in its path, and `device.py`."""
    folder = tmp_path / "my tests"
    folder.mkdir()
    shutil.copy(Path(__file__).with_name("device.py"), folder)
    return folder


@pytest.fixture
def session(folder):
    """Runs pytest on a source, in an environment that only shows it the plug-in. Gives each test's outcome and text."""

    def run(source, *options, launcher=()):
        (folder / "test_it.py").write_text(textwrap.dedent(source).lstrip())
        (folder / "plug-in").mkdir(exist_ok=True)
        for path in (SDK / "python/site-packages").glob("npushim*"):
            link = folder / "plug-in" / path.name
            link.exists() or link.symlink_to(path)
        variables = {"PATH": "/usr/bin:/bin", "PYTHONPATH": str(folder / "plug-in"), "PYTHONDONTWRITEBYTECODE": "1"}
        command = [*launcher, sys.executable, "-m", "pytest", "--strict-markers", "--junitxml=out.xml", *options]
        done = subprocess.run(
            command, cwd=folder, env=variables, capture_output=True, text=True, check=False, timeout=120
        )
        done.outcomes, done.texts = {}, {}
        for case in ElementTree.parse(folder / "out.xml").iter("testcase") if (folder / "out.xml").exists() else []:
            name = case.get("name")
            done.outcomes[name] = " ".join(part.tag for part in case) or "passed"
            done.texts[name] = "\n".join(part.get("message") for part in case)
        print(done.stdout, done.stderr)
        return done

    return run
