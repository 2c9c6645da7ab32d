"""Attention for prefill and decode, against its formula."""

from itertools import accumulate

import pytest
import torch
import torch_npu
from compare import ON_350, check, operators, types
from formulas import attend, outside_window

pytestmark = pytest.mark.varies
HALVES = [torch.float16, torch.bfloat16]
SCALE = 0.3
FIRST = operators("FusedInferAttentionScoreV3", "FusedInferAttentionScoreV5")
SECOND = operators("FusedInferAttentionScoreV4")
fused = torch_npu.npu_fused_infer_attention_score


@pytest.fixture(scope="module")
def triangle():
    return torch.ones(2048, 2048, dtype=torch.int8).triu(1).npu()


def arrange(x, layout):
    """From [batch, rows, heads, size]."""
    x = x.permute(["BSND".index(letter) for letter in layout.replace("H", "ND")])
    return x.flatten(2) if "H" in layout else x


def each_sequence(results):
    return [torch.cat(parts) for parts in zip(*results, strict=True)]


def scattered(draw, lengths, block):
    """A block table with the blocks in any order, and the slots of each sequence. Unused entries are out of range."""
    width = -(-max(lengths) // block) + 1
    table = torch.tensor(draw.sample(range(len(lengths) * width), len(lengths) * width)).view(-1, width)
    slots = [
        row[torch.arange(n) // block] * block + torch.arange(n) % block for row, n in zip(table, lengths, strict=True)
    ]
    table[:, -1] = -1
    return table.int(), slots


@FIRST
@pytest.mark.parametrize("mode", [0, 1, 2, 3, 4])
@pytest.mark.parametrize("layout", ["BSH", "BNSD", "BSND_BNSD", "BNSD_BSND"])
def test_padded_batches(draw, triangle, layout, mode):
    dtype, (inner, *outer) = draw.choice(HALVES), layout.split("_")
    q, k, v = (draw.tensor([2, rows, heads, 16], dtype, -1, 1) for rows, heads in [(5, 4), (7, 2), (7, 2)])
    bias, full = draw.tensor([2, 4, 5, 8], dtype), draw.tensor([2, 1, 6, 7], torch.bool)
    queries, keys = ([draw.randint(1, most) for _ in range(2)] for most in [5, 7])

    def on_npu(q, k, v, bias, full):
        options = {"pse_shift": bias, "atten_mask": triangle if mode > 1 else full, "sparse_mode": mode}
        options |= {"actual_seq_lengths": queries, "actual_seq_lengths_kv": keys, "softmax_lse_flag": True}
        options |= {"pre_tokens": 2, "next_tokens": 1} if mode == 4 else {}
        tensors = (arrange(x, inner) for x in [q, k, v])
        return fused(*tensors, num_heads=4, num_key_value_heads=2, input_layout=layout, scale=SCALE, **options)

    def formula(q, k, v, bias, full):
        out, totals = torch.zeros_like(q), torch.full([2, 5, 4, 1], torch.inf, dtype=q.dtype)
        for i, (n, m) in enumerate(zip(queries, keys, strict=True)):
            bands = {2: outside_window(n, m, after=n - m), 3: outside_window(n, m), 4: outside_window(n, m, 2, 1)}
            hidden = bands.get(mode, full[i, :, :n, :m])
            out[i, :n], totals[i, :n] = attend(q[i, :n], k[i, :m], v[i, :m], SCALE, hidden, bias[i, :, :n, :m])
        return arrange(out, (outer or [inner])[0]), arrange(totals, "BNSD")

    check(on_npu, q, k, v, bias, full, reference=formula, wide=True)


@FIRST
@pytest.mark.parametrize("window", [None, 150])
def test_packed_prompts_longer_than_a_tile(draw, triangle, window):
    queries = [draw.randint(130, 200), 0, draw.randint(1, 9)]
    keys = [queries[0] + draw.choice([0, 170]), 0, queries[2]]
    q, k, v = (
        draw.tensor([sum(n), heads, 16], torch.bfloat16, -1, 1) for n, heads in [(queries, 2), (keys, 1), (keys, 1)]
    )
    options = {"actual_seq_lengths": list(accumulate(queries)), "actual_seq_lengths_kv": list(accumulate(keys))}
    options |= {"sparse_mode": 4, "pre_tokens": window, "next_tokens": 0} if window else {"sparse_mode": 3}
    options |= {"num_heads": 2, "num_key_value_heads": 1, "input_layout": "TND", "softmax_lse_flag": True}

    def formula(q, k, v):
        sequences = zip(q.split(queries), k.split(keys), v.split(keys), strict=True)
        return each_sequence(attend(q, k, v, SCALE, outside_window(len(q), len(k), window)) for q, k, v in sequences)

    check(lambda *a: fused(*a, atten_mask=triangle, scale=SCALE, **options), q, k, v, reference=formula, wide=True)


@SECOND
@types(HALVES)
def test_paged_steps_with_sinks(draw, triangle, dtype):
    queries, keys = [1, 3, 1], [draw.randint(3, most) for most in [20, 300, 40]]
    table, slots = scattered(draw, keys, 16)
    q, sinks = draw.tensor([5, 4, 16], dtype, -1, 1), draw.tensor([4], torch.bfloat16)
    k, v = (draw.values([table.numel(), 16, 32], dtype, -1, 1) for _ in range(2))

    def on_npu(q, k, v, table, sinks):
        options = {"actual_seq_qlen": list(accumulate(queries)), "actual_seq_kvlen": keys, "input_layout": "TND"}
        options |= {"num_query_heads": 4, "num_key_value_heads": 2, "softmax_scale": SCALE, "learnable_sink": sinks}
        options |= {"block_table": table, "block_size": 16, "atten_mask": triangle, "sparse_mode": 3}
        return torch_npu.npu_fused_infer_attention_score_v2(q, k, v, **options)[0]

    def formula(q, k, v, _, sinks):
        k, v = k.view(-1, 2, 16), v.view(-1, 2, 16)
        pairs = zip(q.split(queries), slots, strict=True)
        return each_sequence(attend(q, k[s], v[s], SCALE, outside_window(len(q), len(s)), 0, sinks) for q, s in pairs)[
            0
        ]

    check(on_npu, q, k, v, table, sinks, reference=formula, wide=True)


@FIRST
@pytest.mark.parametrize("is_in_strips", [False, True])
def test_latent_keys_with_a_rope_part(draw, is_in_strips):
    keys = [draw.randint(1, 20) for _ in range(2)]
    table, slots = scattered(draw, keys, 16)
    q, cache = (
        draw.values(shape, torch.bfloat16, -0.3, 0.3) for shape in [[2, 1, 4, 576], [table.numel(), 1, 16, 576]]
    )

    def on_npu(q, cache, table):
        (q, q_rope), parts = q.split(512, -1), cache.split(512, -1)
        k, k_rope = ((x.unflatten(3, (-1, 16)).transpose(2, 3) if is_in_strips else x).contiguous() for x in parts)
        options = {"block_table": table, "block_size": 16, "actual_seq_lengths_kv": keys, "input_layout": "BSND_NBSD"}
        return fused(
            q, k, k, query_rope=q_rope, key_rope=k_rope, num_heads=4, num_key_value_heads=1, scale=SCALE, **options
        )[0]

    def formula(q, cache, _):
        k = cache.view(-1, 1, 576)
        return arrange(torch.stack([attend(q[i], k[s], k[s, :, :512], SCALE)[0] for i, s in enumerate(slots)]), "NBSD")

    check(on_npu, q, cache, table, reference=formula, wide=True)


@FIRST
@pytest.mark.parametrize(
    ("mode", "shape"), [(0, [1, 1, 2, 32]), (1, [2, 9, 1, 1]), (2, [1, 1, 2, 1]), (3, [2, 9, 2, 1])]
)
def test_int8_keys_and_values(draw, mode, shape):
    q = draw.tensor([2, 1, 4, 32], torch.float16, -1, 1)
    k, v = (draw.tensor([2, 9, 2, 32], torch.int8, -100, 100) for _ in range(2))
    dtype = torch.float32 if mode % 2 else torch.float16
    factors = [draw.values(shape, dtype, *limits) for limits in [(0.005, 0.01), (-9, 9)] * 2]

    def on_npu(q, k, v, factors):
        names = [f"{side}_antiquant_{factor}" for side in ["key", "value"] for factor in ["scale", "offset"]]
        options = {name: x.transpose(1, 2).squeeze().contiguous() for name, x in zip(names, factors, strict=True)}
        options |= {"key_antiquant_mode": mode, "value_antiquant_mode": mode, "input_layout": "BSND"}
        return fused(q, k, v, num_heads=4, num_key_value_heads=2, scale=SCALE, **options)[0]

    def formula(q, k, v, factors):
        k, v = (k + factors[1]) * factors[0], (v + factors[3]) * factors[2]
        return torch.stack([attend(*sequence, SCALE)[0] for sequence in zip(q, k, v, strict=True)])

    check(on_npu, q, k, v, factors, reference=formula, wide=True)


@pytest.mark.skipif(ON_350, reason="torch_npu refuses them there")
@operators("PromptFlashAttentionV3", "IncreFlashAttentionV4")
@pytest.mark.parametrize("rows", [1, 3])
def test_the_older_halves(draw, rows):
    q, k, v = (draw.tensor([2, n, heads, 16], torch.float16, -1, 1) for n, heads in [(rows, 4), (6, 2), (6, 2)])
    hidden = draw.tensor([2, 1, rows, 6], torch.bool)
    function = torch_npu.npu_incre_flash_attention if rows == 1 else torch_npu.npu_prompt_flash_attention

    def on_npu(q, k, v, hidden):
        return function(
            q, k, v, atten_mask=hidden, num_heads=4, num_key_value_heads=2, input_layout="BSND", scale_value=SCALE
        )

    def formula(q, k, v, hidden):
        return torch.stack([attend(q[i], k[i], v[i], SCALE, hidden[i])[0] for i in range(2)])

    check(on_npu, q, k, v, hidden, reference=formula, wide=True)


def ones(*shape, dtype=torch.float16):
    return torch.ones(shape, dtype=dtype)


@pytest.mark.skipif(ON_350, reason="these rules are the A2's")
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"actual_seq_lengths": [1, 2]}, "561002: actualSeqLengths ends in 2, and must end in the query's 3 tokens"),
        ({"actual_seq_lengths": [2, 1]}, r"actualSeqLengths\[1\] is 1, after 2; .* running totals"),
        ({"actual_seq_lengths_kv": [5, 33]}, "ask for 33 keys, and blockTableOptional has room for 32"),
        ({"actual_seq_lengths_kv": None}, "actualSeqLengthsKv is left out"),
        ({"block_size": 32}, r"blockSize is 32, and key has shape \[4, 16, 16\]"),
        ({"block_size": 8, "key": ones(4, 8, 16)}, "561002: blockSize is 8, and must be a multiple of 16"),
        ({"key": ones(4, 16, 1, 16)}, r"a cache is \[blocks, blockSize, N \* D\] or"),
        ({"block_table": ones(2, 2, dtype=torch.int64)}, "blockTableOptional is int64, and must be int32"),
        ({"atten_mask": None}, "561002: sparseMode is 3, which needs a mask"),
        ({"atten_mask": ones(9, 9, dtype=torch.bool)}, r"561002: .* \[9, 9\], and must have \[2048, 2048\]"),
        ({"sparse_mode": 0}, "561002: sparseMode is 0, and with T in the layout must be 3, 4, or 0 without a mask"),
        ({"query": ones(3, 65, 16), "num_heads": 65}, "561002: .* at most 64 may share one"),
        ({"query": ones(3, 2, 16, dtype=torch.float32)}, "query is fp32, and must be"),
        ({"kv_padding_size": ones(1, dtype=torch.int64)}, "561003: .* attention with kvPaddingSizeOptional"),
    ],
)
def test_refusals(triangle, change, message):
    call = {"query": ones(3, 2, 16), "key": ones(4, 16, 16), "block_table": ones(2, 2, dtype=torch.int32)}
    call |= {"actual_seq_lengths": [1, 3], "actual_seq_lengths_kv": [5, 9], "block_size": 16, "input_layout": "TND"}
    call |= {"num_heads": 2, "num_key_value_heads": 1, "atten_mask": triangle, "sparse_mode": 3} | change
    call = {name: value.npu() if isinstance(value, torch.Tensor) else value for name, value in call.items()}
    with pytest.raises(RuntimeError, match=message):
        fused(value=call["key"], **call)
