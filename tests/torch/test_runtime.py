"""Tensors, streams, events and memory."""

import pickle
import sys

import pytest
import torch
from compare import FLOATS, INTEGERS, check, types
from launch import PROGRAMS, npushim, run

MIB = 1 << 20


def test_the_machine_is_visible():
    assert torch.npu.is_available()
    assert torch.npu.device_count() == 8
    # The card keeps the rest of its 64 GiB.
    assert round(torch.npu.get_device_properties(0).total_memory / (1 << 30), 2) == 60.97


@types([*FLOATS, *INTEGERS, torch.bool])
def test_a_view_goes_there_and_back(draw, dtype):
    host = draw.tensor(draw.shape(smallest=0), dtype)
    assert torch.equal(host.npu().cpu(), host)


def test_views_share_their_storage(draw):
    def write_through_views(x):
        x.t()[1::2].mul_(2)
        x[2] = 7
        x.diagonal().zero_()
        return x.t().reshape(-1), x[:, None].expand(-1, 3, -1).contiguous()

    check(write_through_views, draw.tensor([5, 6]))


def test_a_tensor_prints():
    assert str(torch.tensor([1.5, -2, 0]).npu()) == "tensor([ 1.5000, -2.0000,  0.0000], device='npu:0')"


def test_a_tensor_moves_between_devices():
    moved = (torch.arange(6.0).npu() * 2).to("npu:1") + 1
    assert (moved.device.index, moved.tolist()) == (1, [1, 3, 5, 7, 9, 11])


def test_pinned_memory_is_copied_in_stream_order():
    source, result = torch.arange(4096.0).pin_memory(), torch.zeros(4096).pin_memory()
    assert source.is_pinned() and not torch.zeros(4).is_pinned()
    result.copy_(source.to("npu", non_blocking=True) + 1, non_blocking=True)
    torch.npu.current_stream().synchronize()
    assert torch.equal(result, source + 1)


def test_streams_wait_for_each_other():
    main, side = torch.npu.current_stream(), torch.npu.Stream()
    x = torch.ones(1024, device="npu") * 3
    side.wait_stream(main)
    with torch.npu.stream(side):
        y = x + 1
        done = side.record_event()
    done.wait(main)
    assert (y * 2).sum().item() == 8 * 1024
    assert done.query()


def test_events_measure_time():
    start, end = torch.npu.Event(enable_timing=True), torch.npu.Event(enable_timing=True)
    x = torch.ones(256, 256, device="npu")
    start.record()
    x @ x
    end.record()
    end.synchronize()
    assert start.query() and start.elapsed_time(end) > 0


def test_a_captured_graph_replays_on_new_data():
    x, graph = torch.zeros(8, device="npu"), torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        y = x * 2 + 1
    for value in [3, 5]:
        x.fill_(value)
        graph.replay()
        assert y.tolist() == [2 * value + 1] * 8


def test_memory_statistics_follow_a_tensor():
    torch.npu.empty_cache()
    allocated, (free, _) = torch.npu.memory_allocated(), torch.npu.mem_get_info()
    tensor = torch.empty(1000 * MIB, dtype=torch.uint8, device="npu")
    # torch_npu pads a tensor, and asks the device for multiples of 2 MiB.
    assert 1000 * MIB <= torch.npu.memory_allocated() - allocated <= 1002 * MIB
    assert 1000 * MIB <= free - torch.npu.mem_get_info()[0] <= 1004 * MIB
    del tensor
    torch.npu.empty_cache()
    assert (torch.npu.memory_allocated(), torch.npu.mem_get_info()[0]) == (allocated, free)


def test_a_program_survives_running_out_of_memory():
    with pytest.raises(torch.OutOfMemoryError):
        torch.empty(65 << 30, dtype=torch.uint8, device="npu")
    assert torch.ones(3, device="npu").sum().item() == 3


def test_expandable_segments(tmp_path):
    machine = tmp_path / "small.toml"
    machine.write_text('[ascend]\nproduct = "atlas-a2"\nmemory = "256MiB"\n')
    assert run(PROGRAMS / "expandable.py", machine=machine, PYTORCH_NPU_ALLOC_CONF="expandable_segments:True") == []


def test_a_second_stream_that_does_not_wait_is_a_race():
    assert "race" in [finding["kind"] for finding in run(PROGRAMS / "second_stream.py", status=66)]


@pytest.mark.parametrize("level", ["api", "off"])
def test_a_missing_operator_fails_by_name_and_leaves_no_stale_result(level):
    program = PROGRAMS / "missing_operator.py"
    done = npushim("run", "--check", level, "--", sys.executable, program, TASK_QUEUE_ENABLE="1")
    assert done.returncode == 0, done.stdout + done.stderr
    assert ("task queue has dropped all work since" in done.stderr) == (level == "off")


def test_the_profiler_gives_a_trace_and_the_memory_a_snapshot(tmp_path):
    assert run(PROGRAMS / "profiled.py", tmp_path) == []
    assert "aclnnMatmul" in (tmp_path / "chrome.json").read_text()
    assert "my range" in next(tmp_path.glob("**/npushim_*.json")).read_text()
    assert pickle.loads((tmp_path / "snapshot.pickle").read_bytes())["segments"]


def test_the_hosts_flushing_of_small_numbers_does_not_reach_the_device():
    x = torch.full([1 << 20], 1e-20)
    expected, x = x * x, x.npu()
    torch.set_flush_denormal(True)
    try:
        actual = (x * x).cpu()
    finally:
        torch.set_flush_denormal(False)
    assert torch.equal(actual, expected) and expected[0] > 0
