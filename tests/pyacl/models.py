"""Offline models through `acl.mdl`, beside NumPy."""

import os
import subprocess
import sys
from pathlib import Path

import acl
import numpy as np
import pytest
from acl import mdl
from helpers import download, ok

sys.path.append(str(Path(__file__).parent.parent / "models"))
import graphs

GEAR_INPUT = "ascend_mbatch_shape_data"
EVERY_INPUT = -1


class Model:
    """One that negates its input, `x`."""

    def __init__(self, file, own, upload):
        self.own, self.upload = own, upload
        self.id = own(ok(mdl.load_from_file(file)), mdl.unload)
        self.description = own(mdl.create_desc(), mdl.destroy_desc)
        ok(mdl.get_desc(self.description, self.id))
        self.outputs = self.dataset([bytes(mdl.get_output_size_by_index(self.description, 0))])

    def dataset(self, contents):
        dataset = self.own(mdl.create_dataset(), mdl.destroy_dataset)
        for data in contents:
            buffer = self.own(acl.create_data_buffer(self.upload(data), len(data)), acl.destroy_data_buffer)
            assert ok(mdl.add_dataset_buffer(dataset, buffer)) == dataset
        return dataset

    def inputs(self, x):
        added = range(1, mdl.get_num_inputs(self.description))
        return self.dataset([x.tobytes(), *(bytes(mdl.get_input_size_by_index(self.description, at)) for at in added)])

    def run(self, inputs, shape):
        ok(mdl.execute(self.id, inputs, self.outputs))
        return download(acl.get_data_buffer_addr(mdl.get_dataset_buffer(self.outputs, 0)), shape, np.float32)


@pytest.fixture
def model(tmp_path, own, upload):
    def convert(shape, *flags, aipp=None):
        tensor = np.float32, ["n", "c", "h", "w"]
        source = graphs.save(
            tmp_path / "m.onnx", [graphs.node("Neg", ["x"], ["y"], "neg")], {"x": tensor}, {"y": tensor}
        )
        if aipp:
            (tmp_path / "aipp.cfg").write_text(f"aipp_op {{ {aipp} }}")
            flags += (f"--insert_op_conf={tmp_path}/aipp.cfg",)
        atc = Path(os.environ["ASCEND_HOME_PATH"], "bin/atc")
        usual = f"--model={source}", "--framework=5", f"--soc_version={acl.get_soc_name()}", f"--output={tmp_path}/m"
        subprocess.run([atc, *usual, f"--input_shape=x:{shape}", *flags], check=True)
        return Model(str(next(tmp_path.glob("m*.om"))), own, upload)

    return convert


def counting(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def test_a_model_is_described_and_run(model):
    negate, x = model("1,3,2,4"), counting(1, 3, 2, 4)
    assert ok(mdl.get_input_dims(negate.description, 0)) == {"name": "x", "dimCount": 4, "dims": [1, 3, 2, 4]}
    assert mdl.get_output_name_by_index(negate.description, 0) == "neg:0:y"
    assert mdl.get_output_dims(negate.description, 1) == ({}, 100000)
    np.testing.assert_array_equal(negate.run(negate.inputs(x), x.shape), -x)


def test_gears_of_the_batch(model):
    negate, x = model("-1,3,2,4", "--dynamic_batch_size=1,2,4"), counting(2, 3, 2, 4)
    assert ok(mdl.get_dynamic_batch(negate.description)) == {"batchCount": 3, "batch": [1, 2, 4]}
    inputs = negate.inputs(x)
    ok(
        mdl.set_dynamic_batch_size(
            negate.id, inputs, ok(mdl.get_input_index_by_name(negate.description, GEAR_INPUT)), 2
        )
    )
    np.testing.assert_array_equal(negate.run(inputs, x.shape), -x)
    assert ok(mdl.get_cur_output_dims(negate.description, 0))["dims"] == [2, 3, 2, 4]


def test_gears_of_the_image(model):
    negate = model("1,3,-1,-1", "--dynamic_image_size=2,4;6,8")
    assert ok(mdl.get_dynamic_hw(negate.description, EVERY_INPUT)) == {"hwCount": 2, "hw": [[2, 4], [6, 8]]}


def test_gears_of_any_dimensions(model):
    negate, x = model("1,-1,2,-1", "--input_format=ND", "--dynamic_dims=1,2;3,4"), counting(1, 3, 2, 4)
    count = ok(mdl.get_input_dynamic_gear_count(negate.description, EVERY_INPUT))
    gears = ok(mdl.get_input_dynamic_dims(negate.description, EVERY_INPUT, count))
    assert [gear["dims"] for gear in gears] == [[1, 1, 2, 2], [1, 3, 2, 4]]
    inputs = negate.inputs(x)
    with pytest.raises(ValueError, match="dimCount is 5"):
        mdl.set_input_dynamic_dims(negate.id, inputs, 1, {**gears[1], "dimCount": 5})
    ok(mdl.set_input_dynamic_dims(negate.id, inputs, 1, gears[1]))
    np.testing.assert_array_equal(negate.run(inputs, x.shape), -x)


def test_a_range_of_shapes(model):
    negate, x = model("1~4,3,2,4"), counting(3, 3, 2, 4)
    assert ok(mdl.get_input_dims_range(negate.description, 0))["range"][0] == [1, 4]
    inputs, shape = negate.inputs(x), acl.create_tensor_desc(0, list(x.shape), 2)
    assert ok(mdl.set_dataset_tensor_desc(inputs, shape, 0)) == inputs
    acl.destroy_tensor_desc(shape)
    np.testing.assert_array_equal(negate.run(inputs, x.shape), -x)
    assert acl.get_tensor_desc_dim_v2(mdl.get_dataset_tensor_desc(negate.outputs, 0), 0) == (3, 0)


def test_static_aipp_is_described(model):
    negate = model("1,3,2,4", aipp="aipp_mode: static input_format: RGB888_U8 mean_chn_1: 7 var_reci_chn_2: 0.5")
    info = ok(mdl.get_first_aipp_info(negate.id, 0))
    assert (info["meanChn1"], info["varReciChn2"], len(info["outDims"])) == (7, 0.5, info["shapeCount"])


def test_dynamic_aipp(model, own):
    negate, pixels = model("1,3,2,4", aipp="aipp_mode: dynamic max_src_image_size: 24"), counting(2, 4, 3)
    inputs, settings = negate.inputs(pixels.astype(np.uint8)), own(mdl.create_aipp(1), mdl.destroy_aipp)
    ok(mdl.set_aipp_input_format(settings, 3))
    ok(mdl.set_aipp_src_image_size(settings, 4, 2))
    ok(mdl.set_aipp_dtc_pixel_mean(settings, 1, 2, 3, 0, 0))
    ok(mdl.set_aipp_pixel_var_reci(settings, 1, 0.5, 0.25, 1, 0))
    ok(mdl.set_input_aipp(negate.id, inputs, 1, settings))
    expected = (pixels - (1, 2, 3)) * (1, 0.5, 0.25)
    np.testing.assert_array_equal(negate.run(inputs, (3, 2, 4)), -expected.transpose(2, 0, 1))


def test_a_model_is_loaded_with_a_configuration(model, own, tmp_path):
    model("1,3,2,4")
    config = own(mdl.create_config_handle(), mdl.destroy_config_handle)
    load_type, from_file, path = 1, 1, 2
    ok(mdl.set_config_opt(config, load_type, from_file))
    ok(mdl.set_config_opt(config, path, f"{tmp_path}/m.om"))
    own(ok(mdl.load_with_config(config)), mdl.unload)
