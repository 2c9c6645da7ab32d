"""With jit_compile on, torch_npu asks the graph engine for its operators."""

import os

import pytest
import torch

torch.npu.set_compile_mode(jit_compile=True)
x = torch.ones(4).npu()
with pytest.raises(RuntimeError, match="Add is an operator of the graph engine"):
    (x + x).cpu()
os._exit(0)  # torch_npu would raise the error again as it shuts down
