"""Uses a few blocks of large caches that were never written, and prints what came of it."""

import resource

import torch
import torch_npu

BLOCKS, BLOCK, SIZE = 16384, 128, 128
keys, values = (torch.empty(BLOCKS, BLOCK, 1, SIZE, dtype=torch.float16, device="npu") for _ in range(2))
rows = torch.full([1, 1, SIZE], 3.0).half().npu()


def write(slots: torch.Tensor) -> None:
    torch_npu.npu_scatter_pa_kv_cache(rows, rows, keys, values, slots, cache_mode="Norm")


def read(table: torch.Tensor) -> torch.Tensor:
    options = {"block_table": table, "block_size": BLOCK, "actual_seq_lengths_kv": [1]}
    out: torch.Tensor = torch_npu.npu_fused_infer_attention_score(rows, keys.flatten(2), values.flatten(2), **options)[
        0
    ]
    return out


first, second, table, wrong = (
    torch.tensor(x).int().npu() for x in ([9000 * BLOCK], [9000 * BLOCK + 1], [[9000]], [[BLOCKS]])
)
stream = torch.npu.Stream()
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
write(first)
torch.npu.synchronize()
with torch.npu.stream(stream):
    write(second)
out = read(table)
torch.npu.synchronize()
print(out.cpu().unique().item(), (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) >> 10, flush=True)

with torch.npu.stream(stream):
    write(first)
out = read(table)  # race
torch.npu.synchronize()

out = read(wrong)
torch.npu.synchronize()
