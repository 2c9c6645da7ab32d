"""With jit_compile on, torch_npu asks the graph engine for its operators. Its queue, if on, does not survive a refusal."""

import os

import pytest
import torch

x = torch.ones(4).npu()
torch.npu.set_compile_mode(jit_compile=True)
with pytest.raises(RuntimeError, match="Add is an operator of the graph engine"):
    (x + x).cpu()
if os.environ["NPUSHIM_CHECK"] == "off":
    stream = torch.npu.current_stream()
    for fetch in (x + 1).cpu, x[0].item, torch.npu.synchronize, stream.query:
        with pytest.raises(RuntimeError, match="500000"):
            fetch()
    os._exit(0)  # torch_npu would raise the error again as it shuts down
torch.npu.set_compile_mode(jit_compile=False)
assert (x + 1).tolist() == [2] * 4
