import torch
import torch_npu  # noqa: F401

x = torch.randn(37, 5, generator=torch.Generator().manual_seed(1))
for view in (lambda tensor: tensor, lambda tensor: tensor.t()[1:]):
    assert torch.equal(view(x.npu()).hardshrink(0.7).cpu(), view(x).hardshrink(0.7))
