"""A forward pass of distilgpt2 over 128 tokens, on the simulated NPU and on the CPU of the same PyTorch build."""

import json
import resource
import statistics
import subprocess
import sys
import time

ROUNDS = 3
PASSES = 7
TOKENS = 128
TARGET = 1.5


def measure(device: str) -> dict[str, float]:
    import torch
    from transformers import AutoModelForCausalLM

    model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2").to(device)
    tokens = torch.arange(TOKENS)[None].to(device)
    times = []
    with torch.no_grad():
        for _ in range(1 + PASSES):
            start = time.perf_counter()
            model(tokens).logits[0, -1, 0].item()
            times.append(time.perf_counter() - start)
    return {"ms": statistics.median(times[1:]) * 1000, "MiB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}


def in_new_process(device: str) -> dict[str, float]:
    """Peak memory belongs to a process, so each measurement has its own."""
    done = subprocess.run([sys.executable, __file__, device], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return dict(json.loads(done.stdout))


def compare() -> None:
    rounds = [(in_new_process("npu"), in_new_process("cpu")) for _ in range(ROUNDS)]
    for work, unit in [("distilgpt2 forward, 128 tokens", "ms"), ("distilgpt2 peak memory", "MiB")]:
        ours, peer = (statistics.median(pair[side][unit] for pair in rounds) for side in (0, 1))
        ratio = statistics.median(npu[unit] / cpu[unit] for npu, cpu in rounds)
        verdict = f"{ratio:6.3f}x, at most {TARGET:.2f}x{'  MISSED' if ratio > TARGET else ''}"
        print(f"{work:36} {ours:11.0f} {unit:4} {'PyTorch on the CPU':24} {peer:11.0f} {unit:4} {verdict}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(measure(sys.argv[1])))
    else:
        compare()
