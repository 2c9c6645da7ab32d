"""With jit_compile on, torch_npu asks the graph engine for its operators. Its queue, if on, does not survive a refusal."""

import os

import pytest
import torch

x = torch.ones(4).npu()
torch.npu.set_compile_mode(jit_compile=True)
with pytest.raises(RuntimeError, match="Add is an operator of the graph engine"):
    (x + x).cpu()
torch.npu.set_compile_mode(jit_compile=False)
if os.environ["NPUSHIM_CHECK"] == "off":
    for fetch in torch.Tensor.cpu, lambda y: y[0].item(), lambda y: torch.npu.synchronize():
        with pytest.raises(RuntimeError, match="500000"):
            fetch(x + 1)
    os._exit(0)  # torch_npu would raise the error again as it shuts down
assert (x + 1).tolist() == [2] * 4
