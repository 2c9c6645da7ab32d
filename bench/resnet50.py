"""ResNet-50 through a program of ours, beside ONNX Runtime's own Python API with the same threads.

resnet50.py write FILE                       writes the model, with random weights
resnet50.py compare FILE LABEL COMMAND...    times COMMAND, which serves runs as resnet50.h does
"""

import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

ROUNDS = 41
TIME_TARGET, MEMORY_TARGET = 1.05, 1.3
# After a run, ONNX Runtime's own threads spin for a while, and would take the cores from the other program.
PAUSE_SECONDS = 0.15


def write(path: str) -> None:
    from onnx import TensorProto, helper, numpy_helper, save

    random = np.random.default_rng(1)
    nodes: list[Any] = []
    weights: list[Any] = []

    def node(operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"value{len(nodes)}"
        nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def weight(*shape: int) -> str:
        values = random.standard_normal(shape, np.float32) / np.float32(np.prod(shape[1:]) ** 0.5)
        weights.append(numpy_helper.from_array(values, f"weight{len(weights)}"))
        return str(weights[-1].name)

    def conv(x: str, inputs: int, outputs: int, size: int, stride: int = 1) -> str:
        kernel = weight(outputs, inputs, size, size)
        return node("Conv", x, kernel, weight(outputs), strides=[stride] * 2, pads=[size // 2] * 4)

    x = node("Relu", conv("input", 3, 64, 7, 2))
    x, channels = node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4), 64
    for width, blocks in (64, 3), (128, 4), (256, 6), (512, 3):
        for block in range(blocks):
            stride = 2 if block == 0 and width > 64 else 1
            y = node("Relu", conv(node("Relu", conv(x, channels, width, 1)), width, width, 3, stride))
            shortcut = conv(x, channels, 4 * width, 1, stride) if block == 0 else x
            x, channels = node("Relu", node("Add", conv(y, width, 4 * width, 1), shortcut)), 4 * width
    features = node("Flatten", node("GlobalAveragePool", x))
    node("Gemm", features, weight(1000, channels), weight(1000), output="output", transB=1)

    image = helper.make_tensor_value_info("input", TensorProto.FLOAT, [1, 3, 224, 224])
    scores = helper.make_tensor_value_info("output", TensorProto.FLOAT, [1, 1000])
    graph = helper.make_graph(nodes, "resnet50", [image], [scores], weights)
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), path)


def serve_peer(path: str) -> None:
    """Its memory is what it takes beyond Python and NumPy."""
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    session = onnxruntime.InferenceSession(path, options)
    image = np.full((1, 3, 224, 224), 0.5, np.float32)
    for _ in sys.stdin:
        start = time.perf_counter_ns()
        session.run(None, {"input": image})
        spent = time.perf_counter_ns() - start
        print(spent, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before, flush=True)


def one_run(server: "subprocess.Popen[str]") -> tuple[float, float]:
    """Its nanoseconds, and the peak KiB so far."""
    assert server.stdin and server.stdout
    time.sleep(PAUSE_SECONDS)
    print(file=server.stdin, flush=True)
    spent, peak = map(float, server.stdout.readline().split())
    return spent, peak


def row(label: str, unit: str, ours: float, peer: float, ratio: float, target: float) -> None:
    figures = f"{label:36} {ours:11.0f} {unit:4} {'ONNX Runtime':24} {peer:11.0f} {unit:4}"
    print(f"{figures} {ratio:6.3f}x, at most {target:.2f}x{'  MISSED' * (ratio > target)}")


def compare(path: str, label: str, *command: str) -> None:
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    peer_command = [sys.executable, __file__, "serve_peer", path]
    with subprocess.Popen(command, **pipes) as ours, subprocess.Popen(peer_command, **pipes) as peer:
        runs = [(one_run(ours), one_run(peer)) for _ in range(ROUNDS + 2)][2:]
    times = [(our_run[0], peer_run[0]) for our_run, peer_run in runs]
    our_time, peer_time = map(statistics.median, zip(*times, strict=True))
    row(f"ResNet-50, {label}", "ns", our_time, peer_time, statistics.median(a / b for a, b in times), TIME_TARGET)
    (_, our_peak), (_, peer_peak) = runs[-1]
    row("  its peak memory", "KiB", our_peak, peer_peak, our_peak / peer_peak, MEMORY_TARGET)


if __name__ == "__main__":
    commands: dict[str, Any] = {"write": write, "serve_peer": serve_peer, "compare": compare}
    commands[sys.argv[1]](*sys.argv[2:])
