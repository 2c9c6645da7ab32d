"""Devices, contexts, streams, events and memory."""

from __future__ import annotations

import ctypes as _t
from collections import abc as _abc

import _npushim_c as _c

from . import _callbacks
from ._regular_rt import *

_Callback = _t.CFUNCTYPE(None, _t.c_uint64)
_library = _c.Library("libascendcl.so")
_launch = _library.function("aclrtLaunchCallback", _t.c_int32, _Callback, _t.c_uint64, _t.c_int32, _t.c_uint64)
_set_listener = _library.function("aclrtSetExceptionInfoCallback", _t.c_int32, _t.c_void_p)
_utilization = _library.function("aclrtGetDeviceUtilizationRate", _t.c_int32, _t.c_int32, _t.c_void_p)
_listener: _abc.Callable[[int], object] | None = None


def _call(ticket: int) -> None:
    function, arguments = _callbacks.redeem(ticket)
    function(arguments)


def _tell(exception_info: int) -> None:
    if listener := _listener:
        listener(exception_info)


# C keeps these for as long as the process lives.
_CALL, _TELL = _Callback(_call), _Callback(_tell)


def launch_callback(function: _abc.Callable[..., object], arguments: object, block_type: int, stream: int, /) -> int:
    """The stream's subscribed thread calls `function(arguments)`, in `process_report`."""
    work = _callbacks.required(function), arguments
    return _callbacks.lend(work, lambda ticket: _launch(_CALL, ticket, _c.int32(block_type), _c.int64(stream)))


def set_exception_info_callback(function: _abc.Callable[[int], object] | None = None, /) -> int:
    global _listener
    _listener = None if function is None else _callbacks.required(function)
    return int(_set_listener(None if function is None else _TELL))


def get_device_utilization_rate(device_id: int, /) -> tuple[dict[str, int], int]:
    # Four rates, and a pointer that must be null.
    info = (_t.c_int32 * 6)()
    status = _utilization(_c.int32(device_id), info)
    rates = {f"{unit}_utilization": info[at] for at, unit in enumerate(("cube", "vector", "aicpu", "memory"))}
    return {**rates, "utilization_extend": 0}, status
