"""What each rank of torchrun runs. Every rank can work out the others' data."""

import copy
import os

import torch
import torch.distributed as dist
import torch_npu
from torch import nn
from torch.testing import assert_close

RANK, RANKS = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])


def data(rank, shape=(4, 6), dtype=torch.float32):
    """Small integers, so that sums are exact in every type."""
    return torch.randint(1, 4, shape, generator=torch.Generator().manual_seed(rank)).to(dtype)


def collectives(dtype):
    everyone = torch.stack([data(rank, dtype=dtype) for rank in range(RANKS)])
    total = everyone.sum(0, dtype=dtype)

    def mine():
        return everyone[RANK].npu()

    def blank(shape):
        return torch.zeros(shape, dtype=dtype).npu()

    for op, expected in [("SUM", total), ("MAX", everyone.amax(0)), ("MIN", everyone.amin(0))]:
        dist.all_reduce(x := mine(), getattr(dist.ReduceOp, op))
        assert_close(x.cpu(), expected)
    dist.broadcast(x := mine(), 1)
    assert_close(x.cpu(), everyone[1])
    dist.reduce(x := mine(), 1)
    assert_close(x.cpu(), total if RANK == 1 else everyone[RANK])
    dist.all_gather(parts := [blank([4, 6]) for _ in range(RANKS)], mine())
    assert_close(torch.stack(parts).cpu(), everyone)
    dist.all_gather_into_tensor(x := blank([RANKS * 4, 6]), mine())
    assert_close(x.cpu(), everyone.flatten(0, 1))
    dist.reduce_scatter_tensor(x := blank([4 // RANKS, 6]), mine())
    assert_close(x.cpu(), total.chunk(RANKS)[RANK])
    dist.all_to_all_single(x := blank([4, 6]), mine())
    assert_close(x.cpu(), everyone.chunk(RANKS, 1)[RANK].flatten(0, 1))
    dist.scatter(x := blank([4, 6]), [part.npu() for part in everyone] if RANK == 0 else None, 0)
    assert_close(x.cpu(), everyone[RANK])
    (dist.send if RANK == 0 else dist.recv)(x := mine(), 1 - RANK)
    assert_close(x.cpu(), everyone[0])
    dist.barrier()


def data_parallel():
    torch.manual_seed(0)
    whole = nn.Sequential(nn.Linear(16, 32), nn.ReLU(), nn.Linear(32, 4))
    inputs, labels = torch.randn(64, 16), torch.randint(4, [64])
    parallel = nn.parallel.DistributedDataParallel(copy.deepcopy(whole).npu(), device_ids=[RANK])
    for model, x, y in [(whole, inputs, labels), (parallel, inputs[RANK::RANKS].npu(), labels[RANK::RANKS].npu())]:
        optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
        for _ in range(10):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(x), y).backward()
            optimizer.step()
    assert_close([parameter.cpu() for parameter in parallel.parameters()], list(whole.parameters()))


def fused_matmuls(dtype):
    group = dist.group.WORLD._get_backend(torch.device("npu")).get_hccl_comm_name(RANK)
    xs = [data(rank, [6, 256]) - 2 for rank in range(RANKS)]
    weights = [data(RANKS + rank, [8, 256]) - 2 for rank in range(RANKS)]
    x, weight, bias = xs[RANK].to(dtype).npu(), weights[RANK].to(dtype).npu().t(), data(9, [8])
    total = sum(x @ weight.t() for x, weight in zip(xs, weights, strict=True))

    reduced = torch_npu.npu_mm_all_reduce_base(x.view(2, 3, 256), weight, group, bias=bias.to(dtype).npu())
    assert_close(reduced.cpu(), (total + RANKS * bias).to(dtype).view(2, 3, 8))
    product, gathered = torch_npu.npu_all_gather_base_mm(x, weight, group, RANKS)
    assert_close(gathered.cpu(), torch.cat(xs).to(dtype))
    assert_close(product.cpu(), (torch.cat(xs) @ weights[RANK].t()).to(dtype))
    block = torch_npu.npu_mm_reduce_scatter_base(x, weight, group, RANKS)
    assert_close(block.cpu(), total.chunk(RANKS)[RANK].to(dtype))


torch.npu.set_device(RANK)
dist.init_process_group("hccl")
for dtype in [torch.float32, torch.float16, torch.bfloat16, torch.int32, torch.int64]:
    collectives(dtype)
data_parallel()
for dtype in [torch.float16, torch.bfloat16]:
    fused_matmuls(dtype)
dist.destroy_process_group()
