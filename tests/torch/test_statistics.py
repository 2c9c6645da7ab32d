"""Order statistics, searches, distinct elements and the less common reductions."""

import math

import pytest
import torch
from compare import FLOATS, INTEGERS, ON_350, case, check, operators

NUMBERS = [*FLOATS, *INTEGERS]
SPECIAL = torch.tensor([[1, math.nan, -math.inf, math.nan], [math.inf, 0, 2, math.inf], [math.nan] * 4])

ALONG_A_DIM = [
    case("Cumprod", lambda x, dim: (x.sign() if x.is_floating_point() else x).cumprod(dim)),
    case("Cummax", lambda x, dim: tuple(x.cummax(dim))),
    case("Cummin", lambda x, dim: tuple(x.cummin(dim))),
    case("Aminmax", lambda x, dim: (*x.aminmax(dim=dim, keepdim=True), *x.aminmax())),
    case("AminmaxDim", lambda x, dim: torch._aminmax(x, dim)),
    case("AminmaxAll", lambda x, _: torch._aminmax(x)),
    case("Median", lambda x, _: x.median()),
    case("MedianDim", lambda x, dim: tuple(x.median(dim))),
    case("NanMedian", lambda x, _: x.nanmedian()),
    case("NanMedianDim", lambda x, dim: tuple(x.nanmedian(dim, keepdim=True))),
    case("ReduceNansum", lambda x, dim: (x.nansum(dim), x.nansum())),
]


@pytest.mark.parametrize("function", ALONG_A_DIM)
def test_along_a_dimension(draw, function):
    for dtype in NUMBERS:
        shape = draw.shape(1, smallest=2)
        check(function, draw.tensor(shape, dtype), draw.dim(shape), wide=True)
    check(function, SPECIAL[:2], 1)


def test_the_median_of_no_numbers_is_nan():
    check(lambda x: (x.nanmedian(1).values, x[2].nanmedian(), x[:0].median()), SPECIAL)


@operators("Kthvalue")
def test_kthvalue(draw):
    for dtype in NUMBERS:
        shape = draw.shape(1, 3, largest=4)
        dim = draw.dim(shape)
        # Which of two equal elements is taken is not specified.
        x = draw.tensor(shape, dtype).copy_(torch.randperm(math.prod(shape), generator=draw.generator).view(shape))
        check(lambda *args: tuple(torch.kthvalue(*args)), x, draw.randint(1, shape[dim]), dim, draw.random() < 0.5)
    with pytest.raises(RuntimeError, match="k is 4, for a dimension of size 3"):
        torch.ones(3).npu().kthvalue(4).values.cpu()


@operators("VarMean", "StdMeanCorrection", "LogSumExp")
def test_moments_and_logsumexp(draw):
    for dtype in [torch.float32, torch.float16]:
        shape = draw.shape(2, smallest=2)
        x, dims, keep = draw.tensor(shape, dtype), draw.sample(range(len(shape)), 2), draw.random() < 0.5
        check(lambda *args: torch.var_mean(*args, correction=0, keepdim=keep), x, dims, wide=True)  # noqa: B023
        check(lambda *args: torch.std_mean(*args, keepdim=keep), x, dims, wide=True)  # noqa: B023
        check(torch.logsumexp, x * 100, dims, keep, wide=True)
    check(torch.logsumexp, torch.cat([SPECIAL, torch.full([1, 4], -math.inf)]), 1)


@operators("SearchSorted", "SearchSorteds")
@pytest.mark.parametrize("right", [True, False])
def test_searchsorted(draw, right):
    for dtype in [torch.float32, torch.float16, *INTEGERS]:
        rows, values = draw.values([3, 6], dtype, -4, 4), draw.values([3, 5], dtype, -5, 5)
        ordered, sorter = rows.sort()
        check(lambda s, v: torch.searchsorted(s, v, right=right), ordered, values)
        check(lambda s, v, i: torch.searchsorted(s, v, right=right, sorter=i, out_int32=True), rows, values, sorter)
        check(lambda s, v: torch.searchsorted(s, v, right=right), ordered[0], rows)
        check(lambda s: torch.searchsorted(s, 1.5, right=right), ordered[0])
    check(lambda s, v: torch.searchsorted(s, v, right=right), torch.tensor([0.0, 1, 2]), SPECIAL)
    check(lambda s: torch.searchsorted(s, 0.1, right=right), torch.tensor([0, 0.1, 0.1, 1]))


@operators("Bucketize")
@pytest.mark.varies
@pytest.mark.skipif(not ON_350, reason="elsewhere torch_npu calls aclnnSearchSorted")
def test_bucketize(draw):
    check(torch.bucketize, draw.tensor([3, 4]), torch.tensor([-2.0, 0, 1]))


@operators("Unique", "Unique2", "UniqueDim", "UniqueConsecutive")
def test_unique(draw):
    def every_form(x, dim):
        return (
            torch._unique(x, True, True),
            x.unique(),
            x.unique(return_inverse=True, return_counts=True),
            x.unique(return_inverse=True, return_counts=True, dim=dim),
            x.unique_consecutive(),
            x.unique_consecutive(return_inverse=True, return_counts=True),
            x.unique_consecutive(return_inverse=True, return_counts=True, dim=dim),
        )

    for dtype in [torch.float32, torch.float16, torch.int64, torch.uint8, torch.bool]:
        shape = draw.shape(1, 3, largest=4)
        check(every_form, draw.tensor(shape, torch.int8, 0, 2).to(dtype), draw.dim(shape))
    check(lambda x: (x.unique(), x.unique_consecutive()), SPECIAL)
    check(lambda x: x.unique(return_counts=True), torch.zeros(0, 2))
