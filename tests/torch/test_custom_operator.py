"""torch_npu finds a package of `npushim build-op`, here with an operator that the simulator lacks."""

from launch import PROGRAMS, npushim, run


def test_torch_npu_calls_a_custom_operator(tmp_path):
    built = npushim("build-op", PROGRAMS / "hardshrink", "--out", tmp_path)
    assert built.returncode == 0, built.stderr
    assert run(PROGRAMS / "hardshrink/compare.py", ASCEND_CUSTOM_OPP_PATH=built.stdout.strip()) == []
