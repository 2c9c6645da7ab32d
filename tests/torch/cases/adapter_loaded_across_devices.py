"""Once a mistake: adapter weights are loaded onto device 0 and copied, with a change of type, into a layer on another device.
A card: with torch_npu 2.6, a RuntimeError about two devices from the cast; later wheels cast by the single operator Cast.
expect: passes
"""

import sys

import torch
import torch_npu  # noqa: F401

fixed = sys.argv[1:] == ["fixed"]
layer = torch.nn.Linear(64, 8, bias=False).to("npu:7", torch.bfloat16)
saved = torch.arange(512.0).reshape(8, 64) % 100
layer.load_state_dict({"weight": saved.to("cpu" if fixed else "npu:0")})
print("largest error", (layer.weight.detach().cpu().float() - saved).abs().max().item())
