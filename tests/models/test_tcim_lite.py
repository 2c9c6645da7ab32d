"""The Python module tcim_lite. Each program is silent under --check all --strict."""

import pytest
from graphs import node


@pytest.fixture(autouse=True)
def doubler(houmo):
    houmo.onnx([node("Add", ["x", "x"], ["y"])], {"x": ("f4", [2, 3])}, {"y": ("f4", [2, 3])})


def test_a_module_describes_itself_and_runs(houmo):
    houmo.manifest("""
        cores = 2
        custom_message = "{}"
        input = { name = "x", type = "float16", stride = [64, 2] }
        output = { name = "y", type = "int8", stride = [16, 1], scale = 0.5 }""")
    houmo.python("""
        assert tcim_lite.runtime.get_device_num() == 4 and runtime.get_version()
        module = runtime.load("m.hmm", option=runtime.Option(runtime.WeightManager(runtime.DevManager([1]))))
        assert (module.get_num_inputs(), module.get_input_name(0), module.get_output_name(0)) == (1, "x", "y")
        assert (module.get_core_num(), module.get_custom_msg()) == (2, "{}")
        info = module.get_input_info("x")
        assert (info.shape, info.dtype, info.format.name) == ([2, 3], np.float16, "ND")
        assert "memsize: 128" in repr(info) and "memsize: 12" in repr(info.ascontiguous())

        x = np.arange(6, dtype="f2").reshape(3, 2).T
        module.set_input("x", x)
        module.run(False, runtime.RunOption(2))
        module.sync()
        stored, info = module.get_output("y"), module.get_output_info("y")
        np.testing.assert_array_equal(stored.numpy(), (4 * x).astype("i1"), strict=True)
        real = runtime.Tensor(info.astype(np.float32)).to_host(to_contiguous=True)
        runtime.Tensor(info, stored.numpy()).cast_to(real)
        for tensor in real, stored.astype(np.float32), module.get_dev_output("y").cast("f4"):
            np.testing.assert_array_equal(tensor.numpy(), 2 * x.astype("f4"), strict=True)
        assert module.get_output("y", info.astype(np.float16)).numpy().tolist() == (2 * x).tolist()""")


def test_modules_share_device_tensors_on_one_stream(houmo):
    houmo.python("""
        first = runtime.load("m.hmm")
        second = runtime.load("m.hmm", runtime.Option(0).set_dummy_tensors(["x"]))
        stream = runtime.Stream(True)
        first.set_stream(stream), second.set_stream(stream)
        second.set_dev_input("x", first.get_dev_output("y"))
        x = first.get_dev_input("x")
        x.set_zero()
        row = x.select_roi([1, 0], [1, 3])
        runtime.Tensor(row.info, np.array([1, 2, 3], "f4")).copy_to(row)
        first.run(), second.run(), stream.sync()
        del first
        assert second.get_output("y").numpy().tolist() == [[0, 0, 0], [4, 8, 12]]""")


def test_an_image_may_come_padded_to_three_bytes_a_pixel(houmo):
    houmo.identity([2, 3, 2, 2])
    houmo.manifest("input = { name = 'x', format = 'yuv420sp' }")
    houmo.python("""
        module = runtime.load("m.hmm")
        module.set_input("x", np.arange(24, dtype="u1").reshape(2, 2, 2, 3))
        assert module.get_dev_input("x").numpy().tolist() == [[[0, 1], [2, 3], [4, 5]], [[12, 13], [14, 15], [16, 17]]]""")


def test_a_manager_may_be_made_before_a_fork(houmo):
    houmo.python("""
        import multiprocessing

        def work(manager):
            module = runtime.load("m.hmm", option=runtime.Option(manager))
            module.set_input("x", np.ones(6, "f4")), module.run(True)
            assert module.get_output("y").numpy().sum() == 12

        child = multiprocessing.get_context("fork").Process(target=work, args=[runtime.WeightManager(0)])
        child.start(), child.join()
        assert child.exitcode == 0""")


def test_a_mistake_is_an_exception_that_names_it(houmo):
    houmo.manifest("input = { name = 'x', type = 'int32' }")
    houmo.python("""
        import copy

        module = runtime.load("m.hmm")
        for kind, reason, mistake in [
            (RuntimeError, "Status.INVALID_ARGUMENT: cannot open model", lambda: runtime.load("absent.hmm")),
            (RuntimeError, "Status.OUT_OF_RANGE: there is no input 1", lambda: module.get_input_name(1)),
            (RuntimeError, 'there is no output "x"', lambda: module.get_output("x")),
            (RuntimeError, "Status.INVALID_ARGUMENT", lambda: runtime.WeightManager(99)),
            (TypeError, "the array is float32", lambda: module.set_input("x", np.ones(6, "f4"))),
            (TypeError, "must be a ndarray, not list", lambda: module.set_input("x", [1] * 6)),
            (TypeError, "TCIM has no type float64", lambda: module.get_input_info("x").astype(float)),
            (TypeError, "cannot be pickled", lambda: copy.deepcopy(module.get_dev_input("x"))),
            (ValueError, "the array has .5.", lambda: module.set_input("x", np.ones(5, "i4"))),
            (ValueError, "null character", lambda: module.get_input_info("x" + chr(0))),
            (OverflowError, "do not fit", lambda: module.set_input("x", np.full(6, 1 << 31))),
            (OverflowError, "32 bits", lambda: module.get_input_name(1 << 32)),
        ]:
            with pytest.raises(kind, match=reason):
                mistake()""")


def test_no_arguments_crash_any_call(houmo):
    program = """
        import itertools

        module = runtime.load("m.hmm")
        info, tensor = module.get_input_info("x"), module.get_dev_input("x")
        objects = [module, info, tensor, runtime.Stream(), runtime.Option(), runtime.WeightManager()]
        values = [None, -1, 0, 1 << 70, 1.5, "x", b"y", [], [0, 1], [None], np.ones(6, "f4"), np.array("x"), *objects]
        calls = [getattr(runtime, name) for name in runtime.__all__ if name != "DataFmt"]
        calls += [getattr(each, name) for each in objects for name in dir(each) if not name.startswith("_")]
        refused = 0
        for call, count in itertools.product(filter(callable, calls), range(3)):
            for arguments in itertools.product(values, repeat=count):
                try:
                    call(*arguments)
                except (TypeError, ValueError, OverflowError, RuntimeError):
                    refused += 1
        print("refused", refused > 10_000)"""
    assert houmo.python(program, status=None).stdout == "refused True\n"
