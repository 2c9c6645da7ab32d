"""Hooks that learn from npushim's trace which operators each test really ran."""

import os
import re
import tempfile

import pytest

# npushim reads the variable at its first call, so this file must be imported before torch_npu.
TRACE = tempfile.NamedTemporaryFile(prefix="npushim-torch-", suffix=".json")  # noqa: SIM115
os.environ["NPUSHIM_TRACE"] = TRACE.name
# Each new event overwrites these closing brackets.
TAIL = b"\n]}\n"

# Operators, without "aclnn": those that any test names, that a deselected test names, and that a test named and ran.
NAMED: set[str] = set()
DESELECTED: set[str] = set()
RAN: set[str] = set()


def named_by(item):
    return {name for mark in item.iter_markers("operators") for name in mark.args}


def pytest_itemcollected(item):
    NAMED.update(named_by(item))


def pytest_deselected(items):
    for item in items:
        DESELECTED.update(named_by(item))


def pytest_collection_modifyitems(items):
    """The test of coverage needs what all the others ran, so it goes last."""
    items.sort(key=lambda item: item.path.name == "test_coverage.py")


@pytest.fixture(autouse=True)
def record_operators(request):
    """Reads the events that are added during a test, by this process or by those that it starts."""
    size = TRACE.seek(0, os.SEEK_END)
    TRACE.seek(max(0, size - len(TAIL)))
    yield
    named = named_by(request.node)
    if named:
        tasks = re.findall(rb'"cat":"task".*"name":"aclnn(\w+)"', TRACE.read())
        RAN.update(named & {name.decode() for name in tasks})
