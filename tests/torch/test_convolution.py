"""Convolution."""

import pytest
import torch
from compare import FLOATS, check, operators, types


@operators("Convolution", "ConvolutionBackward")
@pytest.mark.parametrize("transposed", [False, True], ids=["plain", "transposed"])
@pytest.mark.parametrize("rank", [1, 2, 3])
@types(FLOATS)
def test_convolution(draw, dtype, rank, transposed):
    def each(low, high):
        return [draw.randint(low, high) for _ in range(rank)]

    groups, inputs, outputs = (draw.randint(1, 3) for _ in range(3))
    stride, padding, dilation = each(1, 2), each(0, 1), each(1, 2)
    extra = [draw.randrange(step) if transposed else 0 for step in stride]
    channels = [groups * inputs, outputs] if transposed else [groups * outputs, inputs]
    shapes = [[draw.randint(1, 2), groups * inputs, *each(5, 7)], channels + each(1, 3), [groups * outputs]]
    # Eighths keep the long sums exact in float32, whatever their order.
    tensors = [draw.tensor(shape, dtype, -1, 1).mul_(8).round_().div_(8).requires_grad_() for shape in shapes]
    check(torch.convolution, *tensors, stride, padding, dilation, transposed, extra, groups, wide=True)
