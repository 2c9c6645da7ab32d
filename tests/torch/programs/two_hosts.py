"""What each of torchrun's ranks runs: it trains with DistributedDataParallel, and rank 0 writes the mean losses."""

import json
import os
import sys
from pathlib import Path

import torch
import torch.distributed as dist
import torch_npu  # noqa: F401
from torch import nn

RANK, RANKS, DEVICE = (int(os.environ[name]) for name in ["RANK", "WORLD_SIZE", "LOCAL_RANK"])

torch.npu.set_device(DEVICE)
dist.init_process_group("hccl")
torch.manual_seed(0)
layers = nn.Sequential(nn.Linear(64, 512), nn.ReLU(), nn.Linear(512, 4))
inputs, labels = torch.randn(64, 64)[RANK::RANKS].npu(), torch.randint(4, [64])[RANK::RANKS].npu()
model = nn.parallel.DistributedDataParallel(layers.npu(), device_ids=[DEVICE])
optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
losses = []
for _ in range(10):
    optimizer.zero_grad()
    loss = nn.functional.cross_entropy(model(inputs), labels)
    loss.backward()
    optimizer.step()
    dist.all_reduce(total := loss.detach().clone())
    losses.append(total.item() / RANKS)
if RANK == 0:
    Path(sys.argv[1]).write_text(json.dumps(losses))
dist.destroy_process_group()
