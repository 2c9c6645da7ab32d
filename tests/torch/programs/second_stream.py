"""Uses a tensor on a second stream, without waiting for the first."""

import torch

x = torch.ones(1024, device="npu") * 3
with torch.npu.stream(torch.npu.Stream()):
    y = x + 1
torch.npu.synchronize()
