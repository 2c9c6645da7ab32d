"""atc's own rules for shapes, against the outputs of ONNX's test cases for each operator."""

import re
import subprocess
import warnings

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.case.node import collect_testcases

NAMES = {"float32": "fp32", "float16": "fp16", "float64": "fp64"}


def prepared(case):
    """The case with its first input alone, and with no shape of an output. None if it has more than plain arrays."""
    inputs, outputs = case.data_sets[0]
    if not all(isinstance(it, np.ndarray | np.generic) and it.dtype.kind in "biuf" for it in [*inputs, *outputs]):
        return None
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    graph = model.graph
    constants = zip(graph.input[1:], inputs[1:], strict=False)
    graph.initializer.extend(numpy_helper.from_array(np.asarray(array), value.name) for value, array in constants)
    del graph.input[1:], graph.value_info[:]
    for output in graph.output:
        output.ClearField("type")
    return model


def test_no_rule_gives_a_wrong_type_or_extent(sdk, tmp_path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cases = [case for case in collect_testcases(None) if not re.search("expanded|optional", case.name)]
    flags = ["--model=m.onnx", "--framework=5", "--output=m", "--soc_version=Ascend310", "--display_model_info=1"]
    wrong, whole = [], 0
    for case in cases:
        if not (model := prepared(case)):
            continue
        onnx.save(model, tmp_path / "m.onnx")
        no_engine = {"NPUSHIM_ONNXRUNTIME": "/absent"}
        result = subprocess.run(
            [sdk / "bin/atc", *flags], cwd=tmp_path, env=no_engine, capture_output=True, text=True, check=False
        )
        if result.returncode:
            wrong += [] if "onnxruntime" in result.stderr else [(case.name, result.stderr)]
            continue
        found = re.findall(r"^output \d+: .* (\w+) \[(.*)\]", result.stdout, re.MULTILINE)
        for (element, dims), array in zip(found, case.data_sets[0][1], strict=True):
            shape = [int(size) for size in dims.split(", ") if size]
            agree = len(shape) == array.ndim and all(
                ours in (-1, size) for ours, size in zip(shape, array.shape, strict=True)
            )
            if not agree or element != NAMES.get(array.dtype.name, array.dtype.name):
                wrong.append((case.name, element, shape, array.dtype, array.shape))
        whole += "-1" not in result.stdout
    assert not wrong, "\n".join(map(str, wrong))
    assert whole > 900
