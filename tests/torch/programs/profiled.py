"""Profiles a product, and takes a snapshot of the memory, into the directory that is named."""

import os
import sys

import torch
import torch_npu

os.chdir(sys.argv[1])
x = torch.ones(4, 4).npu()
with torch_npu.profiler.profile(experimental_config=torch_npu.profiler._ExperimentalConfig(mstx=True)) as profile:
    started = torch_npu.npu.mstx.range_start("my range")
    (x @ x).cpu()
    torch_npu.npu.mstx.range_end(started)
profile.export_chrome_trace("chrome.json")
torch_npu.npu.memory._dump_snapshot("snapshot.pickle")
