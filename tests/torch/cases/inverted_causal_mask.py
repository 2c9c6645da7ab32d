"""Mistake: the compressed causal mask of npu_fusion_attention is inverted, so it hides the past and shows the future.
A card: wrong attention, since it reads the mask (inferred).
expect: fails
"""

import sys

import torch
import torch_npu

torch.manual_seed(0)
q, k, v = (torch.randn(2, 4, 16, 32).half() for _ in range(3))
future = torch.ones(2048, 2048).triu(1).bool()
mask = future if sys.argv[1:] == ["fixed"] else ~future
got = torch_npu.npu_fusion_attention(
    q.npu(), k.npu(), v.npu(), 4, "BNSD", atten_mask=mask.npu(), scale=32**-0.5, sparse_mode=3
)[0]
want = torch.nn.functional.scaled_dot_product_attention(q.float(), k.float(), v.float(), is_causal=True)
torch.testing.assert_close(got.cpu().float(), want, atol=1e-2, rtol=1e-2)
