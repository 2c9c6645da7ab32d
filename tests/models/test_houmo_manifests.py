"""A Houmo model that runs as its ONNX file. NumPy and Pillow give the expected values."""

import graphs
import numpy as np
import pytest
from graphs import node
from PIL import Image

RANDOM = np.random.default_rng(1)
WEIGHTS = RANDOM.standard_normal((6, 4), "f4")


def dense_layer(houmo, batch=1):
    nodes = [node("MatMul", ["x", "w"], ["product"]), node("Relu", ["product"], ["y"])]
    houmo.onnx(nodes, {"x": ("f4", [batch, 6])}, {"y": ("f4", [batch, 4])}, {"w": WEIGHTS})


def test_one_line_is_a_whole_manifest(houmo):
    nodes = [node("Gather", ["w", "ids"], ["rows"]), node("Sub", ["rows", "bias"], ["z"])]
    nodes.append(node("ArgMax", ["z"], ["a"], axis=2, keepdims=0))
    inputs = {"ids": ("i8", ["batch", 3]), "bias": ("f4", [4])}
    houmo.onnx(nodes, inputs, {"z": ("f4", ["batch", 3, 4]), "a": ("i8", ["batch", 3])}, {"w": WEIGHTS})
    ids, bias = np.array([[5, 0, 2]], "i4"), np.arange(4, dtype="f4")
    outputs = houmo.infer(ids=ids, bias=bias)
    assert list(outputs) == ["z", "a"]
    np.testing.assert_array_equal(outputs["z"], WEIGHTS[ids] - bias, strict=True)
    np.testing.assert_array_equal(outputs["a"], (WEIGHTS[ids] - bias).argmax(2).astype("i4"), strict=True)


@pytest.mark.parametrize("declared", [1, "batch"])
def test_floats_are_halves_in_padded_rows_and_the_batch_is_the_compilers(houmo, declared):
    dense_layer(houmo, declared)
    houmo.manifest("float_type = 'float16'\nbatch = 3\n[[output]]\nname = 'y'\nstride = [64, 2]")
    x = RANDOM.standard_normal((3, 6)).astype("f2")
    y = houmo.infer(x=x)["y"]
    assert (y.dtype, y.shape) == ("f2", (3, 4))
    np.testing.assert_allclose(y, np.maximum(x.astype("f4") @ WEIGHTS, 0), rtol=1e-3)


def test_integers_are_scaled_on_the_way_in_and_out(houmo):
    houmo.identity([4])
    houmo.manifest("""
        input = { name = "x", type = "uint8", scale = 0.5, zero_point = 100 }
        output = { name = "y", type = "int8", scale = 0.25, zero_point = -3 }""")
    assert houmo.infer(x=np.array([100, 103, 90, 255], "u1"))["y"].tolist() == [-3, 3, -23, 127]


def test_ports_may_be_renamed_and_an_inner_tensor_may_be_the_output(houmo):
    dense_layer(houmo)
    houmo.manifest("input = { name = 'in', onnx_name = 'x' }\noutput = { name = 'out', onnx_name = 'product' }")
    x = RANDOM.standard_normal((1, 6), "f4")
    outputs = houmo.infer(**{"in": x})
    assert list(outputs) == ["out"]
    np.testing.assert_allclose(outputs["out"], x @ WEIGHTS, rtol=1e-5)


@pytest.mark.parametrize("keys", ["", ", shape = [1, 1]", ", shape = [1, 1], type = 'int32'"])
def test_a_cut_output_keeps_its_type_and_what_follows_it_is_dropped(houmo, keys):
    nodes = [node("ArgMax", ["x"], ["t"], axis=1), node("EfficientNMS_TRT", ["t"], ["y"])]
    houmo.onnx(nodes, {"x": ("f4", [1, 4])}, {"y": ("f4", [1, 1])})
    houmo.manifest(f"output = {{ name = 't'{keys} }}")
    np.testing.assert_array_equal(houmo.infer(x=np.float32([1, 2, 9, 3]))["t"], np.int32([[2]]), strict=True)


def test_an_output_that_nothing_describes_needs_its_type(houmo):
    nodes = [node("EfficientNMS_TRT", ["x"], ["t"]), node("Neg", ["t"], ["y"])]
    houmo.onnx(nodes, {"x": ("f4", [4])}, {"y": ("f4", [4])})
    houmo.manifest("made_up = 'zeros'\noutput = { name = 't', shape = [2] }")
    assert "give each [[output]] a `shape` and a `type`" in houmo.refusal()
    houmo.manifest("made_up = 'zeros'\noutput = { name = 't', shape = [2], type = 'int16' }")
    np.testing.assert_array_equal(houmo.infer(x=np.ones(4, "f4"))["t"], np.int16([0, 0]), strict=True)


def test_values_are_rounded_for_a_file_that_takes_integers(houmo):
    houmo.identity([1, 3, 2, 2], "u1")
    houmo.manifest("input = { name = 'x', format = 'yuv420sp' }")
    # BT.601 gives 102.8, 98.2 and 101.8.
    assert houmo.infer(x=np.uint8([100] * 4 + [129, 130]))["y"][0, :, 0, 0].tolist() == [103, 98, 102]
    houmo.identity([2], "i4")
    houmo.manifest("input = { name = 'x', type = 'int8', scale = 0.25 }")
    assert houmo.infer(x=np.int8([7, -7]))["y"].tolist() == [2, -2]


@pytest.mark.parametrize("keys", ["mean = 128", "deviation = 128"])
def test_normalization_that_integers_cannot_hold_is_refused(houmo, keys):
    houmo.identity([4], "u1")
    houmo.manifest(f"input = {{ name = 'x', {keys} }}")
    assert "the ONNX file takes uint8, which cannot hold" in houmo.refusal()


@pytest.mark.parametrize("table", ["input = { name = 'x'", "output = { name = 'y'"])
def test_a_scale_needs_an_integer_type(houmo, table):
    houmo.identity([4])
    houmo.manifest(table + ", scale = 0.5 }")
    assert "a `scale` is for integers" in houmo.refusal()


def test_tables_for_all_inputs_give_their_order(houmo):
    houmo.onnx([node("Sub", ["a", "b"], ["y"])], {"a": ("f4", [1]), "b": ("f4", [1])}, {"y": ("f4", [1])})
    houmo.manifest("input = [{ name = 'b' }, { name = 'a' }]")
    houmo.python("assert runtime.load('m.hmm').get_input_name(0) == 'b'")
    assert houmo.infer(a=np.array([5], "f4"), b=np.array([2], "f4"))["y"] == [3]


def test_an_open_input_takes_the_manifests_shape_and_the_output_follows(houmo):
    pool = node("MaxPool", ["x"], ["y"], kernel_shape=[2, 2], strides=[2, 2])
    houmo.onnx([pool], {"x": ("f4", [1, 2, "h", "w"])}, {"y": ("f4", [1, 2, "oh", "ow"])})
    assert "give it an [[input]] table with a `shape`" in houmo.refusal()
    houmo.manifest("input = { name = 'x', type = 'uint8', shape = [1, 2, 4, 6], mean = [1, 2], deviation = 4 }")
    x = RANDOM.integers(0, 256, (1, 2, 4, 6), "u1")
    expected = (x.reshape(1, 2, 2, 2, 3, 2).max((3, 5)) - np.array([1, 2]).reshape(2, 1, 1)) / 4
    np.testing.assert_array_equal(houmo.infer(x=x)["y"], expected.astype("f4"), strict=True)


def picture(height, width, rows=2, columns=2):
    """The bytes of a semi-planar image, and its planar RGB. The colours are mild, so that none is clipped."""
    luma = RANDOM.integers(64, 192, (height, width), "u1")
    chroma = RANDOM.integers(104, 152, (height // rows, width // columns, 2), "u1")
    whole = np.dstack([luma, chroma.repeat(rows, 0).repeat(columns, 1)])
    rgb = Image.frombytes("YCbCr", (width, height), whole.tobytes()).convert("RGB")
    return np.concatenate([luma.ravel(), chroma.ravel()]), np.asarray(rgb, "f4").transpose(2, 0, 1)


def scaled(planes, height, width):
    """Bilinear, between the centres of pixels."""
    for axis, count in (1, height), (2, width):
        old = planes.shape[axis]
        at = (np.arange(count) + 0.5) * old / count - 0.5
        planes = np.apply_along_axis(lambda line, at=at: np.interp(at, np.arange(len(line)), line), axis, planes)
    return planes


@pytest.mark.parametrize(("name", "rows", "columns"), [("yuv420sp", 2, 2), ("yuv422sp", 1, 2), ("yuv444sp", 1, 1)])
def test_an_image_is_converted_and_normalized(houmo, name, rows, columns):
    houmo.identity([2, 3, 4, 6])
    houmo.manifest(f"input = {{ name = 'x', format = '{name}', channels = 'bgr', mean = [10, 20, 30], deviation = 2 }}")
    data, rgb = zip(*(picture(4, 6, rows, columns) for _ in range(2)), strict=True)
    expected = (np.array(rgb)[:, ::-1] - np.array([10, 20, 30]).reshape(3, 1, 1)) / 2
    np.testing.assert_allclose(houmo.infer(x=np.array(data))["y"], expected, atol=0.6)


def test_the_static_resizer_crops_and_scales(houmo):
    houmo.identity([1, 3, 5, 12])
    houmo.manifest("input = { name = 'x', format = 'yuv420sp', shape = [1, 3, 16, 10], crop = [2, 4, 12, 6] }")
    data, rgb = picture(16, 10)
    np.testing.assert_allclose(houmo.infer(x=data)["y"][0], scaled(rgb[:, 2:14, 4:10], 5, 12), atol=1.2)


def test_the_dynamic_resizer_takes_several_crops_of_one_image_and_pads(houmo):
    houmo.identity([1, 3, 8, 8])
    houmo.manifest("""
        batch = 2
        input = { name = "x", format = "yuv420sp", shape = [1, 3, 16, 20], resizer = "dynamic", pad_value = 114 }""")
    data, rgb = picture(16, 20)
    crops = np.array([[0, 0, 16, 20, 8, 8, 0, 0, 0, 0], [4, 2, 6, 12, 4, 6, 1, 2, 3, 0]], "i4")
    y = houmo.infer(x=data, resizer_crop_x=crops)["y"]
    padded = np.pad(scaled(rgb[:, 4:10, 2:14], 4, 6), [(0, 0), (1, 3), (2, 0)], constant_values=114)
    np.testing.assert_allclose(y, [scaled(rgb, 8, 8), padded], atol=1.2)

    for column, value, reason in (2, 17, "leaves the 16 rows"), (8, 1, "padding is [9, 8]"), (0, -1, "negative"):
        wrong = crops.copy()
        wrong[0, column] = value
        assert reason in houmo.refusal(x=data, resizer_crop_x=wrong)


def test_a_dynamic_resizer_may_take_only_the_crop(houmo):
    houmo.identity([1, 3, "h", "w"])
    houmo.manifest("""
        input = [{ name = "x", format = "yuv420sp", shape = [1, 3, 8, 8], resizer = "dynamic", resize = [4, 2] },
                 { name = "resizer_crop_x", shape = [4] }]""")
    data, rgb = picture(8, 8)
    y = houmo.infer(x=data, resizer_crop_x=np.array([2, 4, 4, 2]))["y"]
    np.testing.assert_allclose(y[0], rgb[:, 2:6, 4:6], atol=1.2)


def test_made_up_outputs_are_announced_and_need_no_engine(houmo):
    dense_layer(houmo)
    houmo.manifest("made_up = 'zeros'")
    program = """
        module = runtime.load("m.hmm")
        runtime.Tensor(module.get_output_info("y"), np.ones(4, "f4")).copy_to(module.get_dev_output("y"))
        module.set_input("x", np.ones(6, "f4"))
        module.run(True), module.run(True)
        assert module.get_output("y").numpy().tolist() == [[0] * 4]"""
    assert houmo.python(program, env={"NPUSHIM_ONNXRUNTIME": "/absent"}).stderr.count("the outputs are made up") == 1


def test_an_output_whose_size_depends_on_the_data_must_fit(houmo):
    houmo.onnx([node("NonZero", ["x"], ["y"])], {"x": ("f4", [4])}, {"y": ("i8", [1, "count"])})
    assert "its shape depends on the data" in houmo.refusal()
    houmo.manifest("output = { name = 'y', shape = [1, 2] }")
    assert houmo.infer(x=np.array([0, 1, 0, 1], "f4"))["y"].tolist() == [[1, 3]]
    assert 'gave int64 [1, 4] for output "y"' in houmo.refusal(x=np.ones(4, "f4"))


def write_manifest(houmo, sdk, *sources):
    said = houmo.run(sdk / "bin/npushim", "manifest", "m.hmm", *sources, "--force").stdout
    return said, (houmo.folder / "m.hmm.toml").read_text()


def test_the_command_writes_a_manifest_from_an_onnx_file(houmo, sdk):
    houmo.identity(["n", 2])
    write_manifest(houmo, sdk, "m.onnx")
    x = np.array([[1, 2]], "f2")
    np.testing.assert_array_equal(houmo.infer(x=x)["y"], x, strict=True)

    houmo.identity([1, "length"])
    said, text = write_manifest(houmo, sdk, "m.onnx")
    assert 'replace each "?"' in said
    (houmo.folder / "m.hmm.toml").write_text(text.replace('"?"', "2"))
    np.testing.assert_array_equal(houmo.infer(x=x)["y"], x, strict=True)


@pytest.mark.parametrize("has_model", [False, True])
def test_the_quantizers_golden_data_is_a_recording(houmo, sdk, has_model):
    golden = houmo.folder / "golden"
    golden.mkdir()
    arrays = {"past_ids_input": np.array([1, 2]), "ids_input": np.array([7]), "head_0_output": np.array([0.5], "f2")}
    for name, array in arrays.items():
        np.save(golden / f"hmquant_my_net_{name}.npy", array)
    if has_model:
        nodes = [node("Linear", ["past_ids", "ids"], ["head:0"], domain="ai.houmo.xh2a")]
        inputs = {"past_ids": ("i4", [2]), "ids": ("i4", [1])}
        quantized = graphs.save(golden / "hmquant_my_net_with_act.onnx", nodes, inputs, {"head:0": ("f2", [1])})
    _, text = write_manifest(houmo, sdk, "golden")
    assert (text.index('"past_ids"') < text.index('"ids"')) == has_model
    outputs = houmo.infer(past_ids=np.array([1, 2], "i4"), ids=np.array([7], "i4"))
    assert outputs == {"head:0" if has_model else "head_0": [0.5]}
    if has_model:
        write_manifest(houmo, sdk, quantized, "golden")
    reason = houmo.refusal(past_ids=np.array([1, 3], "i4"), ids=np.array([7], "i4"))
    assert ("which no engine runs" if has_model else 'differs first at element 1 of input "past_ids"') in reason
