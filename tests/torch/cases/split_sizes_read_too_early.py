"""Mistake: the split sizes of an all-to-all are downloaded with non_blocking=True and read with no wait.
A card: no error at the read; when the copy is late, the exchange is given stale sizes. Needs 2 ranks.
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
for step, share in enumerate(([2, 2], [3, 1])):
    # Every rank sends share[p] rows to rank p.
    sends = torch.tensor(share, device="npu")
    receives = sends[rank].repeat(2)
    rows = torch.arange(4.0, device="npu")
    sends, receives = (t.to("cpu", non_blocking=True) for t in (sends, receives))
    if fixed or step == 0:
        torch.npu.synchronize()
    sends, receives = sends.tolist(), receives.tolist()
    print("rank", rank, "step", step, "sends", sends, "should send", share, flush=True)
    out = rows.new_empty(sum(receives))
    dist.all_to_all_single(out, rows, receives, sends)
    print("rank", rank, "got", out.tolist(), flush=True)
dist.destroy_process_group()
