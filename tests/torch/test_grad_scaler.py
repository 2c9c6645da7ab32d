"""Loss scaling."""

import math

import pytest
import torch
import torch_npu
from compare import FLOATS, check, operators, types


@operators("ForeachNonFiniteCheckAndUnscale")
@pytest.mark.parametrize("last", [1, math.inf, math.nan])
@pytest.mark.parametrize("found", [0.0, 1.0])
@types(FLOATS)
def test_unscale(dtype, found, last):
    grads = [torch.tensor([[512, -4096]], dtype=dtype), torch.tensor([1024, last * 8192], dtype=dtype)]
    check(torch._amp_foreach_non_finite_check_and_unscale_, grads, torch.tensor([found]), torch.tensor([2.0**-26]))


@operators("AmpUpdateScale")
@pytest.mark.parametrize(("scale", "steps", "found"), [(8, 0, 0), (8, 2, 0), (8, 2, 1), (3e38, 2, 0)])
def test_update_scale(scale, steps, found):
    state = [torch.tensor([float(scale)]), torch.tensor([steps], dtype=torch.int32), torch.tensor([float(found)])]
    check(torch._amp_update_scale_, *state, 2.0, 0.25, 3)


@pytest.mark.parametrize(
    "scaler_type", [lambda **how: torch.amp.GradScaler("npu", **how), torch_npu.npu.amp.GradScaler]
)
def test_a_step_that_overflows_is_skipped_and_the_scale_grows_again(scaler_type):
    weight = torch.ones(1, 4, device="npu", requires_grad=True)
    optimizer = torch.optim.SGD([weight], lr=0.125)
    # The gradient is the scale, and fp16 ends at 65504.
    scaler = scaler_type(init_scale=2.0**14, growth_interval=2)
    history = []
    for _ in range(6):
        optimizer.zero_grad()
        with torch.autocast("npu", torch.float16):
            loss = torch.nn.functional.linear(torch.ones(1, 4, device="npu"), weight).float().sum()
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        history.append((weight[0, 0].item(), math.log2(scaler.get_scale())))
    assert history == [(0.875, 14), (0.75, 15), (0.625, 15), (0.5, 16), (0.5, 15), (0.375, 15)]
