"""Makes the CPU compute GELU as torch_npu has a card do."""

import torch
import torch_npu  # noqa: F401


class CardGelu(torch.overrides.TorchFunctionMode):
    """On the Atlas A2, every GELU is the tanh approximation. That alone would move a model's logits by 2e-4."""

    def __torch_function__(self, function, _, args=(), options=None):
        if function is torch.nn.functional.gelu and not torch.npu.get_device_name().startswith("Ascend950"):
            options = {"approximate": "tanh"}
        return function(*args, **options or {})
