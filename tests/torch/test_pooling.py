"""Pooling, and the unfolding of windows."""

import resource

import pytest
import torch
import torch.nn.functional as F
from compare import FLOATS, ON_350, check, operators, types


def ranks(*tests):
    """Two dimensions and three, each with its operators."""
    return pytest.mark.parametrize(
        "rank", [pytest.param(rank, marks=operators(*names.split())) for rank, names in enumerate(tests, 2)]
    )


def planes(draw, rank, dtype):
    """With samples or without."""
    return draw.tensor(draw.shape(1, 2, 1, 3) + draw.shape(rank, rank, 4, 9), dtype).requires_grad_()


def windows(draw, rank):
    """A kernel, a stride and a padding."""
    return draw.shape(rank, rank, 2, 4), draw.shape(rank, rank, 1, 3), draw.shape(rank, rank, 0, 1)


@ranks("AvgPool2d AvgPool2dBackward", "AvgPool3d AvgPool3dBackward")
@pytest.mark.parametrize("ceil", [False, True])
@pytest.mark.parametrize("count_padding", [False, True])
@types(FLOATS)
def test_average(draw, dtype, rank, ceil, count_padding):
    pool = getattr(F, f"avg_pool{rank}d")
    divisor = draw.choice([None, None, 5])
    check(pool, planes(draw, rank, dtype), *windows(draw, rank), ceil, count_padding, divisor, wide=True)


@ranks("AdaptiveAvgPool2d AdaptiveAvgPool2dBackward", "AdaptiveAvgPool3d AdaptiveAvgPool3dBackward")
@types(FLOATS)
def test_adaptive_average(draw, dtype, rank):
    pool = getattr(F, f"adaptive_avg_pool{rank}d")
    check(pool, planes(draw, rank, dtype), draw.shape(rank, rank, 2, 11), wide=True)


@pytest.mark.varies
@operators(*[f"MaxPool2dWith{kind}{way}" for kind in ["Mask", "Indices"] for way in ["", "Backward"]])
@pytest.mark.parametrize("ceil", [False, True])
@types(FLOATS)
def test_maximum(draw, dtype, ceil):
    x = planes(draw, 2, dtype)
    # Ties go to the first element.
    x.detach().round_()
    check(
        F.max_pool2d,
        x,
        *windows(draw, 2),
        draw.randint(1, 2 if ON_350 and min(x.shape[-2:]) > 6 else 1),
        ceil,
        wide=True,
    )
    check(F.max_pool2d, x, 1, 2, wide=True)


def with_wide_indices(pool):
    """A card's are int32."""

    def widened(*args):
        values, indices = pool(*args, return_indices=True)
        return values, indices.long()

    return widened


@operators("MaxPool3dWithArgmax", "MaxPool3dWithArgmaxBackward")
@types(FLOATS)
def test_maximum_of_volumes(draw, dtype):
    x = planes(draw, 3, dtype)
    x.detach()[..., 1, 1, 1] = torch.nan
    check(with_wide_indices(F.max_pool3d), x, *windows(draw, 3), 1, draw.random() < 0.5, wide=True)


@ranks("AdaptiveMaxPool2d AdaptiveMaxPool2dBackward", "AdaptiveMaxPool3d AdaptiveMaxPool3dBackward")
@types(FLOATS)
def test_adaptive_maximum(draw, dtype, rank):
    pool = with_wide_indices(getattr(F, f"adaptive_max_pool{rank}d"))
    check(pool, planes(draw, rank, dtype), draw.shape(rank, rank, 1, 11), wide=True)


@ranks("MaxUnpool2d", "MaxUnpool3d")
@types([torch.float32, torch.float16])
def test_unpooling(draw, dtype, rank):
    x = planes(draw, rank, dtype).detach()
    values, indices = getattr(F, f"max_pool{rank}d")(x, 2, return_indices=True)
    check(getattr(F, f"max_unpool{rank}d"), values.requires_grad_(), indices, 2, 2, 0, x.shape[-rank:])


@operators("Im2col", "Im2colBackward")
@types(FLOATS)
def test_unfolding(draw, dtype):
    kernel, dilation, padding, stride = (draw.shape(2, 2, low, low + 1) for low in [1, 1, 0, 1])
    check(F.unfold, planes(draw, 2, dtype), kernel, dilation, [2 * size for size in padding], stride, wide=True)


def test_a_card_refuses_dilated_windows():
    with pytest.raises(RuntimeError, match=r"dilation is \[2, 2\], and must be 1 on Atlas A2(?! on)"):
        F.max_pool2d(torch.ones(1, 1, 8, 8).npu(), 2, dilation=2)


def test_long_windows_need_no_memory_for_each_of_their_elements(draw):
    x = draw.values([1, 1, 1, 24000], torch.float32, -1, 1).requires_grad_()
    check(F.avg_pool2d, x, (1, 3), 1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    check(F.avg_pool2d, x, (1, 801), 1, (0, 400), wide=True)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak < 100 * 1024
