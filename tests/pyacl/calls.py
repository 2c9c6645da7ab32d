"""The shape of the module, the runtime, and `util`."""

import csv
import ctypes
import functools
import inspect
import threading
from pathlib import Path

import acl
import numpy as np
import pytest
from helpers import TO_DEVICE, TO_HOST, ok

HERE = Path(__file__).parent


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


@pytest.mark.parametrize("row", rows(HERE / "used.tsv"), ids=lambda row: row["function"])
def test_what_the_vendors_samples_call_has_their_arguments_and_results(row):
    signature = inspect.signature(functools.reduce(getattr, row["function"].split(".")[1:], acl))
    for count in row["arguments"].replace("-", "").split("|"):
        if count:
            signature.bind(*range(int(count)))
    if row["results"] != "-":
        returned = signature.return_annotation
        assert (returned.count(",") + 1 if returned.startswith("tuple") else 1) == int(row["results"])


@pytest.mark.parametrize("name", ["aclmdlIODims", "aclmdlIODimsRange", "aclmdlBatch", "aclmdlHW", "aclAippInfo"])
def test_structures_have_the_vendors_layout(name):
    structure = getattr(acl._model_structs, name.replace("aclmdl", "").replace("acl", "").replace("IODimsR", "DimsR"))
    fields = [row for row in rows(HERE / "../package/abi/models-structs.tsv") if row["struct"] == name]
    assert ctypes.sizeof(structure) == int(fields[0]["size"])
    assert [getattr(structure, row["field"]).offset for row in fields] == [int(row["offset"]) for row in fields]


def test_outputs_come_first_and_errors_are_returned():
    free, total = ok(acl.rt.get_mem_info(1))
    assert 1 << 32 < free <= total
    assert acl.rt.malloc(0, 0) == (0, 100000)
    assert "size is 0" in acl.get_recent_err_msg()
    assert acl.get_soc_name().startswith("Ascend")
    assert acl.float16_to_float(0x3C00) == 1.0
    assert list(ok(acl.rt.get_device_utilization_rate(0)).values()) == [-1, -1, -1, -1, 0]


def test_data_goes_to_the_device_and_back(own, stream):
    data, size = np.arange(6, dtype=np.float32).reshape(2, 3), np.int64(24)
    memory = own(ok(acl.rt.malloc(size, 0)), acl.rt.free)
    pinned = own(ok(acl.rt.malloc_host(size)), acl.rt.free_host)
    ok(acl.rt.memcpy(memory, size, acl.util.numpy_to_ptr(data), size, TO_DEVICE))
    ok(acl.rt.memcpy_async(pinned, size, memory, size, TO_HOST, stream))
    ok(acl.rt.synchronize_stream(stream))
    assert acl.util.ptr_to_bytes(pinned, size) == data.tobytes()
    np.testing.assert_array_equal(acl.util.ptr_to_numpy(pinned, (2, 3), 11), data, strict=True)

    written_through = bytes(24)
    ok(acl.rt.memcpy(acl.util.bytes_to_ptr(written_through), size, memory, size, TO_HOST))
    assert written_through == data.tobytes()


def test_an_array_with_gaps_needs_a_copy():
    columns = np.arange(6, dtype=np.uint8).reshape(2, 3).T
    with pytest.raises(ValueError, match="not contiguous"):
        acl.util.numpy_to_ptr(columns)
    address, kept = acl.util.numpy_contiguous_to_ptr(columns)
    assert acl.util.ptr_to_bytes(address, kept.nbytes) == bytes([0, 3, 1, 4, 2, 5])
    with pytest.raises(ValueError):
        acl.util.ptr_to_bytes(0, 4)


def test_a_list_brings_its_count():
    description = acl.create_tensor_desc(0, [2, 3, 5], 2)
    assert acl.get_tensor_desc_size(description) == 120
    assert acl.get_tensor_desc_dim_v2(description, 2) == (5, 0)
    acl.destroy_tensor_desc(description)


def test_a_callback_runs_on_the_subscribed_thread(stream):
    calls, done = [], threading.Event()

    def serve(arguments):
        ok(acl.rt.set_context(arguments[0]))
        while not done.is_set():
            acl.rt.process_report(10)

    thread = ok(acl.util.start_thread(serve, [ok(acl.rt.get_context())]))
    ok(acl.rt.subscribe_report(thread, stream))
    ok(acl.rt.launch_callback(lambda arguments: calls.append((threading.get_ident(), arguments)), [1, "a"], 1, stream))
    ok(acl.rt.synchronize_stream(stream))
    ok(acl.rt.unsubscribe_report(thread, stream))
    done.set()
    ok(acl.util.stop_thread(thread))
    assert calls == [(thread, [1, "a"])]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_threads_exception_is_raised_where_it_is_stopped():
    with pytest.raises(RuntimeError, match="IndexError"):
        acl.util.stop_thread(ok(acl.util.start_thread(list.pop, [])))


def test_the_log_takes_its_message_as_text(capfd):
    acl.app_log(3, "100%s %n 模型")
    assert "100%s %n 模型" in capfd.readouterr().err
