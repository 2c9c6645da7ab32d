"""Small ONNX files for the tests."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

node = helper.make_node


def graph(nodes, inputs, outputs, weights=None, declared=None):
    """`weights` maps a name to an array, and the others map one to a NumPy type and a shape."""

    def values(tensors):
        return [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), shape)
            for name, (kind, shape) in tensors.items()
        ]

    initializers = [numpy_helper.from_array(array, name) for name, array in (weights or {}).items()]
    return helper.make_graph(nodes, "test", values(inputs), values(outputs), initializers, "", values(declared or {}))


def save(path, nodes, inputs, outputs, weights=None, opset=13, declared=None, **options):
    whole = graph(nodes, inputs, outputs, weights, declared)
    onnx.save(helper.make_model(whole, opset_imports=[helper.make_opsetid("", opset)], ir_version=8), path, **options)
    return path
