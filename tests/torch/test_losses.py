"""Losses, embeddings and the backward forms of activations."""

import pytest
import torch
import torch.nn.functional as F
from compare import FLOATS, ON_350, check, operators, types

aten = torch.ops.aten
reductions = pytest.mark.parametrize("reduction", [0, 1, 2], ids=["none", "mean", "sum"])


def classified(draw, dtype):
    batch, classes = draw.shape(0, 1, largest=9), draw.randint(2, 6)
    weight = draw.choice([None, draw.tensor([classes], dtype, 0.5, 2)])
    return draw.tensor([*batch, classes], dtype), draw.tensor(batch, torch.int64, 0, classes), weight


@operators("NLLLoss")
@reductions
@types(FLOATS)
def test_nll_loss(draw, dtype, reduction):
    check(aten.nll_loss, *classified(draw, dtype), reduction, draw.choice([-100, 1]), wide=True)


def test_nll_loss_ignores_a_class_that_does_not_exist():
    for target in [[0, -100, 2], [-100] * 3]:
        check(F.nll_loss, torch.arange(9.0).view(3, 3).requires_grad_(), torch.tensor(target))


@operators("NLLLossBackward")
@reductions
@types(FLOATS)
def test_nll_loss_backward(draw, dtype, reduction):
    x, target, weight = classified(draw, dtype)
    grad, total = draw.tensor(target.shape if reduction == 0 else [], dtype), draw.tensor([], dtype, 1, 5)
    check(aten.nll_loss_backward, grad, x, target, weight, reduction, draw.choice([-100, 1]), total, wide=True)


@operators("MseLoss", "MseLossBackward")
@reductions
@types(FLOATS)
def test_mse_loss(draw, dtype, reduction):
    shape = draw.shape(largest=5)
    x, target = draw.tensor(shape, dtype), draw.tensor(draw.broadcastable(shape), dtype)
    check(aten.mse_loss, x.requires_grad_(), target, reduction, wide=True)


@operators("Embedding")
@pytest.mark.parametrize("index", [torch.int64, torch.int32])
@types([*FLOATS, torch.int64])
def test_embedding(draw, dtype, index):
    table = draw.tensor(draw.shape(2, 2), dtype)
    check(F.embedding, draw.tensor(draw.shape(1, 3, smallest=0), index, 0, len(table)), table)


@operators("EmbeddingDenseBackward")
@pytest.mark.parametrize("by_frequency", [False, True])
@types(FLOATS)
def test_embedding_backward(draw, dtype, by_frequency):
    indices = draw.tensor(draw.shape(1, 2), torch.int64, 0, 5)
    grad = draw.tensor([*indices.shape, draw.randint(1, 6)], dtype)
    check(aten.embedding_dense_backward, grad, indices, 7, draw.choice([-1, 2]), by_frequency, wide=True)


@operators("TanhBackward", "SigmoidBackward", "SiluBackward", "ThresholdBackward")
@pytest.mark.parametrize(
    "backward",
    [aten.tanh_backward, aten.sigmoid_backward, aten.silu_backward, lambda *args: aten.threshold_backward(*args, 0.5)],
    ids=["tanh", "sigmoid", "silu", "threshold"],
)
@types(FLOATS)
def test_activation_backward(draw, dtype, backward):
    shape = draw.shape(smallest=0)
    check(backward, draw.tensor(shape, dtype), draw.tensor(shape, dtype), wide=True)


@operators("GeluBackward", "GeluBackwardV2")
@pytest.mark.varies
@pytest.mark.parametrize("approximate", ["none", "tanh"])
@types(FLOATS)
def test_gelu_backward(draw, dtype, approximate):
    def backward(approximate):
        return lambda *args: aten.gelu_backward(*args, approximate=approximate)

    shape = draw.shape()
    # Before the 350, the device has the approximation only.
    reference = backward(approximate if ON_350 else "tanh")
    check(backward(approximate), draw.tensor(shape, dtype), draw.tensor(shape, dtype), reference=reference, wide=True)
