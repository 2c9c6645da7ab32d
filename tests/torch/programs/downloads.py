"""Downloads of less than a page that are read too early, unless `fixed`, and then correct code that resembles them."""

import sys

import torch

fixed = sys.argv[1:] == ["fixed"]
# No pinned block is reused, since an earlier tensor's data would hide its padding.
kept = []


def ones(count):
    return torch.ones(count, device="npu")


def pinned(make, count):
    kept.append(make(count, pin_memory=True))
    return kept[-1]


def read(host, value):
    kept.append(host)
    if fixed:
        torch.npu.synchronize()
    last = host.flatten()[-1].item()
    torch.npu.synchronize()
    assert last == value or not fixed


read(pinned(torch.zeros, 6).copy_(ones(6), non_blocking=True), 1)  # race
read(pinned(torch.empty, 100).copy_(ones(100), non_blocking=True), 1)  # race
read(pinned(torch.zeros, 5000).copy_(ones(5000), non_blocking=True), 1)  # race
read(ones(100).sum().to("cpu", non_blocking=True), 100)  # race
read((pinned(torch.ones, 100).to("npu", non_blocking=True) * 2).to("cpu", non_blocking=True), 2)  # race

x, small, large = ones(100), pinned(torch.zeros, 120), pinned(torch.zeros, 8192)
small[:100].copy_(x, non_blocking=True)
assert small[100:].sum() == 0

kept += x.to("cpu", non_blocking=True), large[:100].copy_(x, non_blocking=True)
assert large[100:].sum() == 0

late = pinned(torch.empty, 120)
late[:100].copy_(x, non_blocking=True)
late[100:] = 2
assert late[100:].sum() == 40
torch.npu.synchronize()
assert late.sum() == 140

halves, side = pinned(torch.empty, 120), torch.npu.Stream()
halves[:100].copy_(x, non_blocking=True)
with torch.npu.stream(side):
    halves[100:].copy_(ones(20), non_blocking=True)
side.synchronize()
assert halves[100:].sum() == 20

flag = pinned(torch.zeros, 1)
flag.copy_(ones(1), non_blocking=True)
while flag.item() != 1:
    pass
torch.npu.synchronize()

layer, batch = torch.nn.Linear(8, 8).npu(), torch.ones(4, 8, device="npu", requires_grad=True)
torch.npu.make_graphed_callables(layer, (batch,))(batch).sum().backward()
assert layer.bias.grad.tolist() == [4] * 8
