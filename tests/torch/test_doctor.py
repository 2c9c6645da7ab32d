"""`npushim doctor` on this environment, and on descriptions of builds that cannot work."""

import os
import sys
from pathlib import Path

import pytest
from launch import npushim

PATH = f"{Path(sys.executable).parent}:{os.environ['PATH']}"


def test_this_environment_passes():
    done = npushim("doctor", PATH=PATH)
    assert done.returncode == 0, done.stdout
    assert "torch_npu 2.13.0 computed a sum on Ascend910B3" in done.stdout


@pytest.mark.parametrize(
    ("version", "cuda", "reason"),
    [("2.13.0+cu130", "13.0", "is a build for CUDA"), ("2.9.1+cpu", None, "needs torch 2.13, not 2.9.1+cpu")],
)
def test_a_wrong_build_fails_and_the_right_one_is_named(tmp_path, version, cuda, reason):
    (tmp_path / "torch").mkdir()
    (tmp_path / "torch/__init__.py").write_text("import os; os.abort()")
    (tmp_path / "torch/version.py").write_text(f"__version__ = {version!r}\ncuda = {cuda!r}")
    done = npushim("doctor", PATH=PATH, PYTHONPATH=str(tmp_path))
    assert done.returncode == 1
    assert reason in done.stdout and '"pytorch=2.13.*=cpu*"' in done.stdout
