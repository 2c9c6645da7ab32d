"""Reductions, scans and sorts."""

import math

import pytest
import torch
from compare import FLOATS, INTEGERS, case, check, operators, types

NUMBERS = [*FLOATS, *INTEGERS]


def some_dims(draw, shape):
    return [dim - draw.choice([0, len(shape)]) for dim in draw.sample(range(len(shape)), draw.randint(1, len(shape)))]


OVER_DIMS = [
    case("Mean", lambda x, dims, keep: x.mean(dims, keep)),
    case("VarCorrection", lambda x, dims, keep: x.var(dims, correction=0, keepdim=keep)),
    case("Std", lambda x, dims, keep: x.std(dims, keepdim=keep)),
    case("Amax", torch.amax),
    case("Amin", torch.amin),
    case("Norm", lambda x, dims, keep: torch.ops.aten.norm(x, 3, dims, keep)),
    *(
        case("LinalgVectorNorm", lambda x, dims, keep, order=order: torch.linalg.vector_norm(x, order, dims, keep))
        for order in [0, 1, 2, 2.5, math.inf, -math.inf]
    ),
]


@pytest.mark.parametrize("function", OVER_DIMS)
def test_statistics(draw, function):
    for dtype in FLOATS:
        shape = draw.shape(1)
        check(function, draw.tensor(shape, dtype), some_dims(draw, shape), draw.random() < 0.5, wide=True)


@operators("ReduceSum")
@types([*NUMBERS, torch.bool])
def test_sum(draw, dtype):
    shape = draw.shape(1, smallest=draw.choice([0, 1]))
    x = draw.tensor(shape, dtype)
    check(torch.sum, x, some_dims(draw, shape), draw.random() < 0.5, wide=True)
    check(torch.sum, x, wide=True)
    check(lambda x: x.sum(dtype=torch.int32), x)


def test_long_sums_keep_their_precision(draw):
    check(
        lambda x: (x.sum(), x.mean(), x.var(), x.sum(0), x.cumsum(1)),
        draw.tensor([600, 700], low=9, high=10),
        wide=True,
    )


def test_the_mean_of_nothing_is_nan():
    check(lambda x: (x.mean(), x.mean(0), x.mean(1)), torch.zeros(0, 3))


ALONG_A_DIM = [
    case("Max", lambda x, _: x.max()),
    case("Min", lambda x, _: x.min()),
    case("MaxDim", lambda x, dim: tuple(x.max(dim))),
    case("MinDim", lambda x, dim: tuple(x.min(dim, keepdim=True))),
    case("ArgMax", lambda x, dim: (x.argmax(dim), x.argmax())),
    case("ArgMin", torch.argmin),
    case("Prod", lambda x, _: (x.sign() if x.is_floating_point() else x).prod()),
    case("ProdDim", torch.prod),
    case("All", lambda x, dim: (x.bool().all(dim), x.bool().all())),
    case("Any", lambda x, dim: (x.bool().any(dim), x.bool().any())),
    case("Cumsum", torch.cumsum),
    case("Sort", lambda x, dim: (*x.sort(stable=True, dim=dim), *x.sort(stable=True, dim=dim, descending=True))),
]


@pytest.mark.parametrize("function", ALONG_A_DIM)
def test_along_a_dimension(draw, function):
    for dtype in NUMBERS:
        shape = draw.shape(1)
        check(function, draw.tensor(shape, dtype), draw.dim(shape), wide=True)
    check(function, torch.tensor([[1, math.nan, -math.inf, math.nan], [math.inf, 0, -0.0, math.inf]]), 1)


@operators("Topk")
@pytest.mark.parametrize("largest", [True, False])
@types(NUMBERS)
def test_topk(draw, dtype, largest):
    shape = draw.shape(1, 3, largest=4)
    dim = draw.dim(shape)
    # Which of two equal elements is taken is not specified.
    distinct = torch.randperm(math.prod(shape), generator=draw.generator).view(shape)
    x = draw.tensor(shape, dtype).copy_(distinct)
    check(lambda x, k: tuple(x.topk(k, dim, largest)), x, draw.randint(0, shape[dim]))
