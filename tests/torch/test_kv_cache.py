"""Paged caches, against indexing in plain PyTorch."""

import pytest
import torch
import torch_npu
from compare import check, operators, types
from formulas import rms_norm, rotate
from launch import PROGRAMS, observe

BLOCKS, BLOCK = 5, 4


def slots_with_padding(draw, count):
    return torch.tensor([*draw.sample(range(BLOCKS * BLOCK), count - 1), -1])


def store(cache, slots, rows):
    """`cache` has the blocks and their rows first."""
    slots, rows = slots[slots >= 0].long(), rows[slots >= 0]
    cache[slots // BLOCK, slots % BLOCK] = rows.reshape(-1, *cache.shape[2:])


@operators("ScatterPaKvCache")
@pytest.mark.parametrize("mode", ["Norm", "PA_NZ"])
@types([torch.bfloat16, torch.int8])
def test_scatter(draw, dtype, mode):
    strip = 32 // dtype.itemsize
    rows = [draw.tensor([6, 2, size], dtype) for size in [64, 32]]
    shapes = [
        [BLOCKS, BLOCK, 2, size] if mode == "Norm" else [BLOCKS, 2 * size // strip, BLOCK, strip] for size in [64, 32]
    ]

    def formula(key, value, key_cache, value_cache, slots):
        for rows, cache in [(key, key_cache), (value, value_cache)]:
            store(cache if mode == "Norm" else cache.transpose(1, 2), slots, rows)

    tensors = [*rows, *(draw.tensor(shape, dtype) for shape in shapes), slots_with_padding(draw, 6).int()]
    check(lambda *a: torch_npu.npu_scatter_pa_kv_cache(*a, cache_mode=mode), *tensors, reference=formula)


def test_a_plain_cache_in_the_default_mode_is_refused():
    rows, cache = torch.ones(1, 2, 64).half().npu(), torch.ones(4, 16, 2, 64).half().npu()
    with pytest.raises(RuntimeError, match="a plain cache needs the mode Norm"):
        torch_npu.npu_scatter_pa_kv_cache(rows, rows, cache, cache.clone(), torch.tensor([0]).npu())


@operators("GatherPaKvCache")
@pytest.mark.parametrize("are_totals", [False, True])
def test_gather(draw, are_totals):
    lengths, starts = [draw.randint(0, 2 * BLOCK) for _ in range(3)], torch.tensor([0, BLOCK, 0]).int()
    caches = [draw.tensor([BLOCKS, BLOCK, 2, size], torch.float16) for size in [16, 8]]
    outs = [draw.tensor([sum(lengths) + 1, 2, size], torch.float16) for size in [16, 8]]
    table = draw.tensor([3, 3], torch.int32, 0, BLOCKS)
    given = (torch.tensor([0, *lengths]).cumsum(0) if are_totals else torch.tensor(lengths)).int()

    def fused(*tensors):
        torch_npu.npu_gather_pa_kv_cache(*tensors[:-1], seq_offset=tensors[-1], is_seq_lens_cumsum=are_totals)

    def formula(key_cache, value_cache, table, _, key, value, starts):
        for cache, out in [(key_cache, key), (value_cache, value)]:
            out[:-1] = torch.cat([cache[table[i]].flatten(0, 1)[starts[i] :][:n] for i, n in enumerate(lengths)])

    check(fused, *caches, table, given, *outs, starts, reference=formula)


@operators("KvRmsNormRopeCache")
@pytest.mark.parametrize("mode", ["Norm", "PA", "PA_NZ"])
def test_latent_keys(draw, mode):
    shapes = [[2, 1, 3, 576], [512], [2, 1, 3, 64], [2, 1, 3, 64]]
    leading = [2, 1, BLOCKS * BLOCK] if mode == "Norm" else [BLOCKS, BLOCK, 1]
    caches = [draw.values([*leading, size], torch.bfloat16, -1, 1) for size in [64, 512]]
    index = slots_with_padding(draw, 6).view([2, 3] if mode == "Norm" else [6])

    def fused(*tensors):
        results = torch_npu.npu_kv_rmsnorm_rope_cache(*tensors, epsilon=1e-6, cache_mode=mode, is_output_kv=True)
        return None if mode == "Norm" else results[2:]

    def formula(kv, gamma, cos, sin, index, *caches):
        results = rotate(kv[..., 512:], cos, sin, "sorted"), rms_norm(kv[..., :512], gamma)[0]
        for cache, rows in zip(caches, results, strict=True):
            if mode == "Norm":
                for i in range(2):
                    store(cache[i].view(BLOCKS, BLOCK, -1), index[i], rows[i, 0])
            else:
                store(
                    cache if mode == "PA" else cache.view(BLOCKS, -1, BLOCK, 16).transpose(1, 2),
                    index,
                    rows.flatten(0, 2),
                )
        return None if mode == "Norm" else results

    tensors = [draw.tensor(shape, torch.bfloat16, -1, 1) for shape in shapes]
    check(fused, *tensors, index, *caches, reference=formula, wide=True)


@operators("ScatterNdUpdate")
@types([torch.float32, torch.bfloat16, torch.int64])
def test_scatter_nd_update(draw, dtype):
    row, slots = draw.shape(0, 2), slots_with_padding(draw, 6)
    indices = torch.stack([slots // BLOCK, slots % BLOCK], -1)
    cache, updates = draw.tensor([BLOCKS, BLOCK, *row], dtype), draw.tensor([6, *row], dtype)

    def formula(cache, _, updates):
        store(cache, slots, updates)
        return cache

    check(torch_npu.npu_scatter_nd_update_, cache, indices, updates, reference=formula)


def test_only_the_rows_in_use_take_memory_or_race():
    program = PROGRAMS / "paged_cache.py"
    done, findings = observe(program)
    value, megabytes = done.stdout.split()[:2]
    assert float(value) == 3 and int(megabytes) < 100, "the caches have 1024"
    races = [finding for finding in findings if finding["kind"] == "race"]
    lines = program.read_text().splitlines()
    assert races
    for race in races:
        assert any(lines[frame["line"] - 1].endswith("# race") for it in race["operations"] for frame in it["stack"])
    assert "blockTableOptional[0, 0] is 16384, and the cache has 16384 blocks" in done.stderr
