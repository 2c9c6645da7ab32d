"""Mistakes of many kinds in one process, since each process takes seconds to start. Comments mark their lines."""

import ctypes
import os
import subprocess
import sys

import torch

fixed = sys.argv[1:] == ["fixed"]
main, side = torch.npu.current_stream(), torch.npu.Stream()
acl = ctypes.CDLL("libascendcl.so")


def first_race():
    x = torch.ones(1024, device="npu")  # first write
    if fixed:
        side.wait_stream(main)
    with torch.npu.stream(side):
        return x, x * 2  # first read


def second_race():
    x = torch.ones(1024, device="npu")
    if fixed:
        side.wait_stream(main)
    with torch.npu.stream(side):
        return x, x * 2  # second read


def freed_under_another_stream():
    x = torch.ones(4096, device="npu")
    side.wait_stream(main)
    with torch.npu.stream(side):
        y = x * 2
    if fixed:
        x.record_stream(side)
    del x
    return y, torch.zeros(4096, device="npu")  # reuse


def rows_that_nothing_wrote():
    torch.ones(8, 256, device="npu")
    rows = (torch.zeros if fixed else torch.empty)(8, 256, device="npu")  # empty
    rows[:6] = 1
    return rows.sum(0)  # sum


def race_in_a_backward_pass():
    with torch.npu.stream(side):
        weight = torch.ones(1 << 19, device="npu", requires_grad=True)
        loss = (weight * 3).sum()
        side.synchronize()
        loss.backward()  # backward
    if fixed:
        main.wait_stream(side)
    return weight, weight.grad + 1  # gradient


def fill(address, size):
    address, size = ctypes.c_void_p(address), ctypes.c_size_t(size)
    assert acl.aclrtMemset(address, size, 0, size) == 0


def pointer_outlives_its_tensor():
    x = torch.empty(256, device="npu")
    address = x.data_ptr()
    if not fixed:
        del x
    fill(address, 1024)  # stale


def overrun_into_the_next_tensor():
    x = torch.empty(256, device="npu")
    fill(x.data_ptr(), 1024 if fixed else 4096)  # overrun


def kernel_writes_past_its_tensor():
    core, x = ctypes.CDLL("libnpushim.so"), torch.empty(256, device="npu")
    address, binary, function = ctypes.c_void_p(x.data_ptr()), ctypes.c_void_p(), ctypes.c_void_p()

    @ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p)
    def stand_in(launch, _):
        core.npushim_view_write(ctypes.c_void_p(launch), address, ctypes.c_size_t(1024 if fixed else 4096))
        return 0

    core.npushim_register_kernel(b"write", stand_in, None)
    acl.aclrtBinaryLoadFromData(b"\177ELF", ctypes.c_size_t(4), None, ctypes.byref(binary))
    acl.aclrtBinaryGetFunction(binary, b"write", ctypes.byref(function))
    arguments = ctypes.byref(address), ctypes.c_size_t(8), None, ctypes.c_size_t(0)
    acl.aclrtLaunchKernelWithHostArgs(function, 1, ctypes.c_void_p(main.npu_stream), None, *arguments)  # launch
    main.synchronize()
    acl.aclrtBinaryUnLoad(binary)


def download_of_an_odd_size():
    host = torch.arange(3, device="npu").to("cpu", non_blocking=True)  # download
    if fixed:
        main.synchronize()
    return host.tolist()


for mistake in [
    first_race,
    second_race,
    freed_under_another_stream,
    rows_that_nothing_wrote,
    race_in_a_backward_pass,
    pointer_outlives_its_tensor,
    overrun_into_the_next_tensor,
    kernel_writes_past_its_tensor,
    download_of_an_odd_size,
]:
    kept = mistake()
    torch.npu.synchronize()
    del kept

print({name: count for name, count in torch.npu.memory_stats().items() if name.endswith(".all.peak")})
assert subprocess.getoutput("echo $LD_PRELOAD") == os.environ.get("LD_PRELOAD", "")
