"""Mistake: the reducing stream waits for the computing stream but not the reverse, so a gradient bucket is refilled in use.
A card: no error; losses differ from run to run when communication is slower than computation. Needs 2 ranks.
expect: finding race
"""

import os
import sys

import torch
import torch.distributed as dist
import torch_npu  # noqa: F401

fixed = sys.argv[1:] == ["fixed"]
rank = int(os.environ["RANK"])
torch.npu.set_device(rank)
dist.init_process_group("hccl")
main, reducer = torch.npu.current_stream(), torch.npu.Stream()
buckets = [torch.zeros(1024, device="npu") for _ in range(2)]
averages = torch.zeros(4, 1024, device="npu")
for layer in range(4):
    bucket = buckets[layer % 2]
    bucket.fill_(layer + rank)
    reducer.wait_stream(main)
    if fixed:
        main.wait_stream(reducer)
    with torch.npu.stream(reducer):
        dist.all_reduce(bucket)
        averages[layer].copy_(bucket / 2)
torch.npu.synchronize()
print("want [0.5, 1.5, 2.5, 3.5], got", averages[:, 0].tolist())
dist.destroy_process_group()
