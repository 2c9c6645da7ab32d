"""The losses that have a term for each element."""

import pytest
import torch
import torch.nn.functional as F
from compare import FLOATS, check, operators


def loss(function, operator, *others):
    return pytest.param(function, marks=operators(operator, operator + "Backward", *others), id=operator)


# Each takes two tensors of values between 0 and 1, and a weight.
LOSSES = [
    loss(lambda x, y, _, **how: F.l1_loss(x, y, **how), "L1Loss"),
    loss(lambda x, y, _, **how: F.smooth_l1_loss(x, y, beta=0.25, **how), "SmoothL1Loss"),
    loss(lambda x, y, _, **how: F.soft_margin_loss(x, y, **how), "SoftMarginLoss"),
    loss(F.binary_cross_entropy, "BinaryCrossEntropy"),
    loss(lambda x, y, _, **how: F.binary_cross_entropy(x, y, **how), "BinaryCrossEntropy"),
    loss(F.binary_cross_entropy_with_logits, "BinaryCrossEntropyWithLogits"),
    loss(
        lambda x, y, w, **how: F.binary_cross_entropy_with_logits(x, y, pos_weight=w, **how),
        "BinaryCrossEntropyWithLogits",
    ),
    loss(lambda x, y, _, **how: F.kl_div(x, y, **how), "KlDiv"),
    loss(lambda x, y, _, **how: F.kl_div(x, y, log_target=True, **how), "KlDiv"),
]


@pytest.mark.filterwarnings("ignore:reduction")
@pytest.mark.parametrize("function", LOSSES)
@pytest.mark.parametrize("reduction", ["none", "mean", "sum"])
def test_losses(draw, function, reduction):
    for dtype in FLOATS:
        shape = draw.shape(1)
        x, y, weight = (draw.tensor(size, dtype, 0.05, 0.95) for size in (shape, shape, shape[-1:]))
        check(lambda *args: function(*args, reduction=reduction), x.requires_grad_(), y, weight, wide=True)


@operators("KlDivTargetBackward")
@pytest.mark.parametrize("log_target", [False, True])
def test_divergence_per_batch_with_both_gradients(draw, log_target):
    x, y = (draw.tensor([3, 4], low=0.1, high=1).requires_grad_() for _ in range(2))
    check(lambda x, y: F.kl_div(x, y, reduction="batchmean", log_target=log_target), x, y)


def test_certain_predictions_have_finite_losses():
    x, y = torch.tensor([0.0, 0, 1, 1]), torch.tensor([0.0, 1, 0, 1])
    check(lambda x, y: F.binary_cross_entropy(x, y, reduction="none"), x.clone().requires_grad_(), y)
    check(lambda x, y: F.binary_cross_entropy_with_logits(x, y, reduction="none"), (x * 2e3 - 1e3).requires_grad_(), y)
    check(lambda x, y: F.kl_div(x, y, reduction="none"), x, y)
    check(F.l1_loss, x.requires_grad_(), y)


@pytest.mark.parametrize("function", [F.mse_loss, F.l1_loss, F.smooth_l1_loss])
def test_a_term_may_be_too_large_for_fp16(function):
    size = 150 if function is F.mse_loss else 40000
    x = torch.tensor([size, 0, 0, 0], dtype=torch.half)
    check(function, x.clone().requires_grad_(), -x, wide=True)


@pytest.mark.parametrize("reduction", ["none", "sum"])
def test_l1_loss_of_integers_is_exact(reduction):
    x, y = torch.tensor([2**60 + 1, -5, 2**24 + 1]), torch.tensor([2, 2**55, 0])
    gaps = (x - y).abs()
    loss = F.l1_loss(x.npu(), y.npu(), reduction=reduction)
    torch.testing.assert_close(loss.cpu(), gaps.sum() if reduction == "sum" else gaps)
