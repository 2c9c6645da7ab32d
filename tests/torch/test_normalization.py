"""Normalization and softmax, forward and backward."""

import pytest
import torch
import torch.nn.functional as F
import torch_npu
from compare import FLOATS, check, operators, types

# A backward form starts from results that were rounded to the type, so each direction is checked on its own.
aten = torch.ops.aten


@operators("Softmax", "LogSoftmax")
@pytest.mark.parametrize("function", [F.softmax, F.log_softmax])
@types(FLOATS)
def test_softmax(draw, dtype, function):
    x = draw.tensor(draw.shape(1, largest=9), dtype, -20, 20)
    check(function, x, draw.dim(x.shape), wide=True)


@pytest.mark.parametrize("function", [F.softmax, F.log_softmax])
def test_softmax_of_extremes(function):
    inf = float("inf")
    check(
        function, torch.tensor([[1e4, 1e4, -1e4], [-inf, 0, 1], [-inf, -inf, -inf], [inf, 0, 0], [torch.nan, 0, 0]]), 1
    )
    check(function, torch.tensor(3.0), 0)
    check(function, torch.empty(0, 3), 1)


@operators("SoftmaxBackward", "LogSoftmaxBackward")
@pytest.mark.parametrize("backward", [aten._softmax_backward_data, aten._log_softmax_backward_data])
@types(FLOATS)
def test_softmax_backward(draw, dtype, backward):
    shape = draw.shape(1)
    grad, output, dim = draw.tensor(shape, dtype), draw.tensor(shape, dtype, -1, 0), draw.dim(shape)
    check(lambda grad, output: backward(grad, output, dim, grad.dtype), grad, output, wide=True)


def normalized(draw, dtype):
    outer, inner = draw.shape(1, 2), draw.shape(1, 2, smallest=3)
    return draw.tensor(outer + inner, dtype), inner, outer + [1] * len(inner)


@operators("LayerNorm")
@types(FLOATS)
def test_layer_norm(draw, dtype):
    x, inner, _ = normalized(draw, dtype)
    weight, bias = (draw.choice([None, *[draw.tensor(inner, dtype)] * 3]) for _ in range(2))
    check(torch.native_layer_norm, x, inner, weight, bias, 1e-3, wide=True)


@operators("LayerNormBackward")
@types(FLOATS)
def test_layer_norm_backward(draw, dtype):
    x, inner, kept = normalized(draw, dtype)
    grad, weight, bias = (draw.tensor(shape, dtype, -1, 1) for shape in [x.shape, inner, inner])
    mean, rstd = (draw.values(kept, torch.float32, 0.1, 1) for _ in range(2))
    mask = draw.choice([[True, True, True], [True, False, False], [False, True, True]])

    def backward(*args):
        return [result for result, wanted in zip(aten.native_layer_norm_backward(*args), mask, strict=True) if wanted]

    check(backward, grad, x, inner, mean, rstd, weight, bias, mask, wide=True)


@operators("GroupNorm")
@types(FLOATS)
def test_group_norm(draw, dtype):
    groups = draw.randint(1, 3)
    channels = groups * draw.randint(2, 3)
    x = draw.tensor([draw.randint(1, 3), channels, *draw.shape(1, 2, smallest=2)], dtype)
    check(F.group_norm, x, groups, draw.tensor([channels], dtype), draw.tensor([channels], dtype), wide=True)


def rms_norm(x, gamma):
    rstd = (x.square().mean(list(range(-gamma.dim(), 0)), keepdim=True) + 1e-3).rsqrt()
    return x * rstd * gamma, rstd


@operators("RmsNorm")
@types(FLOATS)
def test_rms_norm(draw, dtype):
    x, inner, _ = normalized(draw, dtype)
    check(
        lambda *args: torch_npu.npu_rms_norm(*args, 1e-3), x, draw.tensor(inner, dtype), reference=rms_norm, wide=True
    )


@operators("RmsNormGrad")
def test_rms_norm_backward(draw):
    x, inner, _ = normalized(draw, torch.float32)
    args = x.requires_grad_(), draw.tensor(inner).requires_grad_()
    check(lambda *args: torch_npu.npu_rms_norm(*args, 1e-3), *args, reference=rms_norm, wide=True)
