"""The Python module `acl`. The files of tests/pyacl import it, so each runs in a pytest of its own, with all checks on."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

CASES = Path(__file__).parent.parent / "pyacl"
PYTEST = sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"


@pytest.mark.parametrize("file", ["calls.py", "images.py", "models.py"])
def test_cases(run, file):
    run(*PYTEST, CASES / file)


def test_every_function_survives_wrong_arguments(run):
    # Random calls make findings, which turn a status of 0 into 66.
    result = run(sys.executable, CASES / "wrong_arguments.py", status=None)
    assert result.returncode in (0, 66) and result.stdout == "survived\n", result.stderr[-3000:]


def test_calls_and_video_callbacks_reach_the_vendors_libraries(sdk, tmp_path):
    (tmp_path / "lib64").mkdir()
    for name in ("ascendcl", "acl_dvpp"):
        subprocess.run(
            ["cc", "-shared", "-fPIC", CASES / "vendor.c", "-o", tmp_path / f"lib64/lib{name}.so"], check=True
        )
    program = """if True:
        import acl
        print(acl.get_soc_name(), acl.rt.malloc(7, 2))
        acl.media.vdec_set_channel_desc_callback(1, print)
        print(acl.media.vdec_send_frame(1, 2, 3, 4, ["mine"]))
    """
    variables = {"NPUSHIM_BACKEND": "vendor", "NPUSHIM_VENDOR_PATH": str(tmp_path)}
    variables["PYTHONPATH"] = str(sdk / "python/site-packages")
    output = subprocess.check_output([sys.executable, "-c", program], env={**os.environ, **variables}, text=True)
    assert output == f"StandIn ({7 << 60 | 2}, 0)\n2 3 ['mine']\n0\n"
