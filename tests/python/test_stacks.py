"""Python stacks, against the interpreter's own account of them. PYTHONS may list more interpreters, between colons."""

import json
import os
import subprocess
import sys

import pytest

PYTHONS = [sys.executable, *filter(None, os.environ.get("PYTHONS", "").split(":"))]

PROGRAM = """
import json, threading, traceback
from device import acl, allocate

def mistake():
    acl.aclrtSetDevice(0)
    block = allocate()
    acl.aclrtFree(block)
    acl.aclrtFree(block), print(json.dumps([list(it)[:3] for it in traceback.extract_stack()]))

def générateur():
    yield mistake()

class 模型:
    def __init__(self, depth):
        self.inner = 模型(depth - 1) if depth else [mistake() for _ in range(1)]

async def coroutine():
    mistake()

mistake()
list(générateur())
模型(5)
try:
    coroutine().send(None)
except StopIteration:
    pass
thread = threading.Thread(target=mistake)
thread.start()
thread.join()
for number in range(20):
    # The interpreter gives this code the addresses of the last.
    exec(compile("mistake()", "cell %02d" % number, "exec"))
for number in range(20):
    exec("\\n" * number + "mistake()")
"""


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("level", ["api", "all"])
def test_each_stack_is_the_tracebacks(sdk, folder, python, level):
    (folder / "程序 😀.py").write_text(PROGRAM)
    command = [sdk / "bin/npushim", "run", "--check", level, "--report", "out.jsonl", "--", python, "程序 😀.py"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False, timeout=60)
    assert done.returncode == 66, done.stderr
    findings = map(json.loads, (folder / "out.jsonl").read_text().splitlines())
    stacks = [reversed(finding["operations"][0]["stack"]) for finding in findings]
    # From 3.11 on a function has its class's name too.
    ours = [[[it["file"], it["line"], it["function"].split(".")[-1]] for it in stack] for stack in stacks]
    assert len(ours) == 45
    assert ours == list(map(json.loads, done.stdout.splitlines()))


def test_pyacl_has_the_users_line_and_its_own_words(sdk, folder):
    (folder / "leak.py").write_text("import acl\nacl.init()\nacl.rt.set_device(0)\nacl.rt.malloc(8, 0)\n")
    command = [sdk / "bin/npushim", "run", "--check", "all", "--report", "out.jsonl", "--", sys.executable, "leak.py"]
    subprocess.run(command, cwd=folder, check=True, timeout=60)
    finding = json.loads((folder / "out.jsonl").read_text())
    assert [(it["file"], it["line"]) for it in finding["operations"][0]["stack"]] == [(str(folder / "leak.py"), 4)]
    assert finding["fix"] == "release each block with acl.rt.free or acl.rt.free_host"
