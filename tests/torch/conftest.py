# isort: off
# `calls` comes first, since it must turn the trace on before the first call to npushim. Pytest finds its hooks here.
from calls import pytest_collection_modifyitems, pytest_deselected, pytest_itemcollected, record_operators  # noqa: F401

# isort: on
import pytest
import torch_npu  # noqa: F401
from compare import ROUNDS, Draw


@pytest.fixture(params=range(ROUNDS))
def draw(request):
    return Draw(request.node.name)
