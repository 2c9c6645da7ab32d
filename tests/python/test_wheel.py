"""The wheel that WHEEL names, in a new environment with a space in its path."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

WHEEL = Path(os.environ["WHEEL"]).resolve()


def shell(script, folder):
    variables = {"PATH": f"{folder}/an env/bin:/usr/bin:/bin", "HOME": str(folder)}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=variables, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(folder, *arguments):
    subprocess.run(
        [sys.executable, "-m", "pip", "-q", "--python", folder / "an env/bin/python", *arguments], check=True
    )


def contents(tree):
    paths = [Path(folder, name) for folder, folders, files in os.walk(tree) for name in folders + files]
    return {
        str(path.relative_to(tree)): os.readlink(path) if path.is_symlink() else os.access(path, os.X_OK)
        for path in paths
        if "__pycache__" not in path.parts and path.name != ".npushim-files"
    }


@pytest.fixture
def installed(folder):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "an env"], check=True)
    pip(folder, "install", "--no-index", "--no-compile", WHEEL)
    return next(folder.glob("an env/lib/*/site-packages"))


def test_it_is_tagged_for_every_python_and_for_the_glibc_that_it_needs(sdk):
    minor = int(re.fullmatch(r"npushim-.*-py3-none-manylinux_2_(\d+)_\w+\.whl", WHEEL.name)[1])
    symbols = subprocess.check_output(["objdump", "-T", sdk / "bin/npushim", sdk / "lib64/libnpushim.so"], text=True)
    here = int(os.confstr("CS_GNU_LIBC_VERSION").split(".")[1])
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", symbols))) <= minor <= here


def test_it_is_the_whole_sdk_and_shadows_nothing_and_leaves_nothing(installed, folder, sdk):
    assert [path.name for path in installed.iterdir() if "dist-info" not in path.name] == ["npushim"]
    tree = Path(shell("npushim prefix", folder).strip())
    assert tree.is_relative_to(installed) and contents(tree) == contents(sdk)
    assert "examples ran as expected" in shell("npushim demo 2>&1", folder)
    script = """
        source "$(npushim prefix)/set_env.sh"
        cc "$ASCEND_HOME_PATH/share/npushim/demo/acl_pipeline.c" -I"$ASCEND_HOME_PATH/runtime/include" \\
            -L"$ASCEND_HOME_PATH/lib" -lascendcl -o pipeline
        ./pipeline
        python -c "import _npushim_c"
    """
    shell(script, folder)

    pip(folder, "uninstall", "--yes", "npushim")
    assert list(installed.iterdir()) == []


def test_pytest_finds_the_plug_in(installed, folder):
    (installed / "borrowed.pth").write_text(str(Path(pytest.__file__).parents[1]))
    (folder / "test_it.py").write_text("import device\ndef test_race(): device.race()\ndef test_clean(): pass")
    output = shell("python -m pytest --npushim -q test_it.py || [ $? = 1 ]", folder)
    assert "race at device.py" in output and "1 failed, 1 passed" in output


def test_a_user_who_cannot_write_to_it_gets_a_copy(installed, folder):
    # Without its capabilities, root is bound by permissions too.
    if os.geteuid() == 0 and not shutil.which("setpriv"):
        pytest.skip("needs setpriv")
    user = "setpriv --bounding-set=-all" if os.geteuid() == 0 else ""
    shell(f"chmod -R a-w 'an env'; {user} npushim run -- python -c 'import device'; chmod -R u+w 'an env'", folder)
    [copy] = folder.glob(".cache/npushim/*")
    assert (copy / "lib").is_symlink() and not (installed / "npushim/sdk/lib").exists()
