"""Offline models."""

from __future__ import annotations

import ctypes as _t
import typing as _typing
from collections import abc as _abc

import _npushim_c as _c

from . import _model_structs as _structs
from ._regular_mdl import *

if _typing.TYPE_CHECKING:
    _Fields = dict[str, _typing.Any]

_c.offer_engine()
_library = _c.Library("libascendcl.so")
_INVALID_PARAM = 100000
# pyACL's own limit on the gears and the name that it makes room for.
_MOST_ITEMS = 4096
_PATH_OPTION = 2
_INT32_OPTIONS = (0, 28)
# C keeps the address of a path, by the handle that it is set in.
_paths: dict[int, bytes] = {}


def _bind(name: str, parameters: str) -> _abc.Callable[..., int]:
    """A parameter is `i` for 32 bits, `k` for 64, or `p` for a ctypes object."""
    kinds = {"i": _t.c_uint32, "k": _t.c_uint64, "p": _t.c_void_p}
    return _library.function(name, _t.c_int32, *(kinds[letter] for letter in parameters))


def _getter(name: str, structure: type[_t.Structure]) -> _abc.Callable[[int, int], tuple[_Fields, int]]:
    function = _bind(name, "kkp")

    def get(model_desc: int, index: int, /) -> tuple[_Fields, int]:
        value = structure()
        status = function(_c.int64(model_desc), _c.int64(index), _t.byref(value))
        return {} if status else _structs.plain(value), status

    return get


get_input_dims = _getter("aclmdlGetInputDims", _structs.IODims)
get_input_dims_v2 = _getter("aclmdlGetInputDimsV2", _structs.IODims)
get_input_dims_range = _getter("aclmdlGetInputDimsRange", _structs.DimsRange)
get_output_dims = _getter("aclmdlGetOutputDims", _structs.IODims)
get_cur_output_dims = _getter("aclmdlGetCurOutputDims", _structs.IODims)
get_dynamic_hw = _getter("aclmdlGetDynamicHW", _structs.HW)

_add_buffer = _bind("aclmdlAddDatasetBuffer", "kk")
_set_tensor_desc = _bind("aclmdlSetDatasetTensorDesc", "kkk")
_get_batch = _bind("aclmdlGetDynamicBatch", "kp")
_get_gears = _bind("aclmdlGetInputDynamicDims", "kkpk")
_set_gear = _bind("aclmdlSetInputDynamicDims", "ikkp")
_get_aipp = _bind("aclmdlGetFirstAippInfo", "ikp")
_set_option = _bind("aclmdlSetConfigOpt", "kipk")
_get_operator = _bind("aclmdlCreateAndGetOpDesc", "iiipkpppp")


def add_dataset_buffer(dataset: int, data_buffer: int, /) -> tuple[int, int]:
    return dataset, _add_buffer(_c.int64(dataset), _c.int64(data_buffer))


def set_dataset_tensor_desc(dataset: int, tensor_desc: int, index: int, /) -> tuple[int, int]:
    return dataset, _set_tensor_desc(_c.int64(dataset), _c.int64(tensor_desc), _c.int64(index))


def get_dynamic_batch(model_desc: int, /) -> tuple[_Fields, int]:
    batch = _structs.Batch()
    status = _get_batch(_c.int64(model_desc), _t.byref(batch))
    return {} if status else _structs.plain(batch), status


def get_input_dynamic_dims(model_desc: int, index: int, gear_count: int, /) -> tuple[list[_Fields] | None, int]:
    if not 0 <= _c.int64(gear_count) <= _MOST_ITEMS:
        return None, _INVALID_PARAM
    gears = (_structs.IODims * gear_count)()
    status = _get_gears(_c.int64(model_desc), _c.int64(index), gears, len(gears))
    return [] if status else _structs.plain(gears), status


def set_input_dynamic_dims(model_id: int, dataset: int, index: int, dims: _Fields, /) -> int:
    return _set_gear(_c.int32(model_id), _c.int64(dataset), _c.int64(index), _t.byref(_structs.io_dims(dims)))


def get_first_aipp_info(model_id: int, index: int, /) -> tuple[_Fields | None, int]:
    info = _structs.AippInfo()
    status = _get_aipp(_c.int32(model_id), _c.int64(index), _t.byref(info))
    return None if status else _structs.plain(info), status


def set_config_opt(handle: int, option: int, value: _typing.Any, /) -> int:
    """`value` is text for the model's path, and an integer for any other option."""
    handle, option = _c.int64(handle), _c.int32(option)
    held: _t.c_char_p | _t.c_int32 | _t.c_uint64
    if option == _PATH_OPTION:
        _paths[handle] = _c.text(value)
        held = _t.c_char_p(_paths[handle])
    else:
        held = _t.c_int32(_c.int32(value)) if option in _INT32_OPTIONS else _t.c_uint64(_c.int64(value))
    return _set_option(handle, option, _t.byref(held), _t.sizeof(held))


def create_and_get_op_desc(
    device_id: int, stream_id: int, task_id: int, name_length: int, /
) -> tuple[str, int, int, int, int, int]:
    """The operator's name, its inputs' descriptions and their count, the same of its outputs, and the status."""
    if not 0 <= _c.int64(name_length) <= _MOST_ITEMS:
        return "", 0, 0, 0, 0, _INVALID_PARAM
    name, found = _t.create_string_buffer(int(name_length) + 1), [_t.c_uint64() for _ in range(4)]
    status = _get_operator(*map(_c.int32, (device_id, stream_id, task_id)), name, name_length, *map(_t.byref, found))
    inputs, input_count, outputs, output_count = (item.value for item in found)
    return _structs.plain(name.value), inputs, input_count, outputs, output_count, status
