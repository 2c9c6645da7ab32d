"""The operators of mixtures of experts, against their formulas."""

import pytest
import torch
import torch_npu
from compare import FLOATS, check, operators, types

TOKENS, EXPERTS, EACH, SIZE = 7, 8, 3, 5


def best(scores, count):
    return scores.argsort(dim=-1, descending=True, stable=True)[..., :count]


def choices(draw):
    return torch.tensor([draw.sample(range(EXPERTS), EACH) for _ in range(TOKENS)], dtype=torch.int32)


@operators("MoeGatingTopKSoftmax")
@types(FLOATS)
def test_the_best_of_a_softmax(draw, dtype):
    def formula(x, finished):
        experts = best(x, EACH)
        rows = torch.arange(TOKENS * EACH).view(EACH, TOKENS).T
        return x.softmax(-1).gather(1, experts), experts.masked_fill(finished[:, None], EXPERTS).int(), rows.int()

    x, finished = draw.tensor([TOKENS, EXPERTS], dtype), draw.tensor([TOKENS], torch.bool)
    check(lambda *a: torch_npu.npu_moe_gating_top_k_softmax(*a, EACH), x, finished, reference=formula, wide=True)


@operators("MoeGatingTopK")
@pytest.mark.parametrize("ranked_by", [1, 2])
@pytest.mark.parametrize("is_sigmoid", [False, True])
def test_the_best_of_the_best_groups(draw, is_sigmoid, ranked_by):
    def fused(x, bias):
        options = {"k_group": 2, "group_count": 4, "group_select_mode": ranked_by - 1, "norm_type": int(is_sigmoid)}
        return torch_npu.npu_moe_gating_top_k(x, EACH, bias=bias, out_flag=True, routed_scaling_factor=2.5, **options)

    def formula(x, bias):
        scores = x.sigmoid() if is_sigmoid else x.softmax(-1)
        groups = (scores + bias).view(TOKENS, 4, 4)
        kept = best(groups.topk(ranked_by).values.sum(-1), 2)
        is_dropped = torch.ones(TOKENS, 4, 1, dtype=torch.bool).scatter(1, kept[..., None], False)
        experts = best(groups.masked_fill(is_dropped, -torch.inf).flatten(1), EACH)
        weights = scores.gather(1, experts)
        return 2.5 * weights / (weights.sum(-1, keepdim=True) if is_sigmoid else 1), experts.int(), scores

    check(fused, draw.tensor([TOKENS, 16]), draw.tensor([16], low=-0.2, high=0.2), reference=formula, wide=True)


@operators("MoeInitRoutingV3")
@pytest.mark.parametrize(("counting", "lists_choices"), [(0, False), (1, False), (2, True)])
@pytest.mark.parametrize("quantization", [-1, 0, 1])
def test_routing_to_a_range_of_experts(draw, quantization, counting, lists_choices):
    experts, (start, end) = choices(draw), draw.choice([(0, EXPERTS), (2, 6)])
    order = torch.tensor([i for i in experts.flatten().argsort(stable=True) if start <= experts.flatten()[i] < end])
    shape = {-1: [TOKENS], 0: [1], 1: [end - start, SIZE]}[quantization]

    def fused(x, experts, scale):
        options = {"expert_num": EXPERTS, "active_expert_range": [start, end], "row_idx_type": int(lists_choices)}
        options |= {"expert_tokens_num_type": counting, "expert_tokens_num_flag": True, "quant_mode": quantization}
        offset = scale if quantization == 0 else None
        rows, index, counts, scales = torch_npu.npu_moe_init_routing_v2(
            x, experts, scale=scale, offset=offset, **options
        )
        used = slice(len(order))
        return rows[used], index[used] if lists_choices else index, counts, scales[used] if quantization else None

    def formula(x, experts, scale):
        rows, owners, scales = x[order // EACH], experts.flatten()[order] - start, None
        if quantization == -1:
            scales = scale[order // EACH]
        elif quantization == 0:
            rows = (rows * scale + scale).round().clamp(-128, 127).char()
        else:
            rows = rows * scale[owners]
            scales = rows.abs().amax(1) / 127
            rows = (rows / scales[:, None]).round().char()
        place = torch.full([TOKENS * EACH], -1).scatter(0, order, torch.arange(len(order)))
        counts = owners.bincount(minlength=end - start)
        pairs = [[start + expert, count] for expert, count in enumerate(counts.tolist()) if count]
        pairs = torch.tensor(pairs + [[0, 0]] * (EXPERTS - len(pairs)))
        return rows, (order if lists_choices else place).int(), [counts.cumsum(0), counts, pairs][counting], scales

    check(
        fused,
        draw.tensor([TOKENS, SIZE], torch.bfloat16),
        experts,
        draw.tensor(shape, low=10, high=50),
        reference=formula,
    )


@operators("MoeFinalizeRoutingV2")
@pytest.mark.parametrize("mode", [0, 1, 2, 3])
def test_there_and_back_with_or_without_a_capacity(draw, mode):
    def fused(x, experts, skip, bias, weights):
        options = {"expert_num": EXPERTS, "active_expert_range": [0, EXPERTS], "expert_capacity": 2}
        rows, index, *_ = torch_npu.npu_moe_init_routing_v2(x, experts, drop_pad_mode=mode % 2, **options)
        index = index.view(TOKENS, EACH).T.flatten() if mode < 2 else index
        return torch_npu.npu_moe_finalize_routing(rows, skip, x, bias, weights, index, experts, mode)

    def formula(x, experts, skip, bias, weights):
        flat = experts.flatten()
        ranks = (flat[:, None] == flat).tril(-1).sum(1).view(TOKENS, EACH)
        weights = weights * (ranks < 2) if mode % 2 else weights
        return skip + x + (weights[..., None] * (x[:, None] + bias[experts])).sum(1)

    x, skip, bias, weights = map(draw.tensor, [[TOKENS, SIZE], [TOKENS, SIZE], [EXPERTS, SIZE], [TOKENS, EACH]])
    check(fused, x, choices(draw), skip, bias, weights, reference=formula, wide=True)


@operators("MoeTokenPermute", "MoeTokenPermuteGrad")
@types(FLOATS)
def test_permute(draw, dtype):
    kept = draw.choice([None, 10])

    def formula(x, experts):
        order = experts.flatten().argsort(stable=True)
        return x[order[:kept] // EACH], order.argsort().int()

    x = draw.tensor([TOKENS, SIZE], dtype).requires_grad_()
    check(lambda *a: torch_npu.npu_moe_token_permute(*a, kept), x, choices(draw), reference=formula, wide=True)


@operators("MoeTokenUnpermute", "MoeTokenUnpermuteGrad")
@pytest.mark.parametrize("has_weights", [False, True])
@types(FLOATS)
def test_unpermute(draw, dtype, has_weights):
    index = torch.tensor(draw.sample(range(TOKENS * EACH), TOKENS * EACH), dtype=torch.int32)
    rows = draw.tensor([TOKENS * EACH, SIZE], dtype).requires_grad_()
    weights = draw.tensor([TOKENS, EACH], dtype).requires_grad_() if has_weights else None

    def formula(rows, index, weights):
        return (rows[index].view(TOKENS, EACH, SIZE) * weights[..., None]).sum(1) if has_weights else rows[index]

    check(torch_npu.npu_moe_token_unpermute, rows, index, weights, reference=formula, wide=True)


def test_the_row_of_another_ranks_expert_is_not_read():
    rows, index = torch.tensor([[2.0], [torch.nan]]).npu(), torch.tensor([0, 1, -1]).int().npu()
    assert torch_npu.npu_moe_token_unpermute(rows, index, torch.tensor([[3.0, 0, 0]]).npu()).item() == 6
