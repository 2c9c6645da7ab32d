"""Mistake: a key padding mask of shape [B, 1, 1, S] goes to npu_fusion_attention, which does not broadcast over queries.
A card: the call is refused for an unsupported mask shape.
expect: fails
"""

import sys

import torch
import torch_npu

fixed = sys.argv[1:] == ["fixed"]
torch.manual_seed(0)
q, k, v = (torch.randn(2, 4, 16, 32).half() for _ in range(3))
hidden = torch.zeros(2, 1, 1, 16, dtype=torch.bool)
hidden[1, ..., 11:] = True
mask = hidden.expand(2, 1, 16, 16).contiguous() if fixed else hidden
got = torch_npu.npu_fusion_attention(q.npu(), k.npu(), v.npu(), 4, "BNSD", atten_mask=mask.npu(), scale=32**-0.5)[0]
want = torch.nn.functional.scaled_dot_product_attention(q.float(), k.float(), v.float(), ~hidden)
print("largest error", (got.cpu().float() - want).abs().max().item())
