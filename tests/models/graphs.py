"""Small ONNX files for the tests."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

node = helper.make_node


def save(path, nodes, inputs, outputs, weights=None, opset=13, **options):
    """`inputs` and `outputs` map a name to a NumPy type and a shape, and `weights` a name to an array."""

    def values(tensors):
        return [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), shape)
            for name, (kind, shape) in tensors.items()
        ]

    initializers = [numpy_helper.from_array(array, name) for name, array in (weights or {}).items()]
    graph = helper.make_graph(nodes, "test", values(inputs), values(outputs), initializers)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8), path, **options)
    return path
