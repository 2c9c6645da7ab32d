"""The products of a mixture of experts against their formulas."""

import pytest
import torch
import torch.nn.functional as F
import torch_npu
from compare import FLOATS, operators, types
from quantized import as_weight, assert_close, codes, pack_scale, truncated

COUNTS = torch.tensor([3, 0, 1, 14])
OWNERS = torch.arange(4).repeat_interleave(COUNTS)
# The last two rows are in no group.
USED, ROWS = 18, 20


def by_rows(x, weight, counts=COUNTS, listing=1, **more):
    more = {name: [value.npu()] if isinstance(value, torch.Tensor) else value for name, value in more.items()}
    (y,) = torch_npu.npu_grouped_matmul(
        [x.npu()], [weight], group_list=counts.npu(), split_item=2, group_type=0, group_list_type=listing, **more
    )
    return y[:USED]


def each_row_times_its_weight(x, weight):
    return torch.einsum("mk,mkn->mn", x[:USED].double(), weight[OWNERS].double())


@operators("GroupedMatmulV5", "GroupedMatmulWeightNz")
@types(FLOATS)
def test_groups_of_rows(draw, dtype):
    k, n = draw.randint(2, 70), draw.randint(2, 70)
    x, weight = draw.values([ROWS, k], dtype, -1, 1), draw.values([4, k, n], dtype, -1, 1)
    bias = draw.values([4, n], torch.float16 if dtype == torch.float16 else torch.float32, -1, 1)
    expected = each_row_times_its_weight(x, weight)
    assert_close(by_rows(x, as_weight(weight), COUNTS.cumsum(0), 0), expected, dtype)
    assert_close(by_rows(x, as_weight(weight, transposed=True), bias=bias), expected + bias[OWNERS], dtype)
    assert_close(by_rows(x, as_weight(weight, tiled=True)), expected, dtype)


@pytest.mark.parametrize("split_x", [False, True])
@pytest.mark.parametrize("split_out", [False, True])
def test_lists_of_tensors(draw, split_x, split_out):
    x, weight = draw.values([USED, 9], torch.half, -1, 1), draw.values([4, 9, 5], torch.half, -1, 1)
    bias = draw.values([4, 5], torch.half, -1, 1)
    is_separate = split_x and split_out
    ys = torch_npu.npu_grouped_matmul(
        [part.npu() for part in x.split(COUNTS.tolist() if split_x else USED)],
        [matrix.npu() for matrix in weight],
        bias=[row.npu() for row in bias],
        group_list=None if is_separate else COUNTS.cumsum(0).npu(),
        split_item=0 if split_out else 3,
        group_type=-1 if is_separate else 0,
    )
    assert len(ys) == (4 if split_out else 1)
    assert_close(torch.cat([y.cpu() for y in ys]), each_row_times_its_weight(x, weight) + bias[OWNERS], torch.half)


def test_groups_of_terms_give_the_gradients_of_the_weights(draw):
    x, grad = draw.values([USED, 9], torch.bfloat16, -1, 1), draw.values([USED, 5], torch.bfloat16, -1, 1)
    (y,) = torch_npu.npu_grouped_matmul(
        [x.npu().t()], [grad.npu()], group_list=COUNTS.cumsum(0).npu(), split_item=3, group_type=2
    )
    parts = zip(x.double().split(COUNTS.tolist()), grad.double().split(COUNTS.tolist()), strict=True)
    assert_close(y, torch.stack([a.T @ b for a, b in parts]), torch.bfloat16)


@pytest.mark.parametrize("tiled", [False, True])
def test_int8_experts(draw, tiled):
    k, n = draw.choice([64, 1100]), draw.randint(2, 70)
    x, weight, bias = codes(draw, ROWS, k), codes(draw, 4, k, n), draw.values([4, n], torch.int32, -999, 999)
    scale, row_scale = draw.values([4, n], torch.bfloat16, 1e-5, 4e-5), draw.values([ROWS], torch.float32, 0.5, 2)
    sums, weight = each_row_times_its_weight(x, weight), as_weight(weight, tiled=tiled)
    assert torch.equal(by_rows(x, weight, output_dtype=torch.int32).cpu(), sums.int())
    pairs = torch.tensor([[0, 3], [2, 1], [3, 14], [0, 0]])
    assert torch.equal(by_rows(x, weight, pairs, 2, output_dtype=torch.int32).cpu(), sums.int())
    expected = (sums + bias[OWNERS]) * scale[OWNERS] * row_scale[:USED, None]
    activations = {
        0: lambda x: x,
        1: F.relu,
        2: lambda x: F.gelu(x, approximate="tanh"),
        4: lambda x: x * torch.sigmoid(1.702 * x),
        5: F.silu,
    }
    for kind, activation in activations.items():
        y = by_rows(
            x, weight, bias=bias, scale=scale, per_token_scale=row_scale, act_type=kind, output_dtype=torch.bfloat16
        )
        assert_close(y, activation(expected), torch.bfloat16)


@pytest.mark.parametrize("groups", [1, 2])
@pytest.mark.parametrize("tiled", [False, True])
def test_int4_experts(draw, groups, tiled):
    k, n = 512, 8 * draw.randint(1, 20)
    weight, scale = codes(draw, 4, k, n, bits=4), draw.values([4, groups, n], torch.float32, 1e-3, 4e-3)
    packed = as_weight(weight, tiled=tiled, bits=4)

    x, row_scale = codes(draw, ROWS, k), draw.values([ROWS], torch.float32, 0.5, 2)
    scaled = weight * truncated(scale).repeat_interleave(k // groups, 1)
    y = by_rows(
        x, packed, bias=8 * scaled.sum(1), scale=pack_scale(scale), per_token_scale=row_scale, output_dtype=torch.half
    )
    assert_close(y, each_row_times_its_weight(x, scaled) * row_scale[:USED, None], torch.half)

    x, scale, offset = (
        draw.values([ROWS, k], torch.half, -1, 1),
        scale.half(),
        draw.values(scale.shape, torch.half, -2, 2),
    )
    scaled = (weight.double() + offset.repeat_interleave(k // groups, 1)) * scale.repeat_interleave(k // groups, 1)
    y = by_rows(x, packed, antiquant_scale=scale.squeeze(1), antiquant_offset=offset.squeeze(1))
    assert_close(y, each_row_times_its_weight(x, scaled), torch.half)


def test_a_graph_reads_the_groups_at_each_replay():
    x, weight = torch.ones(4, 16).half().npu(), torch.arange(2.0).half().view(2, 1, 1).repeat(1, 16, 16).npu()
    counts, graph = torch.tensor([4, 0]).npu(), torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        (y,) = torch_npu.npu_grouped_matmul(
            [x], [weight], group_list=counts, split_item=2, group_type=0, group_list_type=1
        )
    counts.copy_(torch.tensor([1, 3]))
    graph.replay()
    assert y.cpu()[:, 0].tolist() == [0, 16, 16, 16]


def test_what_does_not_go_with_the_types_is_refused(draw):
    x, weight, ones = codes(draw, ROWS, 32), codes(draw, 4, 32, 16), torch.ones(4, 16).half()
    antiquant = {"antiquant_scale": ones, "antiquant_offset": ones}
    for left, right, more, reason in [
        (x, weight, {"act_type": 1, "output_dtype": torch.int32}, "must be 0 for an int32 out"),
        (x, weight, {**antiquant, "output_dtype": torch.int32}, "antiquantScaleOptional.* must be null for an int32"),
        (x.half(), weight.half(), {"act_type": 1}, "actType must be 0 on Atlas A2"),
        (x.half(), weight, {**antiquant, "act_type": 1}, "actType must be 0 on Atlas A2"),
        (x.half(), weight.half(), {"per_token_scale": torch.ones(ROWS)}, "perTokenScaleOptional must be null"),
    ]:
        with pytest.raises(RuntimeError, match=reason):
            by_rows(left, right.npu(), **more)
