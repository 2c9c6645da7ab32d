"""Resizing, sampling at the points of a grid, and padding."""

import pytest
import torch
import torch.nn.functional as F
from compare import FLOATS, check, operators, types

# fp32 positions are off by a few units in the last place, which moves a result by about 1e-5 of its neighbours' range.
POSITIONS = {torch.float32: {"rtol": 1e-5, "atol": 1e-4}, torch.float16: {"rtol": 1e-3, "atol": 1e-4}}
POSITIONS[torch.bfloat16] = {"rtol": 1.6e-2, "atol": 1e-4}


def in_fp32(function):
    """Which element is nearest depends on the precision, so fp64 is no reference."""
    return lambda x, *args: function(x.float(), *args).to(x.dtype)


def resizing(mode, rank, names, antialias=False):
    return pytest.param(mode, rank, antialias, marks=operators(*[f"Upsample{name}" for name in names.split()]))


@pytest.mark.parametrize(
    ("mode", "rank", "antialias"),
    [
        resizing("nearest", 1, "Nearest1dV2 Nearest1dBackward"),
        resizing("nearest", 2, "Nearest2dV2 Nearest2dBackward"),
        resizing("nearest", 3, "Nearest3d Nearest3dBackward"),
        resizing("nearest-exact", 1, "NearestExact1d NearestExact1dBackward"),
        resizing("nearest-exact", 2, "NearestExact2d NearestExact2dBackward"),
        resizing("nearest-exact", 3, "NearestExact3d NearestExact3dBackward"),
        resizing("linear", 1, "Linear1d Linear1dBackward"),
        resizing("bilinear", 2, "Bilinear2d Bilinear2dBackwardV2"),
        resizing("trilinear", 3, "Trilinear3d Trilinear3dBackward"),
        resizing("bicubic", 2, "Bicubic2d Bicubic2dBackward"),
        resizing("bilinear", 2, "Bilinear2dAA Bilinear2dAABackward", antialias=True),
        resizing("bicubic", 2, "Bicubic2dAA Bicubic2dAAGrad", antialias=True),
    ],
)
@types(FLOATS)
def test_resizing(draw, dtype, mode, rank, antialias):
    x = draw.tensor(draw.shape(2, 2, 1, 3) + draw.shape(rank, rank, 4, 9), dtype).requires_grad_()
    aligns = None if "nearest" in mode else draw.random() < 0.5
    factors = [draw.choice([0.6, 1.7, 2.0]) for _ in range(rank)]
    for size, factor in [(draw.shape(rank, rank, 2, 13), None), (None, factors)]:
        arguments = (x, size, factor, mode, aligns, None, antialias)
        check(F.interpolate, *arguments, reference=in_fp32(F.interpolate), **POSITIONS[dtype])


@pytest.mark.parametrize(
    ("shape", "factors"), [((4, 4), 2.1), ((4, 4), 1.2), ((4, 5), (2.2, 1.7)), ((4, 60), (2.1, 2)), ((4, 61), (2.1, 2))]
)
def test_nearest_drops_the_scale_of_a_size_that_is_kept_or_doubled(shape, factors):
    check(F.interpolate, torch.arange(float(shape[0] * shape[1])).view(1, 1, *shape), None, factors)


@pytest.mark.parametrize(
    ("rank", "mode"),
    [
        pytest.param(rank, mode, marks=operators(f"GridSampler{rank}D", f"GridSampler{rank}DBackward"))
        for rank, modes in [(2, ["bilinear", "nearest", "bicubic"]), (3, ["bilinear", "nearest"])]
        for mode in modes
    ],
)
@pytest.mark.parametrize("outside", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("aligns", [False, True])
def test_grid_sampling(draw, rank, mode, outside, aligns):
    x = draw.tensor([2, 3, *draw.shape(rank, rank, 1, 5)]).requires_grad_()
    grid = draw.tensor([2, *draw.shape(rank, rank, 2, 4), rank], low=-2.5, high=2.5).requires_grad_()
    check(F.grid_sample, x, grid, mode, outside, aligns, wide=True, **POSITIONS[torch.float32])


@operators("AffineGrid")
@pytest.mark.parametrize("rank", [2, 3])
@pytest.mark.parametrize("aligns", [False, True])
def test_affine_grid(draw, rank, aligns):
    check(F.affine_grid, draw.tensor([2, rank, rank + 1]), [2, 3, *draw.shape(rank, rank, 2, 5)], aligns, wide=True)


@pytest.mark.parametrize(
    ("mode", "rank"),
    [
        pytest.param(mode, rank, marks=operators(f"{name}Pad{rank}d", f"{name}Pad{rank}dBackward"))
        for mode, name in [("reflect", "Reflection"), ("replicate", "Replication")]
        for rank in [1, 2, 3]
    ],
)
@types(FLOATS)
def test_padding(draw, dtype, mode, rank):
    x = draw.tensor(draw.shape(1, 2, 1, 3) + draw.shape(rank, rank, 4, 6), dtype).requires_grad_()
    check(F.pad, x, draw.shape(2 * rank, 2 * rank, 0, 3), mode, wide=True)


def test_padding_keeps_every_bit_and_may_crop():
    x = 2**62 + torch.arange(20).view(1, 4, 5)
    check(F.pad, x, [2, -1, -2, 7], "replicate")
