"""Whole models through torch_npu, beside the same PyTorch on the CPU: time and peak memory."""

import argparse
import json
import re
import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from beside_cpu import clock, parse_options, show, thread_counts, variables

ROUNDS = 3
TOKENS = 128
PROMPT = 16
MEMORY_TARGET = 1.3

Step = Callable[[], object]


def distilgpt2(device: str, dtype: str, decodes: bool) -> Step:
    import torch
    from transformers import AutoModelForCausalLM

    torch.set_grad_enabled(False)
    model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2", dtype=dtype).to(device)
    tokens = torch.arange(TOKENS)[None].to(device)
    if not decodes:
        return lambda: model(tokens).logits[0, -1, 0].item()
    cache = model(tokens[:, :PROMPT]).past_key_values
    return lambda: model(tokens[:, :1], cache=cache).logits[0, -1].argmax().item()


def llama_training(device: str) -> Step:
    """7 million random weights, 4 sequences of 128 tokens, and AdamW."""
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    sizes = {"vocab_size": 8000, "hidden_size": 256, "intermediate_size": 688, "num_hidden_layers": 4}
    model = LlamaForCausalLM(LlamaConfig(**sizes, num_attention_heads=8, num_key_value_heads=4)).to(device)
    optimizer = torch.optim.AdamW(model.parameters())
    tokens = torch.randint(sizes["vocab_size"], [4, TOKENS]).to(device)

    def step() -> object:
        optimizer.zero_grad()
        loss = model(tokens, labels=tokens).loss
        loss.backward()
        optimizer.step()
        return loss.item()

    return step


@dataclass
class Work:
    prepare: Callable[[str], Step]
    steps: int
    target: float = 1.2
    check: str = "api"


WORKS = {
    "distilgpt2 forward, 128 tokens": Work(partial(distilgpt2, dtype="float32", decodes=False), 7),
    "distilgpt2 token, fp32": Work(partial(distilgpt2, dtype="float32", decodes=True), 21),
    "distilgpt2 token, bf16": Work(partial(distilgpt2, dtype="bfloat16", decodes=True), 21),
    "Llama training step": Work(llama_training, 5),
    "Llama training step, --check all": Work(llama_training, 5, target=1.8, check="all"),
}


def take_peak_mib() -> float:
    """The most resident memory since the last call."""
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    Path("/proc/self/clear_refs").write_text("5")
    return int(peak) / 1024


def measure(options: argparse.Namespace) -> dict[str, float]:
    name, device = json.loads(options.measure)
    step, now = WORKS[name].prepare(device), clock(options)
    # While a model moves to the device, the process has the host's weights too.
    loading = take_peak_mib()
    times = []
    for _ in range(1 + WORKS[name].steps):
        start = now()
        step()
        times.append(now() - start)
    working = take_peak_mib()
    return {"time": statistics.median(times[1:]) * 1000, "working": working, "whole": max(loading, working)}


def in_new_process(options: argparse.Namespace, name: str, device: str, threads: int) -> dict[str, float]:
    """Peak memory belongs to a process, so each measurement has its own."""
    command = [sys.executable, *sys.argv, "--measure", json.dumps([name, device])]
    environment = {**variables(options, threads), "NPUSHIM_CHECK": WORKS[name].check}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return dict(json.loads(done.stdout))


def compare(options: argparse.Namespace, name: str) -> None:
    threads = thread_counts(options)[-1]
    rounds = [[in_new_process(options, name, device, threads) for device in ("npu", "cpu")] for _ in range(ROUNDS)]
    for work, key, unit, target in [
        (name, "time", "ms", WORKS[name].target),
        ("  its peak memory", "working", "MiB", MEMORY_TARGET),
        ("  the same with loading", "whole", "MiB", MEMORY_TARGET),
    ]:
        ours, theirs = (statistics.median(pair[side][key] for pair in rounds) for side in (0, 1))
        show(work, ours, theirs, unit, statistics.median(npu[key] / cpu[key] for npu, cpu in rounds), target)


def main() -> None:
    options = parse_options(__doc__)
    if options.measure:
        return print(json.dumps(measure(options)))
    names = [name for name in WORKS if options.names.search(name)]
    if not names:
        sys.exit(f"no row's name matches {options.names.pattern}")
    for name in names:
        compare(options, name)


if __name__ == "__main__":
    main()
