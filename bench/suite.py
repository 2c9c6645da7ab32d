"""Common operators through torch_npu, beside the same PyTorch on the CPU. Run it under `npushim run`."""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

from beside_cpu import clock, parse_options, show, thread_counts, variables, verdict

ROUNDS = 5
BURST_SECONDS = 0.03
# OpenMP's threads spin for 0.2 s after their last work, on the cores that the other side needs.
SPIN_SECONDS = 0.22
MEAN_TARGET = 1.2
WORST_TARGET = 2.5


def burst(work: Callable[[], object], finish: Callable[[], object], now: Callable[[], float]) -> float:
    """The median time of as many calls as fit. The first is left out, if there are more."""
    times: list[float] = []
    while sum(times) < BURST_SECONDS:
        start = now()
        work()
        finish()
        times.append(now() - start)
    return statistics.median(times[1:] or times)


def measure(options: argparse.Namespace) -> None:
    import torch
    from suite_cases import CASES

    ratios = []
    now = clock(options)
    for case in (case for case in CASES if options.names.search(case.name)):
        given = [torch.randn(shape).to(case.dtype) for shape in case.shapes]
        on_npu, on_cpu = partial(case.work, *(x.npu() for x in given)), partial(case.work, *given)
        rounds = []
        for _ in range(ROUNDS):
            time.sleep(SPIN_SECONDS if torch.get_num_threads() > 1 else 0)
            rounds.append((burst(on_npu, torch.npu.synchronize, now), burst(on_cpu, lambda: None, now)))
        ours, theirs = (1000 * statistics.median(side) for side in zip(*rounds, strict=True))
        ratios.append(statistics.median(npu / cpu for npu, cpu in rounds))
        show(case.name, ours, theirs, "ms", ratios[-1], WORST_TARGET)
    if not ratios:
        sys.exit(f"no row's name matches {options.names.pattern}")
    # On some CPUs PyTorch's 16-bit products are so slow that they would hide every other row.
    no_gains = [max(ratio, 1) for ratio in ratios]
    for name, values in [("geometric mean", ratios), ("  with ratios below 1 counted as 1", no_gains)]:
        print(f"{name:95} {verdict(statistics.geometric_mean(values), MEAN_TARGET)}")


def main() -> None:
    options = parse_options(__doc__)
    if options.measure:
        return measure(options)
    for threads in thread_counts(options):
        print(f"Threads: {threads}", flush=True)
        command = [sys.executable, *sys.argv, "--measure", "both"]
        if status := subprocess.call(command, env=variables(options, threads)):
            sys.exit(status)


if __name__ == "__main__":
    main()
