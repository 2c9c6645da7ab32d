"""Updates of slices, flat indices, repeats and counts."""

import pytest
import torch
import torch.nn.functional as F
from compare import FLOATS, check, operators, types

SOME = [*FLOATS, torch.int64, torch.int32]


def slices(draw, dtype):
    """A tensor, a dimension, distinct indices along it, and a slice for each."""
    shape = draw.shape(1)
    dim = draw.dim(shape)
    x = draw.tensor(shape, dtype)
    index = torch.tensor(draw.sample(range(shape[dim]), draw.randint(1, shape[dim])))
    shape[dim] = len(index)
    return x, dim, index, draw.tensor(shape, dtype)


@operators("IndexAdd", "IndexCopy", "IndexFill", "InplaceIndexFill")
@types(SOME)
def test_slices(draw, dtype):
    arguments = slices(draw, dtype)
    check(lambda x, *rest: (x.index_add(*rest, alpha=2), x.index_add_(*rest)), *arguments, wide=True)
    check(torch.index_copy, *arguments)
    check(lambda x, dim, index: (x.index_fill(dim, index, 7), x.index_fill_(dim, index, 8)), *arguments[:3])


def test_index_add_sums_repeated_indices(draw):
    check(torch.index_add, draw.tensor([3, 2]), 0, torch.tensor([2, 0, 2, 2], dtype=torch.int32), draw.tensor([4, 2]))


@operators("Take", "InplacePut")
@types(SOME)
def test_take_and_put(draw, dtype):
    x = draw.tensor(draw.shape(2, smallest=2), dtype)
    index = torch.tensor(draw.sample(range(x.numel()), 4)).view(2, 2).t() - draw.choice([0, x.numel()])
    check(torch.take, x, index)
    check(torch.Tensor.put_, x, index, draw.tensor([4], dtype))
    if dtype != torch.bfloat16:
        check(torch.Tensor.put_, x, index, draw.tensor([4], dtype), True)


@operators("InplaceMaskedScatter")
@pytest.mark.varies
@types([*SOME, torch.bool])
def test_masked_scatter(draw, dtype):
    shape = draw.shape(1)
    mask = draw.tensor(draw.broadcastable(shape), torch.bool)
    check(torch.Tensor.masked_scatter_, draw.tensor(shape, dtype), mask, draw.tensor([2, *shape], dtype))


@operators("RepeatInterleave", "RepeatInterleaveInt", "RepeatInterleaveWithDim", "RepeatInterleaveGrad")
@types(FLOATS)
def test_repeats(draw, dtype):
    x = draw.tensor(draw.shape(1, smallest=2), dtype)
    dim = draw.dim(x.shape)
    check(torch.repeat_interleave, x, 3)
    check(torch.repeat_interleave, x, torch.tensor([2]))
    check(torch.repeat_interleave, x, draw.values([x.numel()], torch.int64, 0, 3))
    check(torch.repeat_interleave, x.requires_grad_(), draw.values([x.shape[dim]], torch.int64, 1, 4), dim)


@operators("RepeatInterleaveTensor")
@types([torch.int64, torch.int32])
def test_repeated_positions(draw, dtype):
    check(torch.repeat_interleave, draw.tensor([7], dtype, 0, 4))


@operators("Histc")
def test_histc(draw):
    x = draw.tensor(draw.shape(1))
    check(lambda x: (x.histc(7, -3, 2), x.histc(5)), x)
    check(lambda x: x.histc(10, 0, 1), torch.arange(11) / 10)
    # How mixtures of experts count the tokens of each expert.
    experts = draw.tensor([50], torch.int32, 0, 8)
    check(lambda x: x.histc(8, 0, 7), experts, reference=lambda x: x.bincount(minlength=8).int())


@operators("Bincount", "OneHot")
def test_counts_and_one_hot(draw):
    x = draw.tensor([20], torch.int64, 0, 6)
    check(lambda x, weights: (x.bincount(), x.int().bincount(weights, 9)), x, draw.tensor([20]))
    check(lambda x: (F.one_hot(x), F.one_hot(x, 8)), draw.tensor(draw.shape(1, 3), torch.int64, 0, 6))


@operators("InplaceFillDiagonal")
@pytest.mark.parametrize("shape", [[3, 5], [7, 3], [8, 3], [9, 2], [3, 3, 3]], ids=str)
@pytest.mark.parametrize("wrap", [False, True])
def test_fill_diagonal(shape, wrap):
    check(lambda x: x.fill_diagonal_(5, wrap), torch.zeros(shape))


@operators("UnfoldGrad")
@types(FLOATS)
def test_gradient_of_windows(draw, dtype):
    x = draw.tensor(draw.shape(1, 3, smallest=3), dtype).requires_grad_()
    check(torch.Tensor.unfold, x, draw.dim(x.shape), draw.randint(1, 3), draw.randint(1, 3))
