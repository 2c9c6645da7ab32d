"""A tiny decoder with experts, run as a server runs it, against the same model in plain PyTorch."""

from itertools import accumulate

import pytest
import torch
import torch.nn.functional as F
import torch_npu
from compare import Draw
from formulas import attend, outside_window, rms_norm, rotate_at

WORDS, WIDTH, HEADS, SIZE, EXPERTS, INNER, LAYERS, BLOCK = 50, 64, 4, 32, 4, 16, 2, 16
SCALE = SIZE**-0.5
SHAPES = {
    "embedding": [WORDS, WIDTH],
    "qkv": [LAYERS, WIDTH, (HEADS + 2) * SIZE],
    "out": [LAYERS, HEADS * SIZE, WIDTH],
    "router": [LAYERS, WIDTH, EXPERTS],
    "up": [LAYERS, EXPERTS, WIDTH, 2 * INNER],
    "down": [LAYERS, EXPERTS, INNER, WIDTH],
}
DRAW = Draw(0)
WEIGHTS = {name: DRAW.values(shape, torch.float16, -0.3, 0.3) for name, shape in SHAPES.items()}
ANGLES = torch.arange(64)[:, None] * 100 ** -torch.linspace(0, 1, SIZE // 2)
WEIGHTS |= {
    "gamma": DRAW.values([WIDTH], torch.float16, 0.5, 1),
    "rope": torch.cat([ANGLES.cos(), ANGLES.sin()], 1).half(),
}
# Both sequences grow into another block.
PROMPTS = [[DRAW.randrange(WORDS) for _ in range(length)] for length in [14, 31]]
TABLE = [[5, 2, 0], [7, 1, 4]]


def plain_logits(words):
    w = {name: weight.float() for name, weight in WEIGHTS.items()}
    x, angles = w["embedding"][words], w["rope"][: len(words)].unflatten(1, (2, -1))
    for layer in range(LAYERS):
        q, k, v = (rms_norm(x, w["gamma"])[0] @ w["qkv"][layer]).unflatten(1, (-1, SIZE)).split([HEADS, 1, 1], 1)
        seen = attend(rotate_at(q, angles), rotate_at(k, angles), v, SCALE, outside_window(len(x), len(x)))[0]
        x = x + seen.flatten(1) @ w["out"][layer]
        normal = rms_norm(x, w["gamma"])[0]
        weights, experts = (normal @ w["router"][layer]).softmax(-1).topk(2)
        gate, up = torch.einsum("tw,tkwi->tki", normal, w["up"][layer][experts]).chunk(2, -1)
        x = x + torch.einsum("tk,tki,tkiw->tw", weights, F.silu(gate) * up, w["down"][layer][experts])
    return rms_norm(x, w["gamma"])[0][-1] @ w["embedding"].T


class Server:
    def __init__(self):
        self.w = {name: weight.npu() for name, weight in WEIGHTS.items()}
        self.caches = torch.empty(LAYERS, 2, 8, BLOCK, 1, SIZE, dtype=torch.float16, device="npu")
        self.table = torch.tensor(TABLE).int().npu()
        self.triangle = torch.ones(2048, 2048, dtype=torch.int8).triu(1).npu()
        self.k, self.p = torch.tensor([5, 5]).int().npu(), torch.tensor([0.9, 0.9]).npu()
        self.attention = lambda **call: torch_npu.npu_fused_infer_attention_score(**call)[0]

    def inputs(self, sequences, counts):
        """The words, positions and slots of the last tokens of each sequence, and which of them are last."""
        new = [(i, at) for i, words in enumerate(sequences) for at in range(len(words) - counts[i], len(words))]
        columns = [(sequences[i][at], at, TABLE[i][at // BLOCK] * BLOCK + at % BLOCK) for i, at in new]
        self.lengths = {"actual_seq_lengths": list(accumulate(counts)), "actual_seq_lengths_kv": [*map(len, sequences)]}
        return [
            torch.tensor(column).npu() for column in [*zip(*columns, strict=True), [n - 1 for n in accumulate(counts)]]
        ]

    def attend(self, layer, x, positions, slots):
        q, k, v = (x @ self.w["qkv"][layer]).split([HEADS * SIZE, SIZE, SIZE], 1)
        q, k = torch_npu.npu_mrope(positions, q, k, self.w["rope"], SIZE, mrope_section=[0, 0, 0])
        keys, values = self.caches[layer]
        torch_npu.npu_scatter_pa_kv_cache(k[:, None], v[:, None].contiguous(), keys, values, slots, cache_mode="Norm")
        call = {"query": q.view(-1, HEADS, SIZE), "key": keys.flatten(2), "value": values.flatten(2), "scale": SCALE}
        call |= {"num_heads": HEADS, "num_key_value_heads": 1, "input_layout": "TND", "block_size": BLOCK}
        call |= {"block_table": self.table, "atten_mask": self.triangle, "sparse_mode": 3}
        return self.attention(**call, **self.lengths).flatten(1) @ self.w["out"][layer]

    def experts(self, layer, x):
        weights, experts, _ = torch_npu.npu_moe_gating_top_k(x @ self.w["router"][layer], 2)
        options = {"expert_num": EXPERTS, "active_expert_range": [0, EXPERTS], "expert_tokens_num_type": 1}
        rows, index, counts, _ = torch_npu.npu_moe_init_routing_v2(x, experts, expert_tokens_num_flag=True, **options)
        groups = {"group_list": counts, "split_item": 2, "group_type": 0, "group_list_type": 1}
        rows = torch_npu.npu_swiglu(torch_npu.npu_grouped_matmul([rows], [self.w["up"][layer]], **groups)[0])
        rows = torch_npu.npu_grouped_matmul([rows], [self.w["down"][layer]], **groups)[0]
        return torch_npu.npu_moe_token_unpermute(rows, index, weights)

    def step(self, words, positions, slots, lasts):
        residual = F.embedding(words, self.w["embedding"])
        x = torch_npu.npu_rms_norm(residual, self.w["gamma"])[0]
        for layer in range(LAYERS):
            x, _, residual = torch_npu.npu_add_rms_norm(
                self.attend(layer, x, positions, slots), residual, self.w["gamma"]
            )
            x, _, residual = torch_npu.npu_add_rms_norm(self.experts(layer, x), residual, self.w["gamma"])
        logits = x[lasts].float() @ self.w["embedding"].float().T
        return logits, torch_npu.npu_top_k_top_p(logits, self.p, self.k)


class CapturedStep:
    """The lengths are host arguments, so each attention is issued again into the graph, which waits for that."""

    def __init__(self, server, inputs):
        self.server, self.inputs, self.tasks = server, inputs, []
        self.graph, self.updates = torch.npu.NPUGraph(), torch.npu.Stream()
        server.attention = self.capture
        with torch.npu.graph(self.graph):
            self.results = server.step(*inputs)

    def capture(self, **call):
        call["workspace"] = torch_npu._npu_fused_infer_attention_score_get_max_workspace(**call)
        call["out"] = [torch.empty_like(call["query"]), call["query"].new_empty(1)]
        stream, updated = torch.npu.current_stream(), torch.npu.ExternalEvent()
        updated.wait(stream)
        updated.reset(stream)
        torch.npu.graph_task_group_begin(stream)
        torch_npu.npu_fused_infer_attention_score.out(**call)
        self.tasks.append((torch.npu.graph_task_group_end(stream), updated, call))
        return call["out"][0]

    def __call__(self, *inputs):
        for kept, new in zip(self.inputs, inputs, strict=True):
            kept.copy_(new)
        self.graph.replay()
        with torch.npu.stream(self.updates):
            for handle, updated, call in self.tasks:
                torch.npu.graph_task_update_begin(self.updates, handle)
                torch_npu.npu_fused_infer_attention_score.out(**call | self.server.lengths)
                torch.npu.graph_task_update_end(self.updates)
                updated.record(self.updates)
        return self.results


@pytest.mark.parametrize("is_captured", [False, True], ids=["eager", "graph"])
def test_prefill_and_decode(is_captured):
    server, sequences = Server(), [list(prompt) for prompt in PROMPTS]
    step, counts = server.step, [*map(len, sequences)]
    for number in range(5):
        if is_captured and number == 1:
            step = CapturedStep(server, server.inputs(sequences, counts))
        logits, filtered = (result.cpu() for result in step(*server.inputs(sequences, counts)))
        expected = torch.stack([plain_logits(words) for words in sequences])
        torch.testing.assert_close(logits, expected, atol=0.02, rtol=0)
        for words, row, kept in zip(sequences, logits, filtered, strict=True):
            best, numbers = row.topk(5)
            likely = numbers[best.softmax(0).cumsum(0) - best.softmax(0) < 0.9]
            assert kept.isfinite().nonzero().flatten().tolist() == sorted(likely.tolist())
            words.append(likely[-1].item())
        counts = [1, 1]
