"""Models through the real engine. `make test-models` sets SDK, and puts a Python with onnxruntime on PATH."""

import os
import subprocess
from pathlib import Path

import pytest
from houmo import Houmo

TESTS = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def sdk():
    return Path(os.environ["SDK"]).resolve()


@pytest.fixture(scope="session")
def build(sdk, tmp_path_factory):
    """build("program.c", "-lascendcl") compiles a C or C++ file of this folder, once, and gives the program."""
    built = {}

    def compile_once(source, *flags):
        if (source, flags) not in built:
            program = tmp_path_factory.mktemp("build") / Path(source).stem
            compiler = ["cc", "-std=c11"] if source.endswith(".c") else ["c++", "-std=c++17"]
            includes = [f"-I{sdk}/include", f"-I{TESTS}/support"]
            command = [*compiler, "-g", "-Wall", "-Wextra", "-Werror", *includes, TESTS / "models" / source]
            subprocess.run([*command, "-o", program, f"-L{sdk}/lib64", *flags, "-pthread"], check=True)
            built[source, flags] = program
        return built[source, flags]

    return compile_once


@pytest.fixture
def run(sdk, tmp_path):
    """run(program, ...) starts it in tmp_path under `npushim run --check all --strict`, and expects `status`."""

    def start(*command, options=(), env=None, status=0):
        launcher = [sdk / "bin/npushim", "run", "--check", "all", "--strict", *options, "--"]
        result = subprocess.run(
            [*launcher, *command],
            cwd=tmp_path,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        assert status is None or result.returncode == status, result.stdout + result.stderr
        return result

    return start


@pytest.fixture
def houmo(tmp_path, run):
    return Houmo(tmp_path, run)
