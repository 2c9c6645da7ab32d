"""Attention for training, against its formula."""

import copy
from itertools import accumulate

import pytest
import torch
import torch.nn.functional as F
import torch_npu
import transformers
from compare import FLOATS, check, operators, types
from formulas import attend, outside_window

pytestmark = [
    pytest.mark.varies,
    operators("FlashAttentionScore", "FlashAttentionScoreGrad", "FlashAttentionScoreV4", "FlashAttentionScoreGradV4"),
]

# From batch, heads, sequence and head size.
LAYOUTS = {
    "BNSD": lambda x: x,
    "BSND": lambda x: x.transpose(1, 2),
    "BSH": lambda x: x.transpose(1, 2).flatten(2),
    "SBH": lambda x: x.permute(2, 0, 1, 3).flatten(2),
}


def heads(draw, dtype, group=1):
    batch, count, queries, size = draw.randint(1, 2), draw.randint(1, 3), draw.randint(2, 9), 8 * draw.randint(1, 2)
    keys = queries + draw.randint(0, 4)
    shapes = [[batch, count * group, queries, size], *[[batch, count, keys, size]] * 2]
    return [draw.tensor(shape, dtype, -1, 1).requires_grad_() for shape in shapes]


@pytest.mark.parametrize("masking", ["none", "causal", "mask"])
@types(FLOATS)
def test_scaled_dot_product_attention(draw, dtype, masking):
    q, k, v = heads(draw, dtype)
    mask = draw.tensor([len(q), 1, q.shape[2], k.shape[2]], torch.bool) if masking == "mask" else None
    if mask is not None:
        mask[..., 0] = True
    check(F.scaled_dot_product_attention, q, k, v, mask, 0.0, masking == "causal", wide=True)


@pytest.mark.parametrize("mode", [0, 2, 3, 4])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_modes_shared_heads_and_bias(draw, layout, mode):
    q, k, v = heads(draw, torch.float32, group=draw.randint(1, 2))
    arrange, count, (queries, keys) = LAYOUTS[layout], q.shape[1], (q.shape[2], k.shape[2])
    bias = draw.tensor([len(q), count, queries, keys])
    ahead = torch.arange(keys) - torch.arange(queries)[:, None]
    from_end = ahead - (keys - queries)
    hidden = {0: ahead == 1, 2: ahead > 0, 3: from_end > 0, 4: (from_end > 1) | (from_end < -2)}[mode]

    def fused(q, k, v, bias):
        mask = torch.ones(2048, 2048, dtype=torch.bool).triu(1) if mode else hidden
        options = {"pse": bias, "atten_mask": mask.npu(), "scale": 0.3, "sparse_mode": mode}
        options |= {"pre_tockens": 2, "next_tockens": 1} if mode == 4 else {}
        out, peak, total, *_ = torch_npu.npu_fusion_attention(*map(arrange, [q, k, v]), count, layout, **options)
        return out, peak, total

    def formula(q, k, v, bias):
        k, v = (x.repeat_interleave(count // x.shape[1], 1) for x in [k, v])
        scores = (0.3 * (q @ k.mT + bias)).masked_fill(hidden, -torch.inf)
        peak = scores.amax(-1, keepdim=True)
        total = (scores - peak).exp().sum(-1, keepdim=True)
        return arrange(scores.softmax(-1) @ v), peak.repeat(1, 1, 1, 8), total.repeat(1, 1, 1, 8)

    check(fused, q, k, v, bias, reference=formula, wide=True)


def self_attention(q, mask, **options):
    return torch_npu.npu_fusion_attention(q, q, q, q.shape[1], "BNSD", atten_mask=mask.npu(), **options)[0]


@pytest.mark.parametrize("mode", [2, 3])
def test_the_compressed_mask_is_read(draw, mode):
    hidden = draw.values([2048, 2048], torch.bool, 0, 1).fill_diagonal_(False)
    check(
        lambda q: self_attention(q, hidden, sparse_mode=mode),
        draw.tensor([1, 2, 9, 8], low=-1, high=1),
        reference=lambda q: (q @ q.mT).masked_fill(hidden[:9, :9], -torch.inf).softmax(-1) @ q,
        wide=True,
    )


@pytest.mark.parametrize(("shape", "mode"), [([2, 1, 1, 16], 0), ([1, 16, 16], 1), ([16, 16], 3)])
def test_a_mask_shape_that_a_card_refuses(shape, mode):
    with pytest.raises(RuntimeError, match="attenMaskOptional has shape"):
        self_attention(torch.ones(2, 4, 16, 8).npu(), torch.zeros(shape, dtype=torch.bool), sparse_mode=mode)


def test_a_row_that_sees_nothing_stays_finite():
    q = torch.ones(1, 1, 4, 8).npu().requires_grad_()
    out = F.scaled_dot_product_attention(q, q, q, torch.ones(4, 4, dtype=torch.bool).tril(-1).npu())
    out.sum().backward()
    assert out.cpu().isfinite().all() and q.grad.cpu().isfinite().all()


def test_dropout_uses_one_mask_in_both_directions(draw):
    q, k = (draw.tensor([2, 3, 32, 32], low=-1, high=1).requires_grad_() for _ in range(2))
    # With these values the output is the probabilities, and shows the mask.
    v = torch.eye(32).repeat(2, 3, 1, 1).requires_grad_()
    kept = []

    def fused(q, k, v):
        torch.manual_seed(1)
        out = F.scaled_dot_product_attention(q, k, v, dropout_p=0.25, scale=0.5)
        kept.append(out.cpu() != 0)
        return out

    check(fused, q, k, v, reference=lambda q, k, v: ((0.5 * q @ k.mT).softmax(-1) * kept[0] / 0.75) @ v, wide=True)
    assert kept[0].float().mean().item() == pytest.approx(0.75, abs=0.03)


@operators("FlashAttentionVarLenScore", "FlashAttentionUnpaddingScoreGrad")
@pytest.mark.parametrize("is_causal", [False, True])
def test_packed_sequences_longer_than_a_tile(draw, is_causal):
    queries = [draw.randint(1, 9), 0, draw.randint(129, 140)]
    keys = [queries[0], 0, queries[2] + draw.choice([0, 150])]
    shapes = [[sum(queries), 4, 16], [sum(keys), 2, 16], [sum(keys), 2, 8]]
    q, k, v = (draw.tensor(shape, low=-1, high=1).requires_grad_() for shape in shapes)

    def fused(q, k, v):
        options = {"actual_seq_qlen": list(accumulate(queries)), "actual_seq_kvlen": list(accumulate(keys))}
        if is_causal:
            options |= {"atten_mask": torch.ones(2048, 2048, dtype=torch.bool).triu(1).npu(), "sparse_mode": 3}
        out, peak, total, *_ = torch_npu.npu_fusion_attention(q, k, v, 4, "TND", scale=0.3, **options)
        return out, (peak + total.log()).flatten()[::8]

    def formula(q, k, v):
        sequences = zip(q.split(queries), k.split(keys), v.split(keys), strict=True)
        results = [attend(q, k, v, 0.3, outside_window(len(q), len(k)) & is_causal) for q, k, v in sequences]
        return torch.cat([out for out, _ in results]), torch.cat(
            [total.transpose(0, 1).flatten() for _, total in results]
        )

    check(fused, q, k, v, reference=formula, wide=True)


def test_a_mask_counts_far_from_the_diagonal(draw):
    q, k, v = (draw.tensor([1, 1, rows, 8], low=-1, high=1).requires_grad_() for rows in [100, 700, 700])
    seen = draw.tensor([1, 1, 100, 700], torch.bool)
    seen[..., : draw.choice([0, 600])] = False
    check(F.scaled_dot_product_attention, q, k, v, seen, wide=True)


def test_flash_attention_2_of_transformers_on_a_padded_batch():
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2, "num_key_value_heads": 1}
    plain = transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=50, num_hidden_layers=1, **sizes)).half()
    fused = copy.deepcopy(plain).npu()
    fused.set_attn_implementation("flash_attention_2")
    words, is_real = torch.randint(50, [2, 9]), torch.arange(9) >= torch.tensor([[0], [4]])
    results = []
    for model in [plain.float(), fused]:
        logits = model(words.to(model.device), attention_mask=is_real.to(model.device)).logits.float().cpu()[is_real]
        logits.square().sum().backward()
        results.append([logits, model.model.layers[0].self_attn.v_proj.weight.grad.float().cpu()])
    torch.testing.assert_close(*results, atol=5e-3, rtol=2e-2)
