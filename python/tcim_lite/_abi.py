"""The part of npushim/tcim.h that the module calls. A failure is a RuntimeError with the library's reason."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable
from ctypes import POINTER, Structure, byref, c_bool, c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p
from operator import index
from typing import Any, NoReturn, TypeVar

import _npushim_c as c

T = TypeVar("T")

INPUT, OUTPUT = 0, 1


class ModelSource(Structure):
    _fields_ = (
        ("path", c_char_p),
        ("data", c_void_p),
        ("data_size", c_size_t),
        ("offset", c_uint64),
        ("size", c_uint64),
    )


class LoadOptions(Structure):
    _fields_ = (
        ("device_ids", POINTER(c_int)),
        ("device_count", c_size_t),
        ("backend", c_char_p),
        ("weights", c_void_p),
        ("dummy_names", POINTER(c_char_p)),
        ("dummy_count", c_size_t),
        ("lazy_io", c_bool),
    )


class ModuleDescription(Structure):
    _fields_ = (
        ("input_count", c_size_t),
        ("output_count", c_size_t),
        ("core_count", c_int64),
        ("version", c_char_p),
        ("backend", c_char_p),
        ("custom_message", c_char_p),
    )


class InfoDescription(Structure):
    _fields_ = (
        ("data_type", c_int),
        ("format", c_int),
        ("rank", c_size_t),
        ("shape", POINTER(c_int64)),
        ("stride_count", c_size_t),
        ("strides", POINTER(c_int64)),
        ("element_size", c_size_t),
        ("mem_size", c_size_t),
        ("span_size", c_size_t),
        ("contiguous", c_bool),
        ("scale_count", c_size_t),
        ("scales", c_void_p),
        ("zero_points", c_void_p),
        ("block_rank", c_size_t),
        ("block_shape", c_void_p),
    )


c.offer_engine()
_library = c.Library("libnpushim.so")
_last_error = _library.function("tcim_last_error", c_char_p)
_status_name = _library.function("tcim_status_name", c_int, c_int, c_char_p, c_size_t, c_void_p)


class Handle:
    """Gives the object back when Python drops it."""

    # Kept here, since the module's globals may be gone when the last handles are dropped.
    _release = staticmethod(_library.function("tcim_release", None, c_void_p))

    def __init__(self) -> None:
        self._as_parameter_ = self.address = c_void_p()

    def __del__(self) -> None:
        self._release(self.address)

    def __reduce__(self) -> NoReturn:
        raise TypeError("an object of tcim_lite cannot be pickled or deeply copied")


def _call(name: str, *parameters: Any) -> Callable[..., None]:
    function = _library.function(f"tcim_{name}", c_int, *parameters)

    def call(*arguments: Any) -> None:
        if status := function(*arguments):
            reason = c.decoded(_last_error())
            text = ctypes.create_string_buffer(64)
            _status_name(status, text, len(text), None)
            raise RuntimeError(f"Status.{c.decoded(text.value)}: {reason}")

    return call


def _create(name: str, *parameters: Any) -> Callable[..., Handle]:
    call = _call(name, *parameters, c_void_p)

    def create(*arguments: Any) -> Handle:
        handle = Handle()
        call(*arguments, byref(handle.address))
        return handle

    return create


def _fetch(name: str, *parameters: Any, into: type[T]) -> Callable[..., T]:
    call = _call(name, *parameters, c_void_p)

    def fetch(*arguments: Any) -> T:
        result: Any = into()
        call(*arguments, byref(result))
        return result  # type: ignore[no-any-return]

    return fetch


def _text(name: str, *parameters: Any) -> Callable[..., str]:
    call = _call(name, *parameters, c_char_p, c_size_t, c_void_p)

    def text(*arguments: Any) -> str:
        length = c_size_t()
        call(*arguments, None, 0, byref(length))
        buffer = ctypes.create_string_buffer(length.value + 1)
        call(*arguments, buffer, len(buffer), None)
        return c.decoded(buffer.value) or ""

    return text


def signed(value: int, kind: Any = c_int) -> int:
    """The number, if a signed C type holds it."""
    if kind(index(value)).value != value:
        raise OverflowError(f"{value} does not fit in {8 * ctypes.sizeof(kind)} bits")
    return index(value)


def numbers(values: Iterable[int], kind: Any) -> tuple[Any, int]:
    """A C array, and its count."""
    checked = [signed(value, kind) for value in values]
    return (kind * len(checked))(*checked), len(checked)


def expect(value: object, kind: type[T], name: str) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {type(value).__name__}")
    return value


_handle = c_void_p
_list = (c_void_p, c_size_t)
_port = (_handle, c_int, c_char_p)

get_version = _text("get_version")
get_device_num = _fetch("get_device_num", c_char_p, into=c_int64)
check_devices = _call("check_devices", *_list, c_char_p)
weight_manager_create = _create("weight_manager_create")
stream_create = _create("stream_create")
stream_sync = _call("stream_sync", _handle)

info_describe = _fetch("info_describe", _handle, into=InfoDescription)
info_text = _text("info_text", _handle)
info_as_contiguous = _create("info_as_contiguous", _handle)
info_as_type = _create("info_as_type", _handle, c_int)

tensor_create_host = _create("tensor_create_host", _handle, c_size_t, c_void_p)
tensor_get_info = _create("tensor_get_info", _handle)
tensor_to_host = _create("tensor_to_host", _handle, c_bool)
tensor_as_type = _create("tensor_as_type", _handle, c_int, c_bool)
tensor_clone = _create("tensor_clone", _handle, c_bool)
tensor_select_roi = _create("tensor_select_roi", _handle, *_list, *_list)
tensor_copy_to = _call("tensor_copy_to", _handle, _handle)
tensor_cast_to = _call("tensor_cast_to", _handle, _handle)
tensor_set_zero = _call("tensor_set_zero", _handle)

module_load = _create("module_load", POINTER(ModelSource), POINTER(LoadOptions))
module_describe = _fetch("module_describe", _handle, into=ModuleDescription)
module_get_name = _fetch("module_get_name", _handle, c_int, c_int, into=c_char_p)
module_get_info = _create("module_get_info", *_port)
module_get_tensor = _create("module_get_tensor", *_port)
module_bind = _call("module_bind", *_port, _handle)
module_set_input = _call("module_set_input", _handle, c_char_p, _handle)
module_get_output = _create("module_get_output", _handle, c_char_p)
module_run = _call("module_run", _handle, c_bool, c_int64, c_int64)
module_sync = _call("module_sync", _handle)
module_set_stream = _call("module_set_stream", _handle, _handle)
