"""Grows one segment over several physical pieces, on a device of 256 MiB."""

import pytest
import torch

MIB = 1 << 20
host = torch.arange(12 * MIB, dtype=torch.int32)
first, second = host.npu(), host.npu()
segments = torch.npu.memory_snapshot()
assert [segment["is_expandable"] for segment in segments] == [True], segments
assert torch.equal((first + second).cpu(), host * 2)

with pytest.raises(torch.OutOfMemoryError):
    torch.empty(256 * MIB, dtype=torch.uint8, device="npu")
assert torch.equal(second.cpu(), host)

del first, second
torch.npu.empty_cache()
assert torch.npu.memory_reserved() == 0
assert torch.npu.mem_get_info() == (256 * MIB, 256 * MIB)
