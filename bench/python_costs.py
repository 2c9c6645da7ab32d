"""What checks cost a small training step, and what the pytest plug-in costs a test. All is CPU time, on one thread."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from beside_cpu import verdict

ROUNDS = 3
STEPS = 30
TESTS = 2000
STEP_TARGET = 2
TEST_TARGET_MS = 1
# It times the tests alone, without the start of the session.
CONFTEST = """
import time, pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtestloop():
    start = time.process_time()
    yield
    print("\\nseconds", time.process_time() - start)
"""


def step_seconds(device: str) -> float:
    """A perceptron of 784, 256, 128 and 10 units, on batches of 64, with momentum."""
    import torch
    from torch import nn

    layers = [nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 128), nn.ReLU(), nn.Linear(128, 10)]
    model = nn.Sequential(*layers).to(device)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
    batch, labels = torch.randn(64, 784).to(device), torch.randint(10, [64]).to(device)
    times = []
    for _ in range(2 * STEPS):
        start = time.process_time()
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(batch), labels)
        loss.backward()
        optimizer.step()
        loss.item()
        times.append(time.process_time() - start)
    return statistics.median(times[STEPS:])


def milliseconds(*command: str) -> float:
    variables = {**os.environ, "OMP_NUM_THREADS": "1", "TASK_QUEUE_ENABLE": "0"}
    return 1000 * float(subprocess.check_output(command, env=variables, text=True).split("seconds")[1].split()[0])


def show(work: str, ours: float, peer: str, theirs: float, result: str) -> None:
    print(f"{work:36} {ours:11.2f} {'ms':4} {peer:24} {theirs:11.2f} {'ms':4} {result}")


def compare_steps() -> None:
    def step(level: str, device: str) -> float:
        return milliseconds("npushim", "run", "--check", level, "--", sys.executable, __file__, device)

    rounds = [(step("all", "npu"), step("off", "npu"), step("off", "cpu")) for _ in range(ROUNDS)]
    checked, unchecked, cpu = map(statistics.median, zip(*rounds, strict=True))
    show("training step, --check all", checked, "PyTorch on the CPU", cpu, verdict(checked / cpu, STEP_TARGET))
    show("  its operators, --check off", unchecked, "PyTorch on the CPU", cpu, f"{unchecked / cpu:6.3f}x")
    show(
        "  its checks and Python stacks",
        checked - unchecked,
        "PyTorch on the CPU",
        cpu,
        f"{(checked - unchecked) / cpu:6.3f}x",
    )


def compare_tests() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "conftest.py").write_text(CONFTEST)
        Path(folder, "test_empty.py").write_text("".join(f"def test_{number}(): pass\n" for number in range(TESTS)))
        pytest = [sys.executable, "-m", "pytest", "-qq", "-p", "no:cacheprovider", folder]
        rounds = [(milliseconds(*pytest, "--npushim") / TESTS, milliseconds(*pytest) / TESTS) for _ in range(ROUNDS)]
    ours, plain = map(statistics.median, zip(*rounds, strict=True))
    result = (
        f"{ours - plain:+6.2f} ms, at most {TEST_TARGET_MS} ms{'  MISSED' if ours - plain > TEST_TARGET_MS else ''}"
    )
    show("an empty test, pytest --npushim", ours, "pytest alone", plain, result)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print("seconds", step_seconds(sys.argv[1]))
    else:
        compare_steps()
        compare_tests()
