"""Mistake: nothing keeps the buffer that a captured graph writes, so the caching allocator gives it to another tensor.
A card: replay overwrites that tensor, or fails with 507011 once the memory has gone back to the driver.
expect: finding use-after-free
"""

import sys

import torch
import torch_npu  # noqa: F401

fixed = sys.argv[1:] == ["fixed"]
x = torch.ones(1024, device="npu")
result = torch.zeros(1024, device="npu")
graph = torch.npu.NPUGraph()
with torch.npu.graph(graph):
    result.copy_(x * 7)
if not fixed:
    del result
bystander = torch.full((1024,), 3.0, device="npu")
graph.replay()
print("the bystander should hold 3.0 and holds", bystander[0].item())
