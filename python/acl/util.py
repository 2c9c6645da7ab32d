"""Between addresses and Python's objects, and threads for callbacks. Only the functions for arrays need NumPy."""

from __future__ import annotations

import ctypes as _t
import errno as _errno
import math as _math
import threading as _threading
import typing as _typing
from collections import abc as _abc

import _npushim_c as _c

from . import _callbacks

# Each with what its function raised.
_threads: dict[int, tuple[_threading.Thread, list[Exception]]] = {}


def _memory(address: int, size: int) -> _t.Array[_t.c_char]:
    if _c.int64(size) < 0 or _c.int64(address) <= 0:
        raise ValueError(f"there are no {size} bytes at address {address}")
    return (_t.c_char * size).from_address(_c.int64(address))


def bytes_to_ptr(data: bytes, /) -> int:
    """The address of the bytes themselves, which is good for as long as they live."""
    if not isinstance(data, bytes):
        raise TypeError(f"bytes are required, not {type(data).__name__}")
    return _t.c_uint64.from_buffer(_t.c_char_p(data)).value


def ptr_to_bytes(address: int, size: int, /) -> bytes:
    """A copy of host memory."""
    return _memory(address, size).raw


def numpy_to_ptr(array: _typing.Any, /) -> int:
    address, contiguous = numpy_contiguous_to_ptr(array)
    if contiguous is not array:
        raise ValueError("the array is not contiguous; use numpy_contiguous_to_ptr, and keep the array that it gives")
    return address


def numpy_contiguous_to_ptr(array: _typing.Any, /) -> tuple[int, _typing.Any]:
    """An address and the array that it belongs to, which is a copy if `array` is not contiguous."""
    import numpy

    if not isinstance(array, numpy.ndarray):
        raise TypeError(f"a NumPy array is required, not {type(array).__name__}")
    contiguous = array if array.flags.c_contiguous else array.copy()
    return contiguous.ctypes.data, contiguous


def ptr_to_numpy(address: int, shape: tuple[int, ...], type_number: int, /) -> _typing.Any:
    """A view of host memory. `type_number` is a dtype's `num`, such as 11 for float32."""
    import numpy

    dtype = {numpy.dtype(code).num: numpy.dtype(code) for code in "?bBhHiIlLqQefdFD"}.get(_c.int32(type_number))
    if dtype is None:
        raise ValueError(f"{type_number} is not the number of a numeric NumPy type")
    sizes = list(_c.array(_t.c_int64, _c.int64, shape))
    return numpy.ndarray(sizes, dtype, _memory(address, _math.prod(sizes) * dtype.itemsize))


def start_thread(function: _abc.Callable[..., object], arguments: object, /) -> tuple[int, int]:
    """Runs `function(arguments)` on a new thread, whose id `rt.subscribe_report` takes."""
    _callbacks.required(function)
    errors: list[Exception] = []

    def run() -> None:
        try:
            function(arguments)
        except Exception as error:
            errors.append(error)
            raise

    thread = _threading.Thread(target=run, daemon=True)
    thread.start()
    thread_id = _typing.cast(int, thread.ident)
    _threads[thread_id] = thread, errors
    return thread_id, 0


def stop_thread(thread_id: int, /) -> int:
    """Waits until the thread's function returns, and raises RuntimeError if that raised anything."""
    if _c.int64(thread_id) not in _threads:
        return _errno.ESRCH
    thread, errors = _threads.pop(thread_id)
    thread.join()
    if errors:
        raise RuntimeError(f"the thread failed with {errors[0]!r}") from errors[0]
    return 0
