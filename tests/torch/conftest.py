import pytest
import torch_npu  # noqa: F401
from compare import ROUNDS, Draw


@pytest.fixture(params=range(ROUNDS))
def draw(request):
    return Draw(request.node.name)
