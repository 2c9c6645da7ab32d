"""What the benchmarks that compare torch_npu with the same PyTorch on the CPU have in common."""

import argparse
import os
import re
import time
from collections.abc import Callable


def parse_options(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("names", nargs="?", default="", type=re.compile, help="a regular expression that picks rows")
    parser.add_argument("--cpu-time", action="store_true", help="for a loaded machine: CPU time, on one thread")
    parser.add_argument("--threads", type=int, help="this many threads only")
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    return parser.parse_args()


def thread_counts(options: argparse.Namespace) -> list[int]:
    if options.threads or options.cpu_time:
        return [options.threads or 1]
    return sorted({1, len(os.sched_getaffinity(0))})


def variables(options: argparse.Namespace, threads: int) -> dict[str, str]:
    """The thread of torch_npu's task queue polls, which CPU time would count as work."""
    queue = {"TASK_QUEUE_ENABLE": "0"} if options.cpu_time else {}
    return {**os.environ, "OMP_NUM_THREADS": str(threads), **queue}


def clock(options: argparse.Namespace) -> Callable[[], float]:
    return time.process_time if options.cpu_time else time.perf_counter


def verdict(ratio: float, target: float) -> str:
    return f"{ratio:6.3f}x, at most {target:.2f}x{'  MISSED' if ratio > target else ''}"


def show(work: str, ours: float, theirs: float, unit: str, ratio: float, target: float) -> None:
    sides = f"{ours:11.3f} {unit:4} {'PyTorch on the CPU':24} {theirs:11.3f} {unit:4}"
    print(f"{work:36} {sides} {verdict(ratio, target)}", flush=True)
