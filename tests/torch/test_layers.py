"""Layers that work on channels, bags of embeddings, and losses over sequences, planes and sets of classes."""

import pytest
import torch
import torch.nn.functional as F
from compare import FLOATS, check, operators, types

# The statistics pass from the forward to the backward operator with the precision of their tensors.
SAVED = {torch.float32: {"rtol": 1e-4, "atol": 1e-4}, torch.float16: {"rtol": 1e-2, "atol": 1e-2}}
SAVED[torch.bfloat16] = {"rtol": 6e-2, "atol": 6e-2}


def batch(draw, dtype, channels):
    return draw.tensor([draw.randint(3, 4), channels, *draw.shape(0, 3, 2, 4)], dtype).requires_grad_()


def per_channel(draw, dtype, channels, count):
    return [draw.tensor([channels], dtype, 0.5, 2).requires_grad_() for _ in range(count)]


@operators("BatchNorm", "BatchNormBackward")
@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("affine", [False, True])
@types(FLOATS)
def test_batch_norm(draw, dtype, training, affine):
    channels = draw.randint(1, 4)
    running = [vector.detach() for vector in per_channel(draw, dtype, channels, 2)]
    parameters = per_channel(draw, dtype, channels, 2) if affine else [None, None]
    check(F.batch_norm, batch(draw, dtype, channels), *running, *parameters, training, 0.25, wide=True, **SAVED[dtype])


def test_batch_norm_far_from_zero_and_without_running_statistics(draw):
    x = draw.tensor([4, 2, 700], low=999, high=1001).requires_grad_()
    check(lambda x: F.batch_norm(x, None, None, training=True), x, wide=True, rtol=1e-3, atol=1e-3)


def in_two_parts(x, weight, bias, mean, variance, grad):
    """What SyncBatchNorm does on two devices."""
    parts, grads = x.split([1, len(x) - 1]), grad.split([1, len(x) - 1])
    means, rstds = map(torch.stack, zip(*[torch.batch_norm_stats(part, 1e-5) for part in parts], strict=True))
    counts = torch.tensor([part[:, 0].numel() for part in parts], dtype=torch.float32).to(x.device)
    saved = torch.batch_norm_gather_stats_with_counts(x, means, rstds, mean, variance, 0.1, 1e-5, counts)
    sums = [
        torch.batch_norm_backward_reduce(*pair, *saved, weight, True, True, True)
        for pair in zip(grads, parts, strict=True)
    ]
    total, moment, weight_grad, bias_grad = (a + b for a, b in zip(*sums, strict=True))
    x_grad = torch.batch_norm_backward_elemt(grad, x, *saved, weight, total, moment, counts.int())
    return torch.batch_norm_elemt(x, weight, bias, *saved, 1e-5), x_grad, weight_grad, bias_grad


def in_one_part(x, weight, bias, mean, variance, grad):
    leaves = [tensor.clone().requires_grad_() for tensor in [x, weight, bias]]
    y = F.batch_norm(leaves[0], mean, variance, *leaves[1:], training=True)
    return y, *torch.autograd.grad(y, leaves, grad)


@operators(
    *[f"BatchNorm{step}" for step in ["Stats", "GatherStatsWithCounts", "Elemt", "ReduceBackward", "ElemtBackward"]]
)
def test_batch_norm_over_devices(draw):
    vectors = [vector.detach() for vector in per_channel(draw, torch.float32, 3, 4)]
    x, grad = (draw.tensor([4, 3, 2, 5]) for _ in range(2))
    check(in_two_parts, x, *vectors, grad, reference=in_one_part, **SAVED[torch.float32])


@operators("GroupNormBackward")
@types(FLOATS)
def test_group_norm_backward(draw, dtype):
    groups = draw.randint(1, 3)
    x = batch(draw, dtype, 4 * groups)
    check(F.group_norm, x, groups, *per_channel(draw, dtype, 4 * groups, 2), wide=True, **SAVED[dtype])


@operators("Prelu", "PreluBackward")
@pytest.mark.parametrize("weights", [1, 3])
@types(FLOATS)
def test_prelu(draw, dtype, weights):
    check(F.prelu, batch(draw, dtype, 3), *per_channel(draw, dtype, weights, 1), wide=True)


@operators("Glu", "GluBackward")
@types(FLOATS)
def test_glu(draw, dtype):
    shape = [2 * size for size in draw.shape(1, 4, 1, 3)]
    check(F.glu, draw.tensor(shape, dtype).requires_grad_(), draw.dim(shape), wide=True)


@operators("ChannelShuffle")
@types([*FLOATS, torch.int64])
def test_channel_shuffle(draw, dtype):
    check(F.channel_shuffle, draw.tensor([2, 12, *draw.shape(1, 3)], dtype), draw.choice([2, 3, 4]))


@operators("EmbeddingBag")
@pytest.mark.parametrize("mode", ["sum", "mean", "max"])
@pytest.mark.parametrize("has_end", [False, True])
def test_embedding_bag(draw, mode, has_end):
    def pool(table, indices, offsets, weights):
        options = {"include_last_offset": has_end, "padding_idx": padding}
        return F.embedding_bag(indices, table, offsets, mode=mode, per_sample_weights=weights, **options)

    padding = draw.choice([None, 2])
    offsets = torch.tensor([0, *sorted(draw.choices(range(10), k=3)), *[9] * has_end])
    weights = draw.tensor([9]) if mode == "sum" else None
    check(pool, draw.tensor([5, 4]).requires_grad_(), draw.tensor([9], torch.int64, 0, 5), offsets, weights)


@operators("EmbeddingRenorm")
@pytest.mark.parametrize("order", [1, 2, 3.5, float("inf")])
def test_embedding_renorm(draw, order):
    check(torch.embedding_renorm_, draw.tensor([9, 4]), draw.tensor([2, 3], torch.int64, 0, 9).contiguous(), 3.0, order)


@operators("CtcLoss", "CtcLossBackward")
@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize("reduction", ["none", "mean"])
def test_ctc(draw, padded, reduction):
    # The last sample is too short for its labels.
    steps, labels = [12, draw.randint(7, 12), 5, 2], [5, 3, 0, 4]
    targets = draw.tensor([4, 5] if padded else [sum(labels)], torch.int64, 0, 3)
    log_probs = draw.tensor([12, 4, 4]).log_softmax(2).requires_grad_()
    check(F.ctc_loss, log_probs, targets, steps, labels, 3, reduction, True, wide=True)


@operators("NLLLoss2d", "NLLLoss2dBackward")
@pytest.mark.parametrize("reduction", ["none", "mean", "sum"])
def test_likelihood_of_planes(draw, reduction):
    def loss(x, target, weight):
        return F.nll_loss(x, target, weight, ignore_index=1, reduction=reduction)

    x, target = draw.tensor([2, 4, 3, 5]).contiguous().requires_grad_(), draw.tensor([2, 3, 5], torch.int64, 0, 4)
    check(loss, x, target, draw.tensor([4], low=0.5), wide=True)


@operators("MultilabelMarginLoss")
@pytest.mark.parametrize("reduction", ["none", "mean", "sum"])
def test_multilabel_margin(draw, reduction):
    shape = [*draw.shape(0, 1), 5]
    target = draw.tensor(shape, torch.int64, -1, 5)
    check(lambda *pair: F.multilabel_margin_loss(*pair, reduction=reduction), draw.tensor(shape), target, wide=True)
