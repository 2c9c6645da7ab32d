"""Indices, masks, and the operators that only move elements."""

import pytest
import torch
import torch.nn.functional as F
from compare import FLOATS, INTEGERS, case, check, operators, types

EVERY = [*FLOATS, *INTEGERS, torch.bool]
SOME = [torch.float32, torch.bfloat16, torch.int64, torch.int8]


def resized(shape, dim, size):
    shape = list(shape)
    shape[dim] = size
    return shape


def numpy_indices(draw, shape):
    """Index tensors that broadcast, for some of the dimensions."""
    common, chosen = draw.shape(1, 2, largest=3), draw.randrange(len(shape))
    return tuple(
        draw.tensor(draw.broadcastable(common) or [1], torch.int64, -size, size)
        if dim == chosen or draw.random() < 0.4
        else slice(None)
        for dim, size in enumerate(shape)
    )


@operators("Index", "NonzeroV2")
@types(EVERY)
def test_index(draw, dtype):
    shape = draw.shape(1)
    x = draw.tensor(shape, dtype)
    check(lambda x, indices: x[indices], x, numpy_indices(draw, shape))
    check(lambda x, mask: x[mask], x, draw.tensor(shape[: draw.randint(1, len(shape))], torch.bool))


@operators("IndexPutImpl")
@types(SOME)
def test_index_put(draw, dtype):
    shape = draw.shape(1)
    x, indices = draw.tensor(shape, dtype), numpy_indices(draw, shape)
    check(torch.Tensor.__setitem__, x, indices, draw.tensor([1], dtype))

    mask = draw.tensor(shape[: draw.randint(1, len(shape))], torch.bool)
    check(torch.Tensor.__setitem__, x, mask, draw.tensor(x[mask].shape, dtype))

    rows = draw.tensor([7], torch.int64, 0, shape[0])
    values = draw.tensor([7, *shape[1:]], torch.int8).to(dtype)
    check(lambda x, rows, values: x.index_put_((rows,), values, accumulate=True), x.round(), rows, values)


@operators("IndexSelect", "InplaceIndexCopy")
@types(EVERY)
def test_slices_by_index(draw, dtype):
    shape = draw.shape(1)
    x, dim = draw.tensor(shape, dtype), draw.dim(shape)
    check(torch.index_select, x, dim, draw.tensor([draw.randint(0, 8)], draw.choice(INTEGERS[:2]), 0, shape[dim]))
    distinct = torch.tensor(draw.sample(range(shape[dim]), draw.randint(1, shape[dim])))
    check(torch.Tensor.index_copy_, x, dim, distinct, draw.tensor(resized(shape, dim, len(distinct)), dtype))
    check(torch.Tensor.index_fill_, x, dim, distinct, 1)


@operators("Gather")
@types(EVERY)
def test_gather(draw, dtype):
    shape = draw.shape(1)
    dim = draw.dim(shape)
    index_shape = resized([draw.randint(1, size) for size in shape], dim, draw.randint(1, 8))
    check(torch.gather, draw.tensor(shape, dtype), dim, draw.tensor(index_shape, torch.int64, 0, shape[dim]))


@operators("Scatter", "InplaceScatter", "ScatterAdd", "ScatterValue", "InplaceScatterValue")
@types(SOME)
def test_scatter(draw, dtype):
    shape = draw.shape(1)
    dim = draw.dim(shape)
    x, source = (draw.tensor(shape, dtype).round() for _ in range(2))
    distinct = draw.tensor([draw.randint(1, size) for size in shape]).argsort(dim)
    check(torch.scatter, x, dim, distinct, source)
    check(torch.Tensor.scatter_, x, dim, distinct, source)
    check(torch.scatter, x, dim, distinct, 7)
    check(torch.Tensor.scatter_, x, dim, distinct, 7)
    check(torch.scatter_add, x, dim, draw.tensor(shape, torch.int64, 0, shape[dim]), source)


@operators("MaskedSelect", "Nonzero")
@types(EVERY)
def test_results_whose_size_depends_on_the_data(draw, dtype):
    shape = draw.shape(1)
    x = draw.tensor(shape, dtype)
    check(torch.masked_select, x, draw.tensor(draw.broadcastable(shape), torch.bool))
    check(torch.nonzero, x)
    check(lambda x: (x.nonzero(), x.masked_select(x.bool())), torch.zeros_like(x))


MOVES = [
    case("Cat", lambda x, dim: torch.cat([x, x.new_zeros(0), x.narrow(dim, 1, 1), x.narrow(dim, 0, 0), x], dim)),
    case("Stack", lambda x, dim: torch.stack([x, torch.ones_like(x), x], dim)),
    case("ConstantPadNd", lambda x, _: (F.pad(x, (1, 2), value=1), F.pad(x, (-1, 2, 3, -1)))),
    case("Flip", lambda x, dim: (x.flip(dim), x.flip(0, -1))),
    case("Repeat", lambda x, _: (x.repeat(2, *range(1, x.dim() + 1)), x.repeat([0] * x.dim()))),
    case("RepeatInterleaveIntWithDim", lambda x, dim: x.repeat_interleave(3, dim)),
    case("Roll", lambda x, dim: (x.roll(-7, dim), x.roll((1, 2), (0, 1)), x.roll(3))),
    case("Tril", lambda x, dim: (x.tril(dim), x.tril(99))),
    case("Triu", lambda x, dim: (x.triu(dim), x.triu(-99))),
    case("InplaceTril", torch.Tensor.tril_),
    case("InplaceTriu", torch.Tensor.triu_),
]


@pytest.mark.parametrize("function", MOVES)
def test_moving_elements(draw, function):
    for dtype in EVERY:
        shape = draw.shape(2, smallest=2)
        check(function, draw.tensor(shape, dtype), draw.dim(shape), rtol=0, atol=0)


@operators("ReflectionPad1d")
@types(FLOATS)
def test_reflection(draw, dtype):
    shape = draw.shape(2, 3)
    check(F.pad, draw.tensor(shape, dtype), [draw.randrange(shape[-1]) for _ in range(2)], "reflect")


def test_many_picks_from_each_row(draw):
    x, index = draw.values([5, 70], torch.float32, -4, 4), draw.values([4, 700], torch.int64, 0, 60)
    check(lambda x, index: x[1:, 10:].gather(1, index), x, index)
    index[-1, -1] = -2
    check(lambda x, index: x[:, index.flatten()], x, index)
