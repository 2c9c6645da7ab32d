"""Findings at the Python line, and the mistakes of public bug reports. Each has a twin that is silent under --strict."""

import ast
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from launch import PROGRAMS, observe

CASES = sorted(Path(__file__).with_name("cases").glob("*.py"))
MISTAKES = PROGRAMS / "mistakes.py"


def marks(operation):
    """The comments on the lines of an operation's stack."""
    lines = MISTAKES.read_text().splitlines()
    return [lines[frame["line"] - 1].partition("# ")[2] for frame in operation["stack"]]


@pytest.fixture(scope="module")
def found():
    done, findings = observe(MISTAKES)
    assert done.returncode == 66, done.stderr
    return findings


def test_each_mistake_is_one_finding_with_only_the_scripts_frames(found):
    kinds = 5 * ["race"] + 2 * ["out-of-bounds"] + ["uninitialized-read", "use-after-free"]
    assert sorted(finding["kind"] for finding in found) == sorted(kinds)
    assert len({finding["signature"] for finding in found}) == len(kinds)
    frames = [frame for finding in found for operation in finding["operations"] for frame in operation["stack"]]
    assert {(frame["module"], frame["file"]) for frame in frames} == {("python", str(MISTAKES))}


@pytest.mark.parametrize(
    ("kind", "lines", "advice"),
    [
        ("race", {"first write", "first read"}, "wait_stream"),
        ("race", {"second read"}, "wait_stream"),
        ("race", {"reuse"}, "record_stream"),
        ("race", {"backward", "gradient"}, "wait_stream"),
        ("race", {"download"}, "torch.npu.synchronize()"),
        ("uninitialized-read", {"empty", "sum"}, "torch.zeros"),
        ("use-after-free", {"stale"}, "data_ptr()"),
        ("out-of-bounds", {"overrun"}, "inside the tensor"),
        ("out-of-bounds", {"launch"}, "inside the tensor"),
    ],
)
def test_a_finding_has_its_lines_and_advice_in_pytorchs_words(found, kind, lines, advice):
    [finding] = [it for it in found if lines <= {mark for operation in it["operations"] for mark in marks(operation)}]
    assert finding["kind"] == kind and advice in finding["fix"]


def test_their_twins_are_silent_and_see_the_statistics_of_an_unchecked_run():
    checked, findings = observe(MISTAKES, "fixed", options=["--strict"])
    assert (checked.returncode, findings) == (0, []), checked.stderr
    assert "npushim" not in checked.stderr
    unchecked, _ = observe(MISTAKES, "fixed", options=["--check", "off"], TASK_QUEUE_ENABLE="0")
    assert ast.literal_eval(checked.stdout)["allocated_bytes.all.peak"] > 0
    assert checked.stdout == unchecked.stdout


@pytest.mark.parametrize("schedule", ["lazy", "eager"])
def test_correct_downloads_and_a_graphs_warm_up_are_silent(schedule):
    done, findings = observe(PROGRAMS / "downloads.py", "fixed", options=["--strict", "--schedule", schedule])
    assert (done.returncode, findings) == (0, []), done.stderr


def test_each_small_download_that_is_read_early_is_a_race():
    program = PROGRAMS / "downloads.py"
    done, findings = observe(program)
    assert done.returncode == 66, done.stderr
    marked = [number for number, line in enumerate(program.read_text().splitlines(), 1) if line.endswith("# race")]
    assert [(it["kind"], it["operations"][0]["stack"][0]["line"]) for it in findings] == [("race", n) for n in marked]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_a_reported_mistake_answers_as_its_file_says(case):
    text = case.read_text()
    expect = re.search("^expect: (.*)", text, re.MULTILINE)[1]
    ranks = ["-n", "2"] if "Needs 2 ranks" in text else []
    with ThreadPoolExecutor() as pool:
        twin = pool.submit(observe, case, "fixed", options=[*ranks, "--strict"])
        done, findings = observe(case, options=ranks)
    if expect == "passes":
        assert (done.returncode, findings, done.stdout) == (0, [], "largest error 0.0\n"), done.stderr
    elif expect == "fails":
        reason = "Tensor-likes are not close" if case.stem == "inverted_causal_mask" else "attenMask"
        assert done.returncode == 1 and reason in done.stderr, done.stderr
    else:
        assert done.returncode != 0 and {f"finding {it['kind']}" for it in findings} == {expect}, done.stderr
        assert all(it["operations"][0]["stack"][0]["file"] == str(case) for it in findings)

    done, findings = twin.result()
    assert (done.returncode, findings) == (0, []), done.stderr


def test_a_queue_that_the_user_turns_on_hides_no_line_and_refuses_a_capture_as_on_a_card():
    program = PROGRAMS / "second_stream.py"
    _, findings = observe(program, TASK_QUEUE_ENABLE="2")
    assert {(it["kind"], it["operations"][1]["stack"][0]["file"]) for it in findings} == {("race", str(program))}
    done, _ = observe(CASES[0].with_name("graph_output_not_kept.py"), "fixed", TASK_QUEUE_ENABLE="2")
    assert done.returncode != 0 and "TASK_QUEUE_ENABLE=2" in done.stderr


SUITE = """
import pytest, torch

def test_results_that_nobody_reads():
    torch.ones(1 << 20, device="npu") * 2

def test_race():
    x = torch.ones(1024, device="npu")
    with torch.npu.stream(torch.npu.Stream()):
        (x * 2).cpu()

@pytest.mark.npushim_fault("fail:aclrtMallocAlign32,from=1,code=207001")
def test_full_device():
    with pytest.raises(torch.OutOfMemoryError):
        torch.empty(1 << 28, device="npu")

def test_after(npushim):
    assert torch.ones(3, device="npu").sum().item() == 3
    assert npushim.memory().live == torch.npu.memory_reserved()
"""


def test_the_pytest_plug_in_needs_no_launcher(tmp_path):
    (tmp_path / "test_it.py").write_text(SUITE)
    variables = {name: os.environ[name] for name in ["PYTHONPATH", "PYTHONDONTWRITEBYTECODE"] if name in os.environ}
    command = [sys.executable, "-m", "pytest", "--npushim", "-q"]
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True, check=False)
    assert "1 failed, 3 passed" in done.stdout and "race at test_it.py:10" in done.stdout, done.stdout + done.stderr


def test_an_operator_that_falls_back_to_the_cpu_is_silent_and_a_download_of_nothing_is_not():
    lines = ["import torch", "torch.special.i0e(torch.ones(5).npu()).cpu()", "torch.empty(999, device='npu').cpu()"]
    done, findings = observe("-c", "\n".join(lines))
    assert "will fall back to run on the CPU" in done.stderr
    assert [(it["kind"], it["operations"][0]["stack"][0]["line"]) for it in findings] == [("uninitialized-read", 3)]
