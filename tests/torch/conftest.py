import pytest
import torch_npu  # noqa: F401
from compare import ROUNDS, Draw

NAMED = pytest.StashKey[set[str]]()


@pytest.fixture(params=range(ROUNDS))
def draw(request):
    return Draw(request.node.name)


def pytest_itemcollected(item):
    named = item.config.stash.setdefault(NAMED, set())
    named.update(name for mark in item.iter_markers("operators") for name in mark.args)


@pytest.fixture
def named_operators(request):
    """Those of all the collected tests, selected or not."""
    return request.config.stash[NAMED]
