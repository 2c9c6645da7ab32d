"""Rotary position embeddings, against their formulas."""

import pytest
import torch
import torch_npu
from compare import FLOATS, check, operators, types
from formulas import rotate, rotate_at


@operators("RotaryPositionEmbedding", "RotaryPositionEmbeddingGrad")
@pytest.mark.parametrize("mode", ["half", "interleave"])
@types(FLOATS)
def test_rotary_mul_and_its_gradients(draw, dtype, mode):
    shape = [*draw.shape(3, 3, largest=4), 2 * draw.randint(1, 20)]
    tables = [draw.choice([1, size]) for size in shape[:3]] + shape[3:]
    x, cos, sin = (draw.tensor(sizes, dtype, -1, 1).requires_grad_() for sizes in [shape, tables, tables])
    check(lambda *a: torch_npu.npu_rotary_mul(*a, mode), x, cos, sin, reference=lambda *a: rotate(*a, mode), wide=True)


@operators("InterleaveRope")
@types(FLOATS[1:])
def test_interleave_rope(draw, dtype):
    x, cos, sin = (draw.tensor([2, heads, 3, 64], dtype, -1, 1) for heads in [4, 1, 1])
    check(torch_npu.npu_interleave_rope, x, cos, sin, reference=lambda *a: rotate(*a, "sorted"), wide=True)


@operators("ApplyRotaryPosEmbV2")
@pytest.mark.parametrize("mode", ["half", "interleave", "quarter"])
def test_query_and_key_turn_in_place(draw, mode):
    dtype = draw.choice(FLOATS)
    tensors = [draw.tensor([2, 3, heads, 64], dtype, -1, 1) for heads in [4, 2, 1, 1]]

    def formula(q, k, cos, sin):
        return [x.copy_(rotate(x, cos, sin, mode)) for x in [q, k]]

    check(lambda *a: torch_npu.npu_apply_rotary_pos_emb(*a, rotary_mode=mode), *tensors, reference=formula, wide=True)


@operators("RopeWithSinCosCache")
@pytest.mark.parametrize("sections", [[0, 0, 0], [16, 24, 24]], ids=["text", "video"])
@pytest.mark.parametrize("mode", ["half", "interleave"])
def test_positions_pick_rows_of_a_cache(draw, mode, sections):
    dtype, size = draw.choice(FLOATS), draw.choice([128, 192])
    positions = draw.tensor([3, 5] if any(sections) else [5], torch.int64, 0, 9)
    q, k, cache = (draw.tensor(shape, dtype, -1, 1) for shape in [[5, 3 * size], [5, size], [9, 128]])

    def fused(positions, q, k, cache):
        return torch_npu.npu_mrope(positions, q, k, cache, size, mrope_section=sections, rotary_mode=mode)

    def formula(positions, q, k, cache):
        angles = cache[positions].unflatten(-1, (2, -1))
        if any(sections):
            angles = torch.cat([part[i] for i, part in enumerate(angles.split(sections, -1))], -1)
        return [rotate_at(x.unflatten(1, (-1, size)), angles, mode).flatten(1) for x in [q, k]]

    check(fused, positions, q, k, cache, reference=formula, wide=True)


def test_sizes_that_a_card_refuses():
    x, table = torch.ones(1, 2, 2, 32).npu(), torch.ones(1, 2, 1, 32).npu()
    with pytest.raises(RuntimeError, match="561002: the head size is 32, and must be 64 or 128"):
        torch_npu.npu_apply_rotary_pos_emb(x, x.clone(), table, table)
    x = torch.ones(2, 16).half().npu()
    with pytest.raises(RuntimeError, match="561002: headSize is 16 .* multiples of 32"):
        torch_npu.npu_mrope(torch.arange(2).npu(), x, x, x, 16, mrope_section=[0, 0, 0])
