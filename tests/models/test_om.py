"""From an ONNX file through atc and aclmdlExecute. NumPy gives the expected values."""

import struct
import subprocess

import numpy as np
import pytest
from graphs import graph, node, save
from onnx import GraphProto

TYPES = {0: np.float32, 1: np.float16, 3: np.int32, 9: np.int64}
EXACT = "--precision_mode=must_keep_origin_dtype"
RANDOM = np.random.default_rng(1)
WEIGHTS = RANDOM.integers(-4, 5, (6, 400)).astype(np.float32)


@pytest.fixture
def atc(sdk, tmp_path):
    """Converts m.onnx, and removes all that it was made from."""

    def convert(*flags, aipp=None):
        if aipp:
            (tmp_path / "m.cfg").write_text(f"aipp_op {{ {aipp} }}")
            flags += ("--insert_op_conf=m.cfg",)
        usual = ["--model=m.onnx", "--framework=5", "--output=m", "--soc_version=Ascend310"]
        subprocess.run([sdk / "bin/atc", *usual, *flags], cwd=tmp_path, check=True)
        for source in set(tmp_path.glob("m.*")) - {tmp_path / "m.om"}:
            source.unlink()

    return convert


@pytest.fixture
def infer(build, run, tmp_path):
    def outputs(inputs, *words, **options):
        for index, array in enumerate(inputs):
            array.tofile(tmp_path / f"input_{index}.bin")
        result = run(build("run_om.c", "-lascendcl"), next(tmp_path.glob("*.om")), *words, **options)
        if result.returncode:
            return result.stdout + result.stderr
        lines = [list(map(int, line.split())) for line in result.stdout.splitlines()]
        read = lambda index, kind: np.fromfile(tmp_path / f"output_{index}.bin", TYPES[kind])
        return [read(index, kind).reshape(shape) for index, (kind, *shape) in enumerate(lines)]

    return outputs


def small(*shape):
    return RANDOM.integers(-8, 9, shape).astype(np.float32)


def same(outputs, *expected):
    assert len(outputs) == len(expected)
    for output, array in zip(outputs, expected, strict=True):
        np.testing.assert_array_equal(output, array, strict=True)


def dense(folder, rows=2, **options):
    nodes = [node("MatMul", ["x", "w"], ["p"], "product"), node("Relu", ["p"], ["y"])]
    tensors = {"x": (np.float32, [rows, 6])}, {"y": (np.float32, [rows, 400])}
    save(folder / "m.onnx", nodes, *tensors, {"w": WEIGHTS}, **options)


def unary(folder, operator, shape, result=np.float32):
    save(folder / "m.onnx", [node(operator, ["x"], ["y"])], {"x": (np.float32, shape)}, {"y": (result, None)})


@pytest.mark.parametrize("word", ["file", "memory", "async"])
def test_a_model_runs_without_its_onnx_files(tmp_path, atc, infer, word):
    dense(tmp_path, save_as_external_data=True, location="m.weights")
    atc()
    x = small(2, 6)
    same(infer([x], word), np.maximum(x @ WEIGHTS, 0))


def test_outputs_and_types_are_those_of_the_flags(tmp_path, atc, infer):
    dense(tmp_path)
    atc("--out_nodes=product:0;Relu_0:0", "--output_type=product:0:INT32;Relu_0:0:FP16", "--input_fp16_nodes=x")
    x = small(2, 6)
    same(infer([x.astype(np.float16)]), (x @ WEIGHTS).astype(np.int32), np.maximum(x @ WEIGHTS, 0).astype(np.float16))


@pytest.mark.parametrize(
    ("flags", "machine", "expected"),
    [
        ([], "atlas-a2", [-819 / 8192, -2048, -np.inf]),
        ([], "ascend-310p", [-819 / 8192, -2048, -65504]),
        ([EXACT], "atlas-a2", [-0.1, -2049, -70000]),
    ],
)
def test_the_default_precision_is_that_of_fp16(tmp_path, atc, infer, flags, machine, expected):
    unary(tmp_path, "Neg", [3])
    atc(*flags)
    same(infer([np.float32([0.1, 2049, 70000])], options=["--machine", machine]), np.float32(expected))


@pytest.mark.parametrize("batch", [1, 3])
def test_gears_may_replace_a_fixed_batch(tmp_path, atc, infer, batch):
    dense(tmp_path, rows=1)
    atc("--input_shape=x:-1,6", "--dynamic_batch_size=1,3,8")
    x = small(batch, 6)
    same(infer([x], f"batch={batch}"), np.maximum(x @ WEIGHTS, 0))


def test_gears_of_dimensions_follow_the_order_of_input_shape(tmp_path, atc, infer):
    inputs = {"a": (np.float32, ["n"]), "b": (np.float32, ["n"])}
    save(tmp_path / "m.onnx", [node("Concat", ["a", "b"], ["y"], axis=0)], inputs, {"y": (np.float32, ["n"])})
    atc("--input_shape=b:-1;a:-1", "--input_format=ND", "--dynamic_dims=1,4;2,3")
    a, b = small(3), small(2)
    same(infer([a, b], "dims=2,3"), np.concatenate([a, b]))


@pytest.mark.parametrize("word", ["sync", "async"])
@pytest.mark.parametrize("shape", ["5,6", "1~8,6", "-1,6"])
def test_an_output_may_be_shorter_than_its_declared_name_says(tmp_path, atc, infer, shape, word):
    bounds = {name: np.int64([value]) for name, value in {"start": 0, "end": 99, "axis": 0, "step": 2}.items()}
    tensor = (np.float32, ["t", 6])
    nodes = [node("Slice", ["x", *bounds], ["s"]), node("Neg", ["s"], ["y"])]
    save(tmp_path / "m.onnx", nodes, {"x": tensor}, {"y": tensor}, bounds)
    atc(f"--input_shape=x:{shape}")
    x = small(5, 6)
    same(infer([x], "shape=5,6", word), -x[::2])


@pytest.mark.parametrize("word", ["sync", "async"])
def test_a_shape_may_depend_on_the_data(tmp_path, atc, infer, word):
    unary(tmp_path, "NonZero", [3, 4], np.int64)
    atc()
    assert len(list(tmp_path.glob("m_linux_*.om"))) == 1
    x = small(3, 4).clip(0)
    same(infer([x], word), np.int64(np.nonzero(x)))


@pytest.mark.parametrize("word", ["sync", "async"])
def test_an_output_outgrows_the_batch_that_the_file_declares(tmp_path, atc, infer, word):
    save(tmp_path / "m.onnx", [node("Neg", ["x"], ["y"])], {"x": ("f4", ["n", 4])}, {"y": ("f4", [1, 4])})
    atc("--input_shape=x:-1,4")
    x = small(3, 4)
    same(infer([x], "shape=3,4", word), -x)


def test_an_output_that_only_a_stale_declaration_describes_is_written_whole(tmp_path, atc, infer):
    nodes = [node("Einsum", ["x"], ["y"], equation="ij->ij"), node("NonZero", ["x"], ["z"])]
    save(tmp_path / "m.onnx", nodes, {"x": ("f4", ["n", 4])}, {"y": ("f4", [1, 4]), "z": ("i8", [2, "n"])})
    atc("--input_shape=x:-1,4")
    x = np.eye(3, 4, dtype="f4") * 7
    same(infer([x], "shape=3,4", "async"), x, np.int64(np.nonzero(x)))


@pytest.mark.parametrize("place", ["graph", "If", "Loop"])
@pytest.mark.parametrize(("flags", "word"), [([], "shape=3,4"), (["--dynamic_batch_size=1,3"], "batch=3")])
def test_a_stale_declaration_is_not_taken_for_a_tensors_shape(tmp_path, atc, infer, place, flags, word):
    nodes, stale = [node("Relu", ["x"], ["r"]), node("Shape", ["r"], ["s"])], {"r": ("f4", [1, 4])}
    shape, weights = ("i8", [2]), {"once": np.array(1), "yes": np.array(True), "none": np.int64([0, 0])}
    if place == "If":
        other = graph([node("Identity", ["none"], ["t"])], {}, {"t": shape})
        nodes = [node("If", ["yes"], ["y"], then_branch=graph(nodes, {}, {"s": shape}, None, stale), else_branch=other)]
    elif place == "Loop":
        inputs = {"i": ("i8", []), "on": ("?", []), "before": shape}
        body = graph([*nodes, node("Identity", ["on"], ["go"])], inputs, {"go": ("?", []), "s": shape}, None, stale)
        nodes = [node("Loop", ["once", "yes", "none"], ["y"], body=body)]
    else:
        nodes.append(node("Identity", ["s"], ["y"]))
    declared = stale if place == "graph" else None
    save(tmp_path / "m.onnx", nodes, {"x": ("f4", ["n", 4])}, {"y": shape}, weights, declared=declared)
    atc("--input_shape=x:-1,4", *flags)
    same(infer([small(3, 4)], word), np.int64([3, 4]))


@pytest.mark.parametrize("tail", [node("Reshape", ["t", "four"], ["y"]), node("EfficientNMS_TRT", ["t"], ["y"])])
def test_out_nodes_drops_what_follows_and_keeps_what_a_branch_reads(tmp_path, atc, infer, tail):
    branch = graph([node("Abs", ["n"], ["a"])], {}, {"a": ("f4", None)})
    nodes = [node("Neg", ["x"], ["n"]), node("If", ["yes"], ["t"], then_branch=branch, else_branch=branch), tail]
    weights = {"four": np.int64([4]), "yes": np.array(True)}
    save(tmp_path / "m.onnx", nodes, {"x": ("f4", [1, 4])}, {"y": ("f4", [4])}, weights)
    atc("--input_shape=x:3,4", "--out_nodes=t")
    x = small(3, 4)
    same(infer([x]), abs(x))


def test_a_text_is_not_taken_for_a_branch(tmp_path, atc, sdk):
    text = b""
    for _ in range(12000):
        text = GraphProto(node=[node("If", [], ["y"], then_branch=text)]).SerializeToString()
    save(tmp_path / "m.onnx", GraphProto.FromString(text).node, {"x": ("f4", [1])}, {"y": ("f4", [7])})
    atc()
    assert b"fp32 [7]" in subprocess.check_output([sdk / "bin/atc", "--mode=6", "--om=m.om"], cwd=tmp_path)


@pytest.mark.parametrize("word", ["file", "memory"])
def test_damaged_weights_are_refused_at_the_load(tmp_path, atc, infer, word):
    weights = small(1000, 200)
    nodes = [node("MatMul", ["x", "w"], ["y"])]
    save(tmp_path / "m.onnx", nodes, {"x": ("f4", [1, 1000])}, {"y": ("f4", [1, 200])}, {"w": weights})
    atc(EXACT)
    x, whole = small(1, 1000), (tmp_path / "m.om").read_bytes()
    same(infer([x], word), x @ weights)
    for row in weights[0], weights[500], weights[-1]:
        (tmp_path / "m.om").write_bytes(whole.replace(row.tobytes(), bytes(row.nbytes)))
        said = infer([x], word, status=1)
        assert "145006" in said and "its weights are damaged" in said


def test_a_link_to_a_model_finds_the_weights_beside_the_file(tmp_path, atc, infer):
    (tmp_path / "store").mkdir()
    dense(tmp_path / "store", save_as_external_data=True, location="m.weights")
    (tmp_path / "m.onnx").symlink_to("store/m.onnx")
    atc()
    x = small(2, 6)
    same(infer([x]), np.maximum(x @ WEIGHTS, 0))


def test_a_dynamic_output_must_fit_its_buffer(tmp_path, atc, infer):
    dense(tmp_path, rows="n")
    atc("--input_shape=x:-1,6")
    assert "takes 160000 bytes, and its aclDataBuffer has 65536" in infer(
        [small(100, 6)], "shape=100,6", "async", status=1
    )


def test_static_aipp_makes_normalised_bgr_of_nv12(tmp_path, atc, infer):
    unary(tmp_path, "Identity", [1, 3, 4, 6])
    keys = "src_image_size_w: 8 src_image_size_h: 6 crop: true load_start_pos_w: 2 load_start_pos_h: 2"
    atc(
        aipp=f"aipp_mode: static input_format: YUV420SP_U8 csc_switch: true mean_chn_1: 100 var_reci_chn_2: 0.25 {keys}"
    )
    image = RANDOM.integers(0, 256, (9, 8), np.uint8)
    u, v = (image[6:, start::2].repeat(2, 0).repeat(2, 1) for start in (0, 1))
    centred = np.int32([image[:6], u, v]) - np.int32([16, 128, 128])[:, None, None]
    bgr = (np.tensordot([[298, 516, 0], [298, -100, -208], [298, 0, 409]], centred, 1) // 256).clip(0, 255)
    same(infer([image]), np.float32([[bgr[0], bgr[1] - 100, bgr[2] / 4]])[..., 2:, 2:])


def test_static_aipp_takes_the_size_of_the_gear(tmp_path, atc, infer):
    unary(tmp_path, "Identity", [1, 3, "h", "w"])
    atc("--input_shape=x:1,3,-1,-1", "--dynamic_image_size=8,8;2,5", aipp="aipp_mode: static input_format: RGB888_U8")
    image = RANDOM.integers(0, 256, (1, 2, 5, 3), np.uint8)
    same(infer([image], "hw=2,5"), np.float32(image.transpose(0, 3, 1, 2)))


def test_dynamic_aipp_has_settings_for_each_image(tmp_path, atc, infer):
    unary(tmp_path, "Identity", [2, 3, 2, 3])
    atc(aipp="aipp_mode: dynamic max_src_image_size: 500")
    images = RANDOM.integers(0, 256, (2, 5, 7, 3), np.uint8)
    expected = np.float32(images[:, 1:3, 4:].transpose(0, 3, 1, 2)) - np.float32([0, 9])[:, None, None, None]
    same(infer([images], "aipp=7,5,4,1,3,2,9"), expected)
    assert "the settings give 2 images of 2x2" in infer([images], "aipp=7,5,4,1,2,2,9", status=1)


def write_vendors_file(folder, output, manifest):
    """One that was compiled with a batch of 2 and an output of fp16. Its numbers are all below 128, but for the 400."""

    def field(number, *parts):
        varint = lambda value: bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)
        body = b"".join(parts)
        return varint(number << 3 | 2) + varint(len(body)) + body

    def operator(name, kind, element, dims, *rest):
        return field(6, field(1, name), field(2, kind), field(33, b"\x10" + element, field(3, field(1, dims))), *rest)

    result = operator(b"out", b"NetOutput", b"\x02", b"\x02\x90\x03", field(24, b"n"), field(25, b"\0"))
    names = field(11, field(1, b"attr_model_out_nodes_name"), field(2, field(1, field(2, output))))
    model = field(7, operator(b"x", b"Data", b"\x01", b"\x02\x06"), result) + names
    head = b"IMOD".ljust(76, b"\0") + struct.pack("<I", 16 + len(model))
    (folder / "m.om").write_bytes(head.ljust(256, b"\0") + struct.pack("<4I", 1, 0, 0, len(model)) + model)
    (folder / "m.om.toml").write_text(manifest)


@pytest.mark.parametrize(("name", "least"), [(b"Relu_0:0:y", 0), (b"product:0", -999), (b"renamed:0", 0)])
def test_the_vendors_file_runs_through_the_onnx_file_of_its_manifest(tmp_path, infer, name, least):
    dense(tmp_path, rows=1)
    write_vendors_file(tmp_path, name, 'onnx = "m.onnx"')
    x = small(2, 6)
    same(infer([x]), np.maximum(x @ WEIGHTS, least).astype(np.float16))


def test_the_vendors_file_runs_through_a_recording(tmp_path, infer):
    write_vendors_file(tmp_path, b"top:0", 'recordings = "card"')
    x, y = small(2, 6), small(2, 400).astype(np.float16)
    (tmp_path / "card").mkdir()
    np.save(tmp_path / "card/input_x.npy", x)
    np.save(tmp_path / "card/output_top:0.npy", y)
    same(infer([x]), y)
    assert "207000" in infer([x + 1], status=1)


def test_without_the_engine_only_a_run_fails(tmp_path, atc, infer):
    dense(tmp_path)
    atc()
    assert "pip install onnxruntime" in infer([small(2, 6)], env={"NPUSHIM_ONNXRUNTIME": "/absent"}, status=1)
